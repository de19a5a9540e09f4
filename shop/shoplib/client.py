"""Calls to other services, with a timeout, optional retries and a client span for each attempt."""

import asyncio
import random
from dataclasses import dataclass
from typing import Any, Self

import aiohttp
import orjson
from opentelemetry.trace import SpanKind

from shoplib.environment import address_of
from shoplib.errors import DeadlineExceededError, InvalidRequestError, NotFoundError, ServiceError, UpstreamError
from shoplib.telemetry import log
from shoplib.tracing import span, trace_headers

KEEPALIVE_SECONDS = 1.5
BACKOFF_SECONDS = 0.02
REFUSALS: dict[int, type[ServiceError]] = {400: InvalidRequestError, 404: NotFoundError}


@dataclass(frozen=True)
class Reply:
    body: bytes
    content_type: str


class Client:
    def __init__(self, peer: str, *, timeout: float, retries: int = 0) -> None:
        self._peer = peer
        self._timeout = timeout
        self._retries = retries

    async def __aenter__(self) -> Self:
        host, port = address_of(self._peer)
        self._origin = f"http://{host}:{port}"
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=256, keepalive_timeout=KEEPALIVE_SECONDS, use_dns_cache=False),
            cookie_jar=aiohttp.DummyCookieJar(),
            timeout=aiohttp.ClientTimeout(),
        )
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._session.close()

    async def get(self, target: str) -> Any:
        return orjson.loads((await self.send("GET", target)).body)

    async def post(self, target: str, payload: Any) -> Any:
        return orjson.loads((await self.send("POST", target, orjson.dumps(payload))).body)

    async def send(self, method: str, target: str, body: bytes | None = None) -> Reply:
        for attempt in range(self._retries):
            try:
                return await self._attempt(method, target, body, attempt)
            except UpstreamError as error:
                log.warning("retrying (%d of %d): %s", attempt + 1, self._retries, error)
                await asyncio.sleep(BACKOFF_SECONDS * random.uniform(0.5, 1.5))
        return await self._attempt(method, target, body, self._retries)

    async def _attempt(self, method: str, target: str, body: bytes | None, resends: int) -> Reply:
        attributes: dict[str, str | int] = {
            "http.request.method": method,
            "server.address": self._peer,
            "url.path": target.partition("?")[0],
        }
        if resends:
            attributes["http.request.resend_count"] = resends
        with span(f"{method} {self._peer}", SpanKind.CLIENT, attributes) as current:
            try:
                async with asyncio.timeout(self._timeout):
                    status, reply = await self._exchange(method, target, body)
            except TimeoutError as error:
                raise DeadlineExceededError(f"{self._peer} did not answer within {self._timeout:g}s") from error
            except aiohttp.ClientError as error:
                raise UpstreamError(f"connection to {self._peer} failed ({type(error).__name__})") from error
            current.set_attribute("http.response.status_code", status)
            if status >= 400:
                raise REFUSALS.get(status, UpstreamError)(f"{self._peer} answered {status}")
            return reply

    async def _exchange(self, method: str, target: str, body: bytes | None) -> tuple[int, Reply]:
        try:
            return await self._round_trip(method, target, body)
        except (aiohttp.ClientOSError, aiohttp.ServerDisconnectedError, aiohttp.ClientConnectionResetError):
            # An instance that stops listening resets the connections it had not yet accepted.
            return await self._round_trip(method, target, body)

    async def _round_trip(self, method: str, target: str, body: bytes | None) -> tuple[int, Reply]:
        headers = trace_headers()
        if body:
            headers["Content-Type"] = "application/json"
        async with self._session.request(method, self._origin + target, data=body, headers=headers) as response:
            content_type = response.headers.get("Content-Type", "application/octet-stream")
            return response.status, Reply(await response.read(), content_type)
