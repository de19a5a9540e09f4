"""An environment for each HTTP or MCP client, kept between its requests until it has been idle too long."""

import asyncio
import secrets
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Any

import orjson
from fastapi import HTTPException, Request

from faultreel.episodes.server.adapter import IncidentEnvironment
from faultreel.errors import BadInput

MAX_MESSAGE_BYTES = 2**20


@dataclass
class _Session:
    environment: IncidentEnvironment
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)
    used: float = field(default_factory=time.monotonic)


class Sessions:
    def __init__(self, factory: Callable[[], IncidentEnvironment], most: int, idle_seconds: float) -> None:
        self._factory, self._most, self._idle_seconds = factory, most, idle_seconds
        self._open: dict[str, _Session] = {}

    def __contains__(self, name: str) -> bool:
        return name in self._open

    def open(self) -> str:
        """When there is no room, the session whose episode has been over for longest gives way."""
        if len(self._open) >= self._most:
            over = [name for name, each in self._open.items() if each.environment.state.done and not each.turn.locked()]
            if not over:
                raise HTTPException(503, f"all {self._most} sessions are in use; wait, or serve with more --sessions")
            del self._open[min(over, key=lambda name: self._open[name].used)]
        name = secrets.token_urlsafe(16)
        self._open[name] = _Session(self._factory())
        return name

    @asynccontextmanager
    async def use(self, name: str) -> AsyncIterator[IncidentEnvironment]:
        """One request of a session runs at a time."""
        if session := self._open.get(name):
            async with session.turn:
                if name in self._open:
                    try:
                        yield session.environment
                    finally:
                        session.used = time.monotonic()
                    return
        raise HTTPException(404, "no such session, or it has expired; reset to begin another")

    async def close(self, name: str) -> None:
        if session := self._open.pop(name, None):
            async with session.turn:
                await asyncio.to_thread(session.environment.close)

    @asynccontextmanager
    async def expiring(self) -> AsyncIterator[None]:
        """Close sessions as they go idle, and all of them at the end."""
        reaper = asyncio.create_task(self._reap())
        try:
            yield
        finally:
            reaper.cancel()
            await asyncio.gather(*map(self.close, list(self._open)))

    async def _reap(self) -> None:
        while True:
            await asyncio.sleep(min(5, self._idle_seconds / 4))
            since = time.monotonic() - self._idle_seconds
            idle = [name for name, each in self._open.items() if each.used < since and not each.turn.locked()]
            await asyncio.gather(*map(self.close, idle), return_exceptions=True)


async def read_object(request: Request) -> dict[str, Any]:
    body = b""
    async for piece in request.stream():
        if len(body := body + piece) > MAX_MESSAGE_BYTES:
            raise BadInput(f"the body is over {MAX_MESSAGE_BYTES} bytes; send less")
    try:
        value = orjson.loads(body.decode("utf-8-sig") or "{}")
    except ValueError as error:
        raise BadInput(f"the body is not JSON ({error}); send an object") from None
    if not isinstance(value, dict):
        raise BadInput("the body must be a JSON object")
    return value
