"""Capture, against a small server that answers as the Kubernetes API does."""

import json
import os
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import islice
from pathlib import Path
from typing import Any

import pytest

from faultreel.errors import BadInput, MachineError
from faultreel.runtimes.kubernetes.api import Api
from faultreel.runtimes.kubernetes.kubelet import ContainerFigures
from faultreel.runtimes.kubernetes.pods import Pod
from faultreel.runtimes.kubernetes.snapshots import Snapshots
from faultreel.runtimes.kubernetes.workloads import ENTITY


def event(name: str, version: str) -> dict[str, Any]:
    return {"metadata": {"name": name, "uid": name, "resourceVersion": version}}


def kubeconfig(folder: Path, port: int) -> Path:
    config = {
        "clusters": [{"name": "test", "cluster": {"server": f"http://127.0.0.1:{port}"}}],
        "contexts": [{"name": "test", "context": {"cluster": "test"}}],
        "current-context": "production",
    }
    (folder / "config").write_text(json.dumps(config))
    return folder / "config"


@pytest.fixture
def script(tmp_path: Path) -> Iterator[tuple[Api, list[Any], list[str]]]:
    """An API whose server gives the scripted answers in turn, and the paths that it was asked for."""
    answers: list[Any] = []
    asked: list[str] = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            asked.append(self.path)
            status, *lines = answers.pop(0)
            self.send_response(status)
            self.end_headers()
            self.wfile.write("".join(json.dumps(line) + "\n" for line in lines).encode())

        def log_message(self, *_: Any) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield Api(kubeconfig(tmp_path, server.server_port), "test"), answers, asked
        server.shutdown()


def test_a_watch_resumes_where_it_ended_and_lists_again_when_it_has_expired(script: Any) -> None:
    api, answers, asked = script
    answers += [
        (200, {"metadata": {"resourceVersion": "5"}, "items": [event("a", "3")]}),
        (200, {"type": "MODIFIED", "object": event("a", "7")}),
        (200, {"type": "ERROR", "object": {"kind": "Status", "metadata": {}, "code": 410}}),
        (200, {"metadata": {"resourceVersion": "90"}, "items": [event("b", "80")]}),
    ]
    seen = [(change, item["metadata"]["name"]) for change, item in islice(api.follow("/events", lambda: False), 4)]
    assert seen == [("ADDED", "a"), ("MODIFIED", "a"), ("DELETED", "a"), ("ADDED", "b")]
    assert ["resourceVersion=5" in asked[1], "resourceVersion=7" in asked[2], asked[3]] == [True, True, "/events"]


def test_a_watch_that_is_forbidden_is_not_tried_again(script: Any) -> None:
    api, answers, _ = script
    answers += [(200, {"metadata": {"resourceVersion": "5"}, "items": []}), (403, {"message": "events is forbidden"})]
    with pytest.raises(MachineError, match="events is forbidden; ask for the right to list and watch"):
        next(api.follow("/events", lambda: False))


def test_a_refusal_carries_the_servers_own_words(script: Any) -> None:
    api, answers, _ = script
    answers += [(403, {"message": "nodes is forbidden"}), (404, {})]
    with pytest.raises(MachineError, match="refused GET /nodes: nodes is forbidden"):
        api.get("/nodes")
    assert api.find("/nodes/none") is None


def test_an_unknown_context_never_falls_back_on_the_current_one(tmp_path: Path) -> None:
    with pytest.raises(BadInput, match="cannot use the context 'tset'"):
        Api(kubeconfig(tmp_path, 1), "tset")


def reading(milliseconds: int, cpu: float, periods: int, throttled: int, cgroup: str = "/a") -> str:
    values = {"cpu_usage_seconds_total": cpu, "cpu_cfs_periods_total": periods, "memory_working_set_bytes": "1.5e+07"}
    return "".join(
        f'container_{name}{{container="{container}",id="{cgroup}{container}",image="i",namespace="ns",pod="cart-1"}} '
        f"{value} {milliseconds}\n"
        for name, value in (values | {"cpu_cfs_throttled_periods_total": throttled}).items()
        for container in ("", "cart", "sidecar")
    )


def test_kubelet_counters_become_rates_and_survive_a_restart() -> None:
    figures, now = ContainerFigures(), int(time.time()) * 1000

    def levels(text: str) -> dict[str, float]:
        return {row["name"]: row["value"] for row in figures.rows(text, {("ns", "cart-1", "cart"): "cart"})}

    assert levels(reading(now, 10, 100, 10)) == {"memory.usage": 15e6}
    assert levels(reading(now, 10, 100, 10)) == {}
    assert levels(reading(now + 4000, 11, 140, 30)) == {"memory.usage": 15e6, "cpu.usage": 0.25, "cpu.throttled": 0.5}
    assert levels(reading(now + 8000, 0.2, 4, 0, "/restarted")) == {"memory.usage": 15e6}


@pytest.mark.parametrize(
    ("container", "trouble"),
    [
        ({"state": {"waiting": {"reason": "ContainerCreating"}}}, ""),
        ({"state": {"waiting": {"reason": "ErrImagePull", "message": "not found"}}}, "ErrImagePull: not found"),
        (
            {"state": {"running": {}}, "lastState": {"terminated": {"reason": "OOMKilled", "exitCode": 137}}},
            "OOMKilled: app ended with exit code 137",
        ),
    ],
)
def test_a_pod_says_why_it_is_failing(container: dict[str, Any], trouble: str) -> None:
    status = {"containerStatuses": [{"name": "app", "restartCount": 0} | container]}
    assert Pod({"metadata": {}, "status": status}).trouble == trouble


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_snapshot_reads_real_proc_files() -> None:
    pod, container = Pod({"metadata": {"name": "cart-1", "labels": {ENTITY: "cart"}}}), "a" * 64
    with socket.create_server(("127.0.0.1", 0)) as server, socket.create_connection(server.getsockname()) as client:
        files = [f"{os.getpid()}/{name}" for name in ("net/tcp", "stat", "cmdline")]
        text = subprocess.check_output(["head", "-v", "-c", "1000000", *files], cwd="/proc", text=True)
        near, far = (f"{host}:{port}" for host, port in (client.getsockname(), server.getsockname()))
    tables = Snapshots("node").rows(f"@@ {container}\n{text}", {container: pod}, {"127.0.0.1": "store"}, time.time_ns())
    (process,) = tables["processes"]
    assert (process["entity"], process["pid"], process["ppid"]) == ("cart", os.getpid(), os.getppid())
    sockets = {(each["local"], each["remote"], each["peer"], each["state"]) for each in tables["connections"]}
    assert {(near, far, "store", "ESTABLISHED"), (far, "", "", "LISTEN")} <= sockets
