"""Selling prices: worked out from the price history, and kept in the shared cache."""

from shoplib.database import Database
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


def cache_key(product_id: str) -> str:
    return f"price:{product_id}"


async def reprice(product_id: str) -> int:
    (row,) = await database.query("SELECT price_history", MEDIAN_PRICE, product_id)
    cents: int = row["cents"]
    await cache.put(cache_key(product_id), cents)
    log.info("priced %s at %d cents", product_id, cents)
    return cents


@service.route("GET", "/prices")
async def get_prices(request: Request) -> dict[str, int]:
    product_ids = request.query["ids"].split(",")
    cached = await cache.get(*map(cache_key, product_ids))
    return {product: cents or await reprice(product) for product, cents in zip(product_ids, cached, strict=True)}


if __name__ == "__main__":
    service.run()
