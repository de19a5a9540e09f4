"""A TCP proxy that degrades network links. Standard library only, since it runs in pods too.

    python link_proxy.py HOST CONTROL_PORT SEED [--await-callees] NAME=PORT=CALLEE_HOST:CALLEE_PORT...

It prints its ports as a line of JSON. `PUT /NAME` on the control port sets a link's shape, and answers with it.
With --await-callees a link refuses connections until its callee accepts them, as callers that wait for a port expect.
"""

import asyncio
import contextlib
import json
import random
import sys
import time
from typing import Any

RETRANSMIT_SECONDS = 0.2  # Linux's shortest wait before it sends a lost segment again
MAX_RETRANSMITS = 6
AWAIT_CALLEES = "--await-callees"


class Link:
    def __init__(self, host: str, port: int, seed: str) -> None:
        self.callee = (host, port)
        self.shape: dict[str, Any] = {"delay": 0, "loss": 0, "cut": False}
        self._random = random.Random(seed)
        self._open: set[asyncio.StreamWriter] = set()

    def reshape(self, shape: dict[str, Any]) -> None:
        self.shape |= shape
        if self.shape["cut"]:
            for writer in self._open:
                writer.transport.abort()

    async def open_with_callee(self, server: asyncio.Server) -> None:
        while not server.is_serving():
            try:
                _, probe = await asyncio.wait_for(asyncio.open_connection(*self.callee), 2)
            except OSError:
                await asyncio.sleep(0.25)
            else:
                probe.close()
                await server.start_serving()

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._open.add(writer)
        with contextlib.suppress(OSError), contextlib.closing(writer):
            if not self.shape["cut"]:
                answers, callee = await asyncio.open_connection(*self.callee)
                await asyncio.gather(self._carry(reader, callee, shaped=True), self._carry(answers, writer))
        self._open.discard(writer)

    async def _carry(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, shaped: bool = False) -> None:
        # Reading goes on while data is held, so that delays overlap as they do on a wire.
        in_flight: asyncio.Queue[tuple[float, bytes]] = asyncio.Queue(256)

        async def receive() -> None:
            with contextlib.suppress(OSError):
                while data := await reader.read(65536):
                    await in_flight.put((time.monotonic() + (self._hold() if shaped else 0), data))
            await in_flight.put((0, b""))

        receiving = asyncio.create_task(receive())
        with contextlib.suppress(OSError), contextlib.closing(writer):
            while (sent := await in_flight.get())[1]:
                await asyncio.sleep(sent[0] - time.monotonic())
                writer.write(sent[1])
                await writer.drain()
        receiving.cancel()

    def _hold(self) -> float:
        losses = 0
        while losses < MAX_RETRANSMITS and self._random.random() < self.shape["loss"]:
            losses += 1
        return float(self.shape["delay"] + RETRANSMIT_SECONDS * (2**losses - 1))


async def main(host: str, control_port: str, seed: str, *routes: str) -> None:
    links: dict[str, Link] = {}
    ports: dict[str, int] = {}
    awaits_callees, openings = AWAIT_CALLEES in routes, []
    for route in (each for each in routes if each != AWAIT_CALLEES):
        name, port, callee = route.split("=")
        callee_host, callee_port = callee.rsplit(":", 1)
        links[name] = Link(callee_host, int(callee_port), seed + name)
        serve = links[name].serve
        server = await asyncio.start_server(serve, host, int(port), backlog=1024, start_serving=not awaits_callees)
        openings.append(links[name].open_with_callee(server))
        ports[name] = server.sockets[0].getsockname()[1]

    async def control(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with contextlib.suppress(OSError, EOFError, LookupError, ValueError), contextlib.closing(writer):
            link = links[(await reader.readuntil(b"\r\n\r\n")).split()[1].decode().strip("/")]
            link.reshape(json.loads((await reader.readuntil(b"}")).decode()))
            body = json.dumps(link.shape).encode()
            head = f"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: {len(body)}\r\n"
            writer.write(f"{head}Connection: close\r\n\r\n".encode() + body)
            await writer.drain()

    controller = await asyncio.start_server(control, host, int(control_port))
    print(json.dumps({"control": controller.sockets[0].getsockname()[1], "links": ports}), flush=True)
    await asyncio.gather(controller.serve_forever(), *openings)


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
