"""`faultreel record` as a process: how it ends, and what it leaves."""

import json
import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

from faultreel.recording.store import Recording
from support.mini_shop import write_mini_shop

pytestmark = pytest.mark.live

SCENARIO = """\
target: target.yaml
phases: {{warmup: 1s, baseline: {seconds}s, incident: 3s, recovery: 1s}}
distractors: {{flags: 0}}
noise: [{{kind: pause, service: config, at: -{seconds}s}}]
"""


@pytest.fixture
def faultreel(tmp_path):
    write_mini_shop(tmp_path)
    started = []

    def start(*arguments, seconds=60):
        (tmp_path / "idle.yaml").write_text(SCENARIO.format(seconds=seconds))
        command = [sys.executable, "-m", "faultreel", *arguments]
        # A test run that was started in the background ignores SIGINT, and its children would too.
        signal.signal(signal.SIGINT, signal.default_int_handler)
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        started.append(subprocess.Popen(command, cwd=tmp_path, start_new_session=True, **pipes))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.communicate()


def children_in_the_baseline(process):
    assert any("baseline" in line for line in process.stderr)
    time.sleep(2.5)  # for the exporters' first batches
    return psutil.Process(process.pid).children(recursive=True)


def survivors(processes):
    _, alive = psutil.wait_procs(processes, timeout=15)
    return [each for each in alive if each.status() != psutil.STATUS_ZOMBIE]


def only_recording(folder):
    (run,) = (folder / "recorded/idle").iterdir()
    return Recording.open(run)


@pytest.mark.parametrize("signum", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_keeps_its_data_and_leaves_no_process(faultreel, tmp_path, signum):
    process = faultreel("record", "idle.yaml", "--no-control")
    children = children_in_the_baseline(process)
    listening = [c.laddr.ip for each in children for c in each.net_connections() if c.status == psutil.CONN_LISTEN]
    assert listening and all(address.endswith("127.0.0.1") for address in listening)
    os.killpg(process.pid, signum)
    _, errors = process.communicate(timeout=60)
    assert (process.returncode, survivors(children)) == (130, [])
    assert "Traceback" not in errors
    recording = only_recording(tmp_path)
    assert not recording.manifest.complete
    assert recording.incident.count("spans") > 0


def test_after_sigkill_the_children_end_and_clean_keeps_the_data(faultreel, tmp_path):
    process = faultreel("record", "idle.yaml", "--no-control")
    children = children_in_the_baseline(process)
    process.kill()
    assert survivors(children) == []
    assert faultreel("clean").wait(60) == 0
    recording = only_recording(tmp_path)
    assert recording.manifest.problems == ["the run was killed"]
    assert recording.incident.count("spans") > 0


def test_two_runs_at_once_keep_apart(faultreel, tmp_path):
    runs = [faultreel("record", "idle.yaml", "--no-control", "--seed", "1", "--json", seconds=3) for _ in range(2)]
    folders = {json.loads(run.communicate(timeout=120)[0])[0]["recording"] for run in runs}
    recordings = [Recording.open(tmp_path / folder) for folder in folders]
    assert [each.manifest.complete for each in recordings] == [True, True]
    first, second = (set(each.incident.frame("spans")["trace_id"]) for each in recordings)
    assert first and second and not first & second


def test_an_empty_signal_fails_the_run_by_name(faultreel, tmp_path):
    for entity in ("cart", "config"):
        with (tmp_path / f"source/deploy/{entity}.yaml").open("a") as file:
            file.write("env: {OTEL_SDK_DISABLED: true}\n")
    process = faultreel("record", "idle.yaml", "--no-control", seconds=3)
    assert "recorded no spans" in process.communicate(timeout=120)[1]
    assert process.returncode == 3


def test_a_service_that_cannot_start_is_named(faultreel, tmp_path):
    (tmp_path / "source/services/cart.py").write_text("raise SystemExit('no carts today')\n")
    process = faultreel("record", "idle.yaml")
    errors = process.communicate(timeout=120)[1]
    assert "cart exited as it started: no carts today" in errors
    assert "Traceback" not in errors
    assert (process.returncode, list(tmp_path.glob("recorded/*/*"))) == (3, [])


def test_a_run_that_was_suspended_stops_and_says_so(faultreel):
    process = faultreel("record", "idle.yaml", "--no-control")
    children = children_in_the_baseline(process)
    process.send_signal(signal.SIGSTOP)
    time.sleep(4)
    process.send_signal(signal.SIGCONT)
    errors = process.communicate(timeout=40)[1]
    assert "the run stood still for" in errors and "Traceback" not in errors
    assert (process.returncode, survivors(children)) == (3, [])
