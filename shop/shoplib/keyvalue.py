"""Valkey as a store and as a cache, with a client span for each round trip."""

import asyncio
import random
from typing import Any, Self

import orjson
from opentelemetry.trace import SpanKind
from valkey.asyncio import Valkey
from valkey.exceptions import OutOfMemoryError, ValkeyError

from shoplib.environment import address_of, store_password
from shoplib.errors import UpstreamError
from shoplib.service import wait_for_store
from shoplib.telemetry import log, usage
from shoplib.tracing import span

Command = tuple[str | bytes | int, ...]

REFUSAL_BACKOFF_SECONDS = 0.04


class WriteRefusedError(UpstreamError):
    """The store turned a write away before running it, so sending it again is safe."""


class KeyValueStore:
    def __init__(self, store: str, *, timeout: float = 1.0, retries: int = 0) -> None:
        self.name = store
        self._retries = retries
        self._timeout = timeout

    async def __aenter__(self) -> Self:
        host, port = address_of(self.name)
        self._valkey = Valkey(host=host, port=port, password=store_password(), socket_timeout=self._timeout)
        await wait_for_store(self.name, self._valkey.ping)
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._valkey.aclose()

    async def call(self, *commands: Command) -> Any:
        """Send commands in one round trip, and return the first one's reply."""
        for attempt in range(self._retries):
            try:
                return await self._attempt(*commands)
            except WriteRefusedError as error:
                log.warning("retrying (%d of %d): %s", attempt + 1, self._retries, error)
                await asyncio.sleep(REFUSAL_BACKOFF_SECONDS * 2**attempt)
        return await self._attempt(*commands)

    async def _attempt(self, *commands: Command) -> Any:
        operation = str(commands[0][0])
        attributes = {"db.system.name": "redis", "db.operation.name": operation, "server.address": self.name}
        with span(operation, SpanKind.CLIENT, attributes):
            return await self.call_untraced(*commands)

    async def call_untraced(self, *commands: Command) -> Any:
        pipeline = self._valkey.pipeline(transaction=False)
        for command in commands:
            pipeline.execute_command(*command)
        try:
            return (await pipeline.execute())[0]
        except OutOfMemoryError as error:
            raise WriteRefusedError(f"{commands[0][0]!s} refused by {self.name}: over its quota") from error
        except (ValkeyError, OSError) as error:
            raise UpstreamError(f"{commands[0][0]!s} on {self.name} failed ({type(error).__name__})") from error


class Cache(KeyValueStore):
    """JSON values in the shared cache. When the cache is unreachable, every key is a miss."""

    def __init__(self, *, ttl: float) -> None:
        super().__init__("valkey-cache", timeout=0.5)
        self._ttl = ttl

    async def get(self, *keys: str) -> list[Any]:
        try:
            values = await self.call(("MGET", *keys))
        except UpstreamError as error:
            log.warning("cache read skipped: %s", error)
            values = [None] * len(keys)
        misses = values.count(None)
        usage.cache_misses += misses
        usage.cache_hits += len(keys) - misses
        return [value and orjson.loads(value) for value in values]

    async def put(self, key: str, value: Any) -> None:
        # Jitter keeps keys that were written together from expiring together.
        ttl_ms = int(self._ttl * random.uniform(500, 1500))
        try:
            await self.call(("SET", key, orjson.dumps(value), "PX", ttl_ms))
        except UpstreamError as error:
            log.warning("cache write skipped: %s", error)
