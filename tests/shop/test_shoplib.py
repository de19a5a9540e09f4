"""The shop's client, server and pool, talking to each other over loopback."""

import asyncio
import socket

import pytest

from shoplib.client import Client
from shoplib.errors import DeadlineExceededError, NotFoundError, UnavailableError, UpstreamError
from shoplib.server import Request, Server
from shoplib.slots import Slots
from shoplib.telemetry import usage


@pytest.fixture(autouse=True)
def peer_address(monkeypatch: pytest.MonkeyPatch) -> None:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    monkeypatch.setenv("HOST", "127.0.0.1")
    monkeypatch.setenv("PORT", str(port))
    monkeypatch.setenv("PEER_ADDR", f"127.0.0.1:{port}")
    monkeypatch.setattr("shoplib.server.DRAIN_SECONDS", 0)


@pytest.mark.parametrize(
    ("failure", "raised", "attempts"), [(UnavailableError, UpstreamError, 3), (NotFoundError, NotFoundError, 1)]
)
def test_failures_are_retried_and_refusals_are_not(
    failure: type[Exception], raised: type[Exception], attempts: int
) -> None:
    server, seen = Server(), []

    @server.route("GET", "/")
    async def fail(request: Request) -> None:
        seen.append(request)
        raise failure

    async def call() -> None:
        async with server.listening(), Client("peer", timeout=10, retries=2) as client:
            await client.get("/")

    with pytest.raises(raised):
        asyncio.run(call())
    assert len(seen) == attempts


def test_a_request_outlives_its_callers_deadline_and_holds_its_place(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("MAX_IN_FLIGHT", "1")
    server, arrived, released = Server(), asyncio.Event(), asyncio.Event()

    @server.route("GET", "/")
    async def wait(_request: Request) -> None:
        arrived.set()
        await released.wait()

    async def call() -> None:
        async with server.listening(), Client("peer", timeout=0.5) as hasty, Client("peer", timeout=10) as patient:
            with pytest.raises(DeadlineExceededError):
                await hasty.get("/")
            await arrived.wait()
            with pytest.raises(UpstreamError, match="answered 503"):
                await patient.get("/")
            released.set()

    asyncio.run(call())


def test_a_full_pool_times_out_and_loses_no_slot() -> None:
    async def contend() -> None:
        slots = Slots(1, timeout=0.01)
        async with slots.hold():
            with pytest.raises(UnavailableError):
                async with slots.hold():
                    pass
        async with slots.hold():
            assert (usage.pool_used, usage.pool_waiting) == (1, 0)

    asyncio.run(contend())
