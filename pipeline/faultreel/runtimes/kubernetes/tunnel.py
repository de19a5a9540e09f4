"""Loopback ports that lead to Services in the cluster, through the API server and the recorder pod's relay.

A plain port-forward is tied to one pod and ends with it. The recorder pod is never rolled, and it dials the Service,
so traffic follows rollouts as a real client's would. This needs no node port, and so works on any cluster.
"""

import asyncio
import contextlib
import ssl
import threading
from collections.abc import Coroutine
from functools import partial
from typing import Any, TypeVar

import aiohttp

from faultreel.runtimes.kubernetes.api import Api
from faultreel.runtimes.kubernetes.relay import LENGTH_BYTES, RELAY_PORT

_DATA, _ERROR = 0, 1  # the first byte of each frame names its channel
T = TypeVar("T")


class Tunnel:
    def __init__(self, api: Api, pod_path: str) -> None:
        self._settings = api.settings
        self._url = f"{api.settings.host}{pod_path}/portforward?ports={RELAY_PORT}"
        self._ports: dict[tuple[str, int], int] = {}
        self._servers: list[asyncio.Server] = []
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, name="tunnel", daemon=True).start()
        self._session = self._wait_for(self._open_session())

    def address(self, host: str, port: int) -> str:
        """The loopback `host:port` that leads to `host:port` as the recorder pod sees it."""
        if (host, port) not in self._ports:
            server = self._wait_for(asyncio.start_server(partial(self._carry, host, port), "127.0.0.1", 0))
            self._servers.append(server)
            self._ports[host, port] = server.sockets[0].getsockname()[1]
        return f"127.0.0.1:{self._ports[host, port]}"

    def close(self) -> None:
        self._wait_for(self._close())
        self._loop.call_soon_threadsafe(self._loop.stop)

    def _wait_for(self, work: Coroutine[Any, Any, T]) -> T:
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()

    async def _open_session(self) -> aiohttp.ClientSession:
        tls = ssl.create_default_context(cafile=self._settings.ssl_ca_cert)
        tls.verify_flags &= ~ssl.VERIFY_X509_STRICT  # many clusters' own authorities lack the extensions it demands
        if not self._settings.verify_ssl:
            tls.check_hostname, tls.verify_mode = False, ssl.CERT_NONE
        if self._settings.cert_file:
            tls.load_cert_chain(self._settings.cert_file, self._settings.key_file)
        return aiohttp.ClientSession(connector=aiohttp.TCPConnector(ssl=tls, limit=0))

    async def _close(self) -> None:
        for server in self._servers:
            server.close()
        await self._session.close()
        await asyncio.gather(*asyncio.all_tasks() - {asyncio.current_task()}, return_exceptions=True)

    async def _carry(self, host: str, port: int, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with contextlib.closing(writer), contextlib.suppress(aiohttp.ClientError, OSError, RuntimeError):
            async with self._session.ws_connect(
                self._url,
                protocols=["v4.channel.k8s.io"],
                headers={token["key"]: token["value"] for token in self._settings.auth_settings().values()},
                server_hostname=self._settings.tls_server_name,
                proxy=self._settings.proxy,
            ) as socket:
                await socket.send_bytes(bytes([_DATA]) + f"{host} {port}\n".encode())
                sending = asyncio.create_task(_send(reader, socket))
                try:
                    await _receive(socket, writer)
                finally:
                    sending.cancel()
                    writer.close()  # now, and not after the websocket's own slow goodbye


async def _send(reader: asyncio.StreamReader, socket: aiohttp.ClientWebSocketResponse[Any]) -> None:
    with contextlib.suppress(aiohttp.ClientError, OSError):
        while chunk := await reader.read(1 << 15):
            await socket.send_bytes(bytes([_DATA]) + chunk)
    await socket.close()


async def _receive(socket: aiohttp.ClientWebSocketResponse[Any], writer: asyncio.StreamWriter) -> None:
    greeted: set[int] = set()  # each channel opens with a frame that only repeats the port number
    pending = bytearray()
    async for frame in socket:
        if frame.type != aiohttp.WSMsgType.BINARY or (frame.data[0] == _ERROR and _ERROR in greeted):
            return
        if frame.data[0] in greeted:
            pending += frame.data[1:]
        greeted.add(frame.data[0])
        while len(pending) >= (end := LENGTH_BYTES + int.from_bytes(pending[:LENGTH_BYTES])):
            if end == LENGTH_BYTES:
                return
            writer.write(pending[LENGTH_BYTES:end])
            del pending[:end]
        await writer.drain()
