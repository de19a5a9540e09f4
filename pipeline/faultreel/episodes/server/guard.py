"""Keeps other sites' pages away from the server, and hangs up on WebSockets that have gone quiet."""

import asyncio
import ipaddress
import math
import time
from dataclasses import dataclass
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_GOING_AWAY = 1001


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


@dataclass
class Guard:
    app: ASGIApp
    loopback_only: bool
    idle_seconds: float

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_socket = scope["type"] == "websocket"
        if scope["type"] == "lifespan" or self._admits(Headers(scope=scope)):
            await (self._until_idle if is_socket else self.app)(scope, receive, send)
        elif is_socket:
            await send({"type": "websocket.close"})
        else:
            refusal = (
                "Refused: this request comes from another site, or names another host. Use the server's own address."
            )
            await PlainTextResponse(refusal, 403)(scope, receive, send)

    async def _until_idle(self, scope: Scope, receive: Receive, send: Send) -> None:
        """One watcher for each socket costs less than a timeout for each message."""
        waiting_since = math.inf

        async def timed_receive() -> Message:
            nonlocal waiting_since
            waiting_since = time.monotonic()
            message = await receive()
            waiting_since = math.inf
            return message

        async def watch() -> None:
            while (left := waiting_since + self.idle_seconds - time.monotonic()) > 0:
                await asyncio.sleep(min(left, self.idle_seconds))
            await send({"type": "websocket.close", "code": _GOING_AWAY, "reason": "idle for too long"})

        watcher = asyncio.create_task(watch())
        try:
            await self.app(scope, timed_receive, send)
        finally:
            watcher.cancel()

    def _admits(self, headers: Headers) -> bool:
        """A page can reach loopback through a name of its own site, so the Host is checked too."""
        host, origin = headers.get("host", ""), headers.get("origin")
        try:
            is_own_page = origin is None or urlsplit(origin).netloc == host
            return is_own_page and (not self.loopback_only or is_loopback(urlsplit(f"//{host}").hostname))
        except ValueError:
            return False
