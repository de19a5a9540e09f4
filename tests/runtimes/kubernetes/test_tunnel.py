"""The tunnel and the relay, joined by a small server that forwards a port as the API server does."""

import asyncio
import os
import socket
import threading
from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

import pytest
from aiohttp import web
from kubernetes.client import Configuration

from faultreel.runtimes.kubernetes.relay import relay
from faultreel.runtimes.kubernetes.tunnel import Tunnel


async def serve_port_forward() -> int:
    pod = await asyncio.start_server(relay, "127.0.0.1", 0)

    async def forward(request: web.Request) -> web.WebSocketResponse:
        client = web.WebSocketResponse(protocols=["v4.channel.k8s.io"])
        await client.prepare(request)
        reader, writer = await asyncio.open_connection(*pod.sockets[0].getsockname())

        async def answer() -> None:  # in odd-sized frames, and never passing a close on
            for channel in (0, 1):
                await client.send_bytes(bytes([channel, 0x58, 0x1B]))
            while data := await reader.read(4099):
                await client.send_bytes(b"\0" + data)

        answering = asyncio.create_task(answer())
        async for frame in client:
            writer.write(frame.data[1:])
        answering.cancel()
        writer.close()
        return client

    app = web.Application()
    app.router.add_get("/pod/portforward", forward)
    await (runner := web.AppRunner(app)).setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    return int(runner.addresses[0][1])


@pytest.fixture(scope="module")
def tunnel() -> Iterator[Tunnel]:
    loop = asyncio.new_event_loop()
    port = loop.run_until_complete(serve_port_forward())
    threading.Thread(target=loop.run_forever, daemon=True).start()
    api: Any = SimpleNamespace(settings=Configuration(f"http://127.0.0.1:{port}"))
    opened = Tunnel(api, "/pod")
    yield opened
    opened.close()


def dial(tunnel: Tunnel, service: socket.socket) -> socket.socket:
    host, port = tunnel.address(*service.getsockname()).split(":")
    return socket.create_connection((host, int(port)), timeout=10)


def test_bytes_pass_both_ways_and_so_does_the_services_close(tunnel: Tunnel) -> None:
    answer = os.urandom(300_000)
    with socket.create_server(("127.0.0.1", 0)) as service, dial(tunnel, service) as client:
        client.sendall(b"question")
        with service.accept()[0] as served:
            assert served.recv(100) == b"question"
            served.sendall(answer)
        assert client.makefile("rb").read() == answer


def test_a_service_that_refuses_closes_the_connection(tunnel: Tunnel) -> None:
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        with dial(tunnel, not_listening) as client:
            assert client.recv(1) == b""
