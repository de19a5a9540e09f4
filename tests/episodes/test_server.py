import asyncio
import json
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import pytest
import requests

pytest.importorskip("openenv")
from mcp import ClientSession
from mcp.client.streamable_http import streamable_http_client
from openenv.core.generic_client import GenericEnvClient
from websockets.exceptions import ConnectionClosedOK, InvalidStatus
from websockets.sync.client import connect

from faultreel.episodes.client import IncidentClient
from faultreel.episodes.library import Library
from faultreel.episodes.wire import IncidentAction
from faultreel.paths import BUNDLED
from support.episodes import library_with, pid_in, serving

SUBMIT = {"command": "submit_root_cause", "target": "quote", "parameters": {"kind": "cryptominer"}}


def test_openenvs_generic_client_plays_to_the_end(server: str) -> None:
    with GenericEnvClient(base_url=server).sync() as client:
        client.reset(task_id="hard", seed=0)
        listing = client.step({"command": "check_process_list", "target": "quote"}).observation["output"]
        client.step({"command": "kill_process", "target": "quote", "parameters": {"pid": pid_in(listing)}})
        assert client.state()["step_count"] == 2
        last = client.step(SUBMIT)
    assert (last.done, last.reward, last.metadata["postmortem"]["diagnosed"]) == (True, 0.99, True)


def test_64_clients_share_nothing(server: str) -> None:
    async def play(number: int, all_in: asyncio.Barrier) -> str:
        async with IncidentClient(server) as client:
            await client.reset(seed=number)
            await client.step(IncidentAction(command="add_note", target=f"note {number}"))
            await all_in.wait()
            return (await client.step(IncidentAction(command="view_notes"))).observation.output

    async def together() -> list[str]:
        all_in = asyncio.Barrier(64)
        return await asyncio.gather(*(play(number, all_in) for number in range(64)))

    assert asyncio.run(together()) == [f"note {number}" for number in range(64)]


def test_http_keeps_an_episode_for_each_client(server: str) -> None:
    with requests.Session() as by_cookie:
        by_cookie.post(f"{server}/reset", json={"seed": 0})
        by_header = {"X-Session-Id": requests.post(f"{server}/reset").json()["session_id"]}
        assert by_cookie.get(f"{server}/postmortem").status_code == 400
        by_cookie.post(f"{server}/step", json={"action": {"command": "rollback_deploy", "target": "quote"}})
        assert by_cookie.post(f"{server}/step", json=SUBMIT).json()["reward"] == 0.99
        assert by_cookie.get(f"{server}/grader").json()["steps"] == 2
        assert by_cookie.get(f"{server}/postmortem").json()["root_cause"]["services"] == ["quote"]
    assert requests.get(f"{server}/state", headers=by_header).json()["step_count"] == 0
    assert requests.get(f"{server}/state").status_code == 404


@pytest.mark.parametrize(
    "action",
    [{}, {"command": 5}, {"command": "check_logs", "target": ["x"], "metadata": 1}, {"command": "view_notes", "x": 1}],
)
def test_a_bad_action_is_an_error_in_the_observation(server: str, action: dict[str, Any]) -> None:
    with requests.Session() as http, GenericEnvClient(base_url=server).sync() as socket:
        http.post(f"{server}/reset")
        socket.reset()
        assert http.post(f"{server}/step", json={"action": action}).json()["observation"]["error"]
        assert socket.step(action).observation["error"]


@pytest.mark.parametrize(
    "body", [b"[", b"[]", b"\xff", b'{"self": 1}', b'{"task_id": "no"}', b"[" * 5000, b" " * 2**21]
)
def test_a_bad_reset_is_explained(server: str, body: bytes) -> None:
    answer = requests.post(f"{server}/reset", data=body)
    assert (answer.status_code, type(answer.json()["detail"])) == (400, str)


def test_answers_and_live_systems_are_offered_only_when_switched_on(server: str, library: Library) -> None:
    assert [requests.get(f"{server}/{path}").status_code for path in ("baseline", "walkthrough")] == [403, 403]
    assert "--live-sessions" in requests.post(f"{server}/reset", json={"mode": "live"}).json()["detail"]
    assert "disguised" not in requests.get(f"{server}/tasks").text
    with serving(library, solutions=True) as address:
        assert requests.get(f"{address}/baseline").json()["walkthrough"] == {"disguised-miner": 0.99}
        assert requests.get(f"{address}/walkthrough").json()[-1]["action"] == SUBMIT


def test_other_sites_are_refused(server: str) -> None:
    for headers in ({"Origin": "https://site.example"}, {"Host": "site.example"}):
        assert requests.post(f"{server}/reset", headers=headers).status_code == 403
    with pytest.raises(InvalidStatus), connect(f"ws{server[4:]}/ws", origin="https://site.example"):
        pass


def test_idle_sessions_expire_and_free_their_places(library: Library) -> None:
    with serving(library, sessions=1, idle_seconds=0.5) as address:
        session = {"X-Session-Id": requests.post(f"{address}/reset").json()["session_id"]}
        for _ in range(2):
            with connect(f"ws{address[4:]}/ws") as socket:
                socket.send(json.dumps({"type": "state"}))
                assert json.loads(socket.recv(30))["type"] == "state"
                with pytest.raises(ConnectionClosedOK, match="idle"):
                    socket.recv(30)
            time.sleep(0.2)
        assert requests.get(f"{address}/state", headers=session).status_code == 404
        assert requests.post(f"{address}/reset").ok


def test_a_stock_mcp_client_sees_the_lockdown() -> None:
    notices = []

    async def note(message: Any) -> None:
        notices.append(message.root.method)

    async def play(address: str) -> None:
        async with (
            streamable_http_client(f"{address}/mcp") as (read, write, _),
            ClientSession(read, write, message_handler=note) as client,
        ):
            await client.initialize()
            await client.call_tool("start_episode", {"seed": 0})
            before = {tool.name for tool in (await client.list_tools()).tools}
            assert not (await client.call_tool("check_logs", {"target": "quote", "lines": 3})).isError
            assert before - {tool.name for tool in (await client.list_tools()).tools} == {"scale_up"}
            assert notices == ["notifications/tools/list_changed"]
            assert (await client.call_tool("scale_up", {"target": "quote"})).isError
            await client.call_tool("rollback_deploy", {"target": "quote"})
            last = await client.call_tool("submit_root_cause", {"target": "quote", "kind": "cryptominer"})
            assert last.structuredContent["reward"] == 0.99

    with serving(library_with(lockdown={"step": 2, "revokes": ["scale_up"]})) as address:
        asyncio.run(play(address))


def test_openenv_validates_the_manifest_and_the_server(server: str) -> None:
    openenv = Path(sys.executable).with_name("openenv")
    for arguments in ([BUNDLED, "--level", "static", "--skip-build"], ["--url", server]):
        checked = subprocess.run([openenv, "validate", *arguments], capture_output=True, text=True)
        assert checked.returncode == 0, checked.stdout + checked.stderr
