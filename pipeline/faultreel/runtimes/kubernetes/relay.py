"""Runs in the recorder pod: the far end of the tunnel, and a way to read the spool while it grows.

Both listen on the pod's loopback, which only a port-forward can reach.
"""

import asyncio
import contextlib
import signal
import sys
from pathlib import Path

from aiohttp import web

RELAY_PORT = 7000
SPOOL_PORT = 7001
LENGTH_BYTES = 4


async def relay(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    """Answers go back as pieces, each after its length, and an empty one ends them.

    A port-forward passes a close on a second late, and in that second a client would reuse a dead connection.
    """
    with contextlib.suppress(OSError, ValueError):
        host, port = (await reader.readline()).decode().split()
        answers, service = await asyncio.open_connection(host, int(port))
        sending = asyncio.create_task(_send(reader, service))
        try:
            while piece := await answers.read(1 << 16):
                writer.write(len(piece).to_bytes(LENGTH_BYTES) + piece)
                await writer.drain()
        finally:
            sending.cancel()
    writer.write(bytes(LENGTH_BYTES))
    writer.close()


async def _send(reader: asyncio.StreamReader, service: asyncio.StreamWriter) -> None:
    with contextlib.suppress(OSError), contextlib.closing(service):
        while data := await reader.read(1 << 16):
            service.write(data)
            await service.drain()


async def _serve(spool: Path) -> None:
    async def sizes(_request: web.Request) -> web.Response:
        return web.json_response({file.name: file.stat().st_size for file in spool.iterdir()})

    app = web.Application()
    app.add_routes([web.get("/sizes", sizes), web.static("/files", spool)])
    runner = web.AppRunner(app, access_log=None)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", SPOOL_PORT).start()
    stop = asyncio.Event()
    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, stop.set)
    await asyncio.start_server(relay, "127.0.0.1", RELAY_PORT, backlog=1024)
    await stop.wait()


if __name__ == "__main__":
    asyncio.run(_serve(Path(sys.argv[1])))
