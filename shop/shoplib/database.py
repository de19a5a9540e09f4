"""A pool of PostgreSQL connections, with a client span for each statement."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache
from pathlib import Path
from typing import Any, Self

import asyncpg
from opentelemetry.trace import SpanKind

from shoplib.environment import address_of, store_password
from shoplib.errors import DeadlineExceededError, UpstreamError
from shoplib.service import wait_for_store
from shoplib.slots import Slots
from shoplib.tracing import span

STORE = "postgres"
SCHEMA = Path(__file__).with_name("schema.sql")
SCHEMA_LOCK = 1


def connection_settings() -> dict[str, Any]:
    host, port = address_of(STORE)
    credentials = {"user": "shop", "password": store_password(), "database": "postgres"}
    return {"host": host, "port": port, "ssl": False, "timeout": 5, **credentials}


@cache
def span_attributes(summary: str) -> dict[str, str]:
    return {"db.system.name": "postgresql", "db.query.summary": summary, "server.address": STORE}


async def create_schema() -> None:
    connection = await asyncpg.connect(**connection_settings())
    try:
        await connection.execute("SELECT pg_advisory_lock($1)", SCHEMA_LOCK)
        if not await connection.fetchval("SELECT to_regclass('products')"):
            await connection.execute(SCHEMA.read_text(encoding="utf-8"))
    finally:
        await connection.close()


async def keep_session(_connection: asyncpg.Connection) -> None:
    """No statement changes session state, so a returned connection needs no reset."""


class Session:
    def __init__(self, connection: asyncpg.Connection) -> None:
        self.connection = connection

    async def query(self, summary: str, sql: str, *arguments: Any) -> list[Any]:
        with span(summary, SpanKind.CLIENT, span_attributes(summary)):
            try:
                return list(await self.connection.fetch(sql, *arguments))
            except TimeoutError as error:
                raise DeadlineExceededError(f"{summary} timed out") from error
            except (OSError, asyncpg.InterfaceError, asyncpg.PostgresError) as error:
                raise UpstreamError(f"{summary}: {error}") from error


class Database:
    def __init__(self, *, pool_size: int, pool_timeout: float = 1.0, query_timeout: float = 2.0) -> None:
        self._pool_size = pool_size
        self._query_timeout = query_timeout
        self._slots = Slots(pool_size, pool_timeout)

    async def __aenter__(self) -> Self:
        await wait_for_store(STORE, create_schema)
        self._pool = await asyncpg.create_pool(
            min_size=1,
            max_size=self._pool_size,
            command_timeout=self._query_timeout,
            reset=keep_session,
            **connection_settings(),
        )
        return self

    async def __aexit__(self, *_: object) -> None:
        self._pool.terminate()

    @asynccontextmanager
    async def session(self) -> AsyncIterator[Session]:
        async with self._slots.hold(), self._pool.acquire() as connection:
            yield Session(connection)

    async def query(self, summary: str, sql: str, *arguments: Any) -> list[Any]:
        async with self.session() as session:
            return await session.query(summary, sql, *arguments)
