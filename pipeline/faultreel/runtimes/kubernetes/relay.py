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


async def _relay(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with contextlib.suppress(OSError, ValueError), contextlib.closing(writer):
        host, port = (await reader.readline()).decode().split()
        answers, service = await asyncio.open_connection(host, int(port))
        await asyncio.gather(_copy(reader, service), _copy(answers, writer))


async def _copy(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with contextlib.suppress(OSError), contextlib.closing(writer):
        while data := await reader.read(1 << 16):
            writer.write(data)
            await writer.drain()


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
    await asyncio.start_server(_relay, "127.0.0.1", RELAY_PORT, backlog=1024)
    await stop.wait()


if __name__ == "__main__":
    asyncio.run(_serve(Path(sys.argv[1])))
