"""A fixed number of slots that requests queue for, with the metrics of a connection pool."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from shoplib.errors import UnavailableError
from shoplib.telemetry import duration_histogram, gauge, usage


class Slots:
    def __init__(self, size: int, timeout: float) -> None:
        self._free = asyncio.Semaphore(size)
        self._timeout = timeout
        self._wait_time = duration_histogram("pool.wait_time")
        gauge("pool.connections.max", "{connection}", lambda: size)

    @asynccontextmanager
    async def hold(self) -> AsyncIterator[None]:
        await self._acquire()
        usage.pool_used += 1
        try:
            yield
        finally:
            usage.pool_used -= 1
            self._free.release()

    async def _acquire(self) -> None:
        started = time.perf_counter()
        usage.pool_waiting += 1
        try:
            async with asyncio.timeout(self._timeout):
                await self._free.acquire()
        except TimeoutError as error:
            raise UnavailableError(f"no connection available within {self._timeout:g}s") from error
        finally:
            usage.pool_waiting -= 1
            self._wait_time.record(time.perf_counter() - started)
