"""The life of a service: open its resources, serve and work until SIGTERM, then drain."""

import asyncio
import gc
import signal
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import AbstractAsyncContextManager, AsyncExitStack, nullcontext, suppress
from typing import Any, TypeVar

import uvloop

from shoplib import telemetry
from shoplib.server import Server
from shoplib.telemetry import log
from shoplib.tracing import describe

Resource = TypeVar("Resource", bound=AbstractAsyncContextManager[Any])
Work = Callable[[], Coroutine[Any, Any, None]]

CONNECT_ATTEMPTS = 240
CONNECT_PAUSE_SECONDS = 0.5


async def wait_for_store(name: str, connect: Callable[[], Awaitable[Any]]) -> None:
    """Services and stores start in any order, so the first connection gets many tries."""
    for _ in range(CONNECT_ATTEMPTS - 1):
        try:
            await connect()
        except Exception as error:
            log.warning("waiting for %s: %s", name, describe(error))
            await asyncio.sleep(CONNECT_PAUSE_SECONDS)
        else:
            return
    await connect()


class Service(Server):
    def __init__(self) -> None:
        super().__init__()
        self._resources: list[AbstractAsyncContextManager[Any]] = []
        self._workers: list[Work] = []
        self._errands: set[asyncio.Task[None]] = set()
        self._stopping = asyncio.Event()

    def use(self, resource: Resource) -> Resource:
        """Open a resource before serving, and close it after the last request."""
        self._resources.append(resource)
        return resource

    def every(self, seconds: float, *, first_after: float = 0.0) -> Callable[[Work], Work]:
        """Repeat some work until the service stops, pausing between rounds."""

        def register(work: Work) -> Work:
            async def repeat() -> None:
                await self._pause(first_after)
                while not self._stopping.is_set():
                    try:
                        await work()
                    except Exception as error:
                        log.error("%s failed: %s", work.__name__, describe(error))
                        await self._pause(CONNECT_PAUSE_SECONDS)
                    await self._pause(seconds)

            self._workers.append(repeat)
            return work

        return register

    def later(self, errand: Coroutine[Any, Any, None]) -> None:
        """Do something that nobody waits for. It must deal with its own failures."""
        task = asyncio.create_task(errand)
        self._errands.add(task)
        task.add_done_callback(self._errands.discard)

    def run(self, *, instrumented: bool = True) -> None:
        with telemetry.exporting() if instrumented else nullcontext():
            # Imported modules live as long as the process, so the collector need not walk them.
            gc.freeze()
            uvloop.run(self._live())

    async def _pause(self, seconds: float) -> None:
        if seconds:
            with suppress(TimeoutError):
                async with asyncio.timeout(seconds):
                    await self._stopping.wait()

    async def _live(self) -> None:
        async with AsyncExitStack() as stack:
            for resource in self._resources:
                await stack.enter_async_context(resource)
            asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, self._stopping.set)
            async with self.listening():
                log.info("ready to serve")
                workers = [asyncio.create_task(worker()) for worker in self._workers]
                await self._stopping.wait()
                log.info("draining connections before shutdown")
            for worker in workers:
                worker.cancel()
            await asyncio.gather(*workers, return_exceptions=True)
