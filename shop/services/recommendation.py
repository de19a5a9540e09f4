"""Products to show beside the one that a shopper is looking at."""

from typing import Any

from shoplib.client import Client
from shoplib.flags import Flags
from shoplib.keyvalue import Cache
from shoplib.server import Request
from shoplib.service import Service
from shoplib.telemetry import log

service = Service()
flags = service.use(Flags())
cache = service.use(Cache(ttl=15))
catalog = service.use(Client("product-catalog", timeout=1.0))


def rank(viewed_id: str, products: list[Any]) -> list[str]:
    """Other products, those of the same category first."""
    category = next((product["category"] for product in products if product["id"] == viewed_id), None)
    others = [product for product in products if product["id"] != viewed_id]
    others.sort(key=lambda product: (product["category"] != category, product["cents"]))
    return [product["id"] for product in others]


async def related_to(viewed_id: str) -> list[str]:
    key = f"related:{viewed_id}"
    (ranking,) = await cache.get(key)
    if ranking is None:
        ranking = rank(viewed_id, await catalog.get("/products"))
        await cache.put(key, ranking)
        log.info("ranked %d products for %s", len(ranking), viewed_id)
    return list(ranking)


@service.route("GET", "/recommendations")
async def recommend(request: Request) -> list[str]:
    count = await flags.value("recommendation-count", 4)
    ranking = await related_to(request.query["productIds"].partition(",")[0])
    return ranking[:count]


if __name__ == "__main__":
    service.run()
