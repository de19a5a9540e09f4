"""Reads each store's own statistics, and reports them under the store's name."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any, Self

from opentelemetry.metrics import CallbackOptions, Observation
from opentelemetry.sdk.resources import Resource

from shoplib import orders
from shoplib.database import STORE, Database
from shoplib.keyvalue import KeyValueStore
from shoplib.service import Service
from shoplib.telemetry import meter_provider

POSTGRES_STATISTICS = """
    SELECT count(*) AS "postgresql.backends",
           count(*) FILTER (WHERE state = 'active') AS "postgresql.backends.active",
           count(*) FILTER (WHERE wait_event_type = 'Lock') AS "postgresql.backends.blocked",
           current_setting('max_connections')::int AS "postgresql.connection.max",
           (SELECT sum(xact_commit)::bigint FROM pg_stat_database) AS "postgresql.commits",
           (SELECT sum(xact_rollback)::bigint FROM pg_stat_database) AS "postgresql.rollbacks"
    FROM pg_stat_activity
    WHERE backend_type = 'client backend' AND pid <> pg_backend_pid()
"""
VALKEY_STATISTICS = {
    "valkey.clients.connected": "connected_clients",
    "valkey.commands.processed": "total_commands_processed",
    "valkey.keys.evicted": "evicted_keys",
    "valkey.keyspace.hits": "keyspace_hits",
    "valkey.keyspace.misses": "keyspace_misses",
    "valkey.maxmemory": "maxmemory",
    "valkey.memory.used": "used_memory",
}
COUNTERS = (".commits", ".rollbacks", ".processed", ".evicted", ".hits", ".misses")
IN_BYTES = (".maxmemory", ".memory.used")

Statistics = dict[str, Any]


class StoreMetrics:
    def __init__(self, store: str, read: Callable[[], Awaitable[Statistics]]) -> None:
        self._store = store
        self._read = read
        self._latest: Statistics = {}

    async def __aenter__(self) -> Self:
        await self.refresh()
        self._provider = meter_provider(Resource({"service.name": self._store}))
        meter = self._provider.get_meter("store-exporter")
        for name in self._latest:
            callbacks = [partial(self._observe, name)]
            if name.endswith(COUNTERS):
                meter.create_observable_counter(name, callbacks, "1")
            else:
                meter.create_observable_gauge(name, callbacks, "By" if name.endswith(IN_BYTES) else "1")
        return self

    async def __aexit__(self, *_: object) -> None:
        self._provider.shutdown()

    async def refresh(self) -> None:
        try:
            self._latest = await self._read()
        except Exception:
            # A store that does not answer leaves a gap, not stale figures.
            self._latest = {}
            raise

    def _observe(self, name: str, _options: CallbackOptions) -> list[Observation]:
        latest = self._latest
        return [Observation(latest[name])] if latest else []


async def read_postgres() -> Statistics:
    (row,) = await database.query("SELECT pg_stat_activity", POSTGRES_STATISTICS)
    return dict(row)


async def read_valkey(store: KeyValueStore) -> Statistics:
    info = await store.call(("INFO", "clients", "memory", "stats"))
    return {name: info[field] for name, field in VALKEY_STATISTICS.items()}


async def read_queue() -> Statistics:
    depth = await queue.call(("EVAL", f"{orders.DEPTH} return depth", 1, orders.STREAM))
    return await read_valkey(queue) | {"queue.depth": depth, "queue.capacity": orders.CAPACITY}


service = Service()
database = service.use(Database(pool_size=1))
carts, cache, queue = (service.use(KeyValueStore(name)) for name in ("valkey-cart", "valkey-cache", orders.QUEUE))
stores = [
    service.use(StoreMetrics(STORE, read_postgres)),
    service.use(StoreMetrics(carts.name, partial(read_valkey, carts))),
    service.use(StoreMetrics(cache.name, partial(read_valkey, cache))),
    service.use(StoreMetrics(queue.name, read_queue)),
]


@service.every(1)
async def read_stores() -> None:
    await asyncio.gather(*(store.refresh() for store in stores))


if __name__ == "__main__":
    service.run(instrumented=False)
