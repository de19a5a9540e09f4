"""The HTTP side of a service: routes, server spans, load shedding and draining."""

import asyncio
import os
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import Any

import orjson
from aiohttp import web
from aiohttp.typedefs import Middleware
from opentelemetry.trace import SpanKind

from shoplib.business import tag_span
from shoplib.client import KEEPALIVE_SECONDS
from shoplib.errors import InvalidRequestError, ServiceError, UnavailableError
from shoplib.telemetry import duration_histogram, log, usage
from shoplib.tracing import describe, mark_failed, propagator, span

Request = web.Request
Handler = Callable[[Request], Awaitable[Any]]

# Longer than callers keep an idle connection, so none of them reuses one that is about to close.
DRAIN_SECONDS = KEEPALIVE_SECONDS + 0.3
LAST_REQUESTS_SECONDS = 1.2

request_duration = duration_histogram("http.server.request.duration")


async def read_json(request: Request) -> Any:
    try:
        body = orjson.loads(await request.read())
    except orjson.JSONDecodeError as error:
        raise InvalidRequestError("the body is not JSON") from error
    tag_span(body)
    return body


def json_response(value: Any, status: int = 200) -> web.Response:
    return web.Response(body=orjson.dumps(value), status=status, content_type="application/json")


class Server:
    def __init__(self) -> None:
        self._app = web.Application()
        self._max_in_flight = int(os.environ.get("MAX_IN_FLIGHT", "512"))
        self._draining = False
        self.route("GET", "/healthz", traced=False)(self._health)

    def route(self, method: str, path: str, *, traced: bool = True) -> Callable[[Handler], Handler]:
        """Register a handler, which returns a response or a value to send as JSON."""

        def register(handler: Handler) -> Handler:
            async def serve(request: Request) -> web.Response:
                if traced:
                    response = await self._answer_traced(handler, request)
                else:
                    response, _ = await self._answer(handler, request)
                if self._draining:
                    response.force_close()
                return response

            self._app.router.add_route(method, path, serve)
            return handler

        return register

    def around(self, middleware: Middleware) -> Middleware:
        """Register something that every request passes through."""
        self._app.middlewares.append(middleware)
        return middleware

    @asynccontextmanager
    async def listening(self) -> AsyncIterator[None]:
        runner = web.AppRunner(self._app, access_log=None, shutdown_timeout=LAST_REQUESTS_SECONDS / 2)
        await runner.setup()
        site = web.TCPSite(runner, os.environ["HOST"], int(os.environ["PORT"]), reuse_port=True, backlog=512)
        await site.start()
        try:
            yield
        finally:
            self._draining = True
            await site.stop()
            await asyncio.sleep(DRAIN_SECONDS)
            await runner.cleanup()

    async def _health(self, _request: Request) -> dict[str, str]:
        return {"status": "ok"}

    async def _answer_traced(self, handler: Handler, request: Request) -> web.Response:
        resource = request.match_info.route.resource
        route = resource.canonical if resource else request.path
        labels: dict[str, str | int] = {"http.request.method": request.method, "http.route": route}
        started = time.perf_counter()
        parent = propagator.extract(request.headers)
        with span(f"{request.method} {route}", SpanKind.SERVER, labels, parent) as current:
            response, error = await self._answer(self._admitted(handler), request)
            current.set_attribute("http.response.status_code", response.status)
            if error and response.status >= 500:
                mark_failed(current, type(error).__name__, describe(error))
                log.error("%s %s failed: %s", request.method, route, describe(error))
        request_duration.record(time.perf_counter() - started, {"http.response.status_code": response.status})
        return response

    def _admitted(self, handler: Handler) -> Handler:
        return handler if usage.active_requests < self._max_in_flight else self._shed

    async def _shed(self, _request: Request) -> None:
        raise UnavailableError("too many requests in flight")

    async def _answer(self, handler: Handler, request: Request) -> tuple[web.Response, Exception | None]:
        usage.active_requests += 1
        try:
            tag_span(request.query)
            result = await handler(request)
            tag_span(result)
        except Exception as error:
            status = error.status if isinstance(error, ServiceError) else 500
            return json_response({"error": describe(error)}, status), error
        finally:
            usage.active_requests -= 1
        return (result if isinstance(result, web.Response) else json_response(result)), None
