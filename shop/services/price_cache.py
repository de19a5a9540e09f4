"""Selling prices: worked out from the price history and the supplier's cost, and kept in the shared cache."""

import asyncio

from shoplib.client import Client
from shoplib.database import Database
from shoplib.errors import ServiceError
from shoplib.keyvalue import Cache
from shoplib.server import Request
from shoplib.service import Service
from shoplib.telemetry import log

MEDIAN_PRICE = """
    SELECT percentile_disc(0.5) WITHIN GROUP (ORDER BY cents) AS cents
    FROM price_history
    WHERE product_id = $1 AND seen_at > now() - interval '60 days'
"""

service = Service()
cache = service.use(Cache(ttl=20))
database = service.use(Database(pool_size=4))
gateway = service.use(Client("egress-gateway", timeout=0.5))


def cache_key(product_id: str) -> str:
    return f"price:{product_id}"


async def supplier_cost(product_id: str) -> int:
    try:
        return int((await gateway.post("/partners/supplier", {"product": product_id}))["cents"])
    except ServiceError as error:
        log.warning("pricing %s from its history alone: %s", product_id, error)
        return 0


async def reprice(product_id: str) -> int:
    (row,) = await database.query("SELECT price_history", MEDIAN_PRICE, product_id)
    cents: int = max(row["cents"], await supplier_cost(product_id))
    await cache.put(cache_key(product_id), cents)
    log.info("priced %s at %d cents", product_id, cents)
    return cents


@service.route("GET", "/prices")
async def get_prices(request: Request) -> dict[str, int]:
    product_ids = request.query["ids"].split(",")
    cached = await cache.get(*map(cache_key, product_ids))
    prices = dict(zip(product_ids, cached, strict=True))
    missing = [product_id for product_id, cents in prices.items() if cents is None]
    return prices | dict(zip(missing, await asyncio.gather(*map(reprice, missing)), strict=True))


if __name__ == "__main__":
    service.run()
