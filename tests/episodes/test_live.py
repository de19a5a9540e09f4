import time

import psutil
import pytest

from faultreel.episodes.incident import Incident
from faultreel.episodes.library import Library
from faultreel.recording.store import Recording
from support.episodes import MINER, pid_in, serving

pytestmark = pytest.mark.live


def test_a_live_kill_is_real_and_a_dropped_session_leaves_no_process() -> None:
    generic = pytest.importorskip("openenv.core.generic_client")
    incident = Incident(Recording.open(MINER))
    incident.scenario = incident.scenario.lasting(warmup=2, baseline=5).model_copy(update={"noise": []})
    before = set(psutil.Process().children(recursive=True))
    with serving(Library([incident]), live_sessions=1) as address:
        with generic.GenericEnvClient(base_url=address, message_timeout_s=180).sync() as client:
            assert client.reset(mode="live", seed=0).observation["system_health"] < 80
            started = set(psutil.Process().children(recursive=True)) - before
            listing = client.step({"command": "check_process_list", "target": "quote"}).observation["output"]
            miner = psutil.Process(pid_in(listing))
            assert miner in started
            client.step({"command": "kill_process", "target": "quote", "parameters": {"pid": miner.pid}})
            assert not miner.is_running()
            assert any(not client.step({"command": "list_alerts"}).observation["alerts"] for _ in range(8))
        deadline = time.monotonic() + 30
        while any(each.is_running() for each in started) and time.monotonic() < deadline:
            time.sleep(0.2)
        assert not [each for each in started if each.is_running()]
