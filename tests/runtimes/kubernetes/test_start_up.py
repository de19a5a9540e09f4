"""Telling a slow start from a failed one."""

import asyncio
import socket
import threading
from types import SimpleNamespace
from typing import Any

import pytest

from faultreel.errors import MachineError
from faultreel.runtimes.background import Background
from faultreel.runtimes.kubernetes.pods import Pod
from faultreel.runtimes.kubernetes.rollouts import StartUp
from faultreel.runtimes.kubernetes.workloads import ENTITY
from faultreel.runtimes.link_proxy import Link


def pod(name: str, state: dict[str, Any], restarts: int = 0, ready: bool = False) -> Pod:
    status = {"name": name, "state": state, "restartCount": restarts}
    return Pod(
        {
            "metadata": {"name": name, "labels": {ENTITY: name}},
            "spec": {"nodeName": "worker", "containers": [{"name": name, "image": name}]},
            "status": {"containerStatuses": [status], "conditions": [{"type": "Ready", "status": str(ready)}]},
        }
    )


def crashing(restarts: int) -> Pod:
    return pod("shipping", {"terminated": {"exitCode": 101, "reason": "Error"}}, restarts)


def start_up(pods: list[Pod], pulling: set[str]) -> StartUp:
    observer = SimpleNamespace(
        background=Background(),
        pods=lambda: pods,
        is_pulling=lambda pod: pod.name in pulling,
        last_words=lambda _: ["no flag provider"],
    )
    return StartUp(observer, {}, threading.Event())


def test_restarts_count_only_once_no_other_pod_is_on_its_way() -> None:
    pods, pulling = [crashing(9), pod("flagd", {"waiting": {"reason": "ContainerCreating"}})], {"flagd"}
    watched = start_up(pods, pulling)
    assert "shipping is not ready" in watched.obstacle()
    pulling.clear()
    pods[:] = crashing(12), pod("flagd", {"running": {}})
    assert "shipping is not ready" in watched.obstacle()
    pods[:] = crashing(14), pod("flagd", {"running": {}}, ready=True)
    assert "shipping is not ready" in watched.obstacle()
    pods[0] = crashing(15)
    with pytest.raises(MachineError, match=r"shipping does not start .*exit code 101.* no flag provider"):
        watched.obstacle()


def test_a_pull_is_given_up_only_if_the_image_does_not_exist() -> None:
    def pulled_with(message: str) -> str:
        return start_up([pod("ad", {"waiting": {"reason": "ErrImagePull", "message": message}})], set()).obstacle()

    assert "ad is not ready (ErrImagePull" in pulled_with("TLS handshake timeout")
    with pytest.raises(MachineError, match="Push its image where the cluster can pull it"):
        pulled_with("failed to resolve reference: not found")


def test_a_link_refuses_connections_until_its_callee_is_up() -> None:
    async def scene() -> None:
        callee = socket.create_server(("127.0.0.1", 0))
        address = callee.getsockname()
        callee.close()
        link = Link(*address, seed="")
        proxy = await asyncio.start_server(link.serve, "127.0.0.1", 0, start_serving=False)
        opening = asyncio.create_task(link.open_with_callee(proxy))
        await asyncio.sleep(0.1)
        with pytest.raises(ConnectionRefusedError):
            await asyncio.open_connection(*proxy.sockets[0].getsockname())
        with socket.create_server(address):
            await asyncio.wait_for(opening, 5)
            (await asyncio.open_connection(*proxy.sockets[0].getsockname()))[1].close()
        proxy.close()

    asyncio.run(scene())
