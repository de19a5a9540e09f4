"""The storefront: its home page and the API that the page calls."""

from typing import Any
from urllib.parse import quote_plus

import orjson
from aiohttp import web

from shoplib.client import Client
from shoplib.errors import ServiceError
from shoplib.flags import Flags
from shoplib.server import Request, read_json
from shoplib.service import Service
from shoplib.telemetry import log

HOME_PAGE = "<!doctype html><title>Telescope shop</title><h1>Telescopes, binoculars and books</h1>"
BANNER = "<p>Meteor season is here: see what to pack.</p>"

service = Service()
flags = service.use(Flags())
catalog = service.use(Client("product-catalog", timeout=2.0, retries=1))
carts = service.use(Client("cart", timeout=1.5))
checkout = service.use(Client("checkout", timeout=5.0))
currency = service.use(Client("currency", timeout=1.0, retries=1))
shipping = service.use(Client("shipping", timeout=4.0))
recommendation = service.use(Client("recommendation", timeout=0.3, retries=3))
ads = service.use(Client("ad", timeout=1.0))


def parameter(request: Request, name: str) -> str:
    """A query parameter, escaped for passing on."""
    return quote_plus(request.query.get(name, ""))


async def localised(request: Request, products: list[Any]) -> list[Any]:
    code = request.query.get("currencyCode") or "USD"
    if code == "USD":
        return products
    prices = await currency.post("/convert", {"cents": [product["cents"] for product in products], "to": code})
    return [product | {"cents": cents, "currencyCode": code} for product, cents in zip(products, prices, strict=True)]


@service.route("GET", "/")
async def home(_request: Request) -> web.Response:
    banner = BANNER if await flags.value("seasonal-banner", False) else ""
    return web.Response(text=HOME_PAGE + banner, content_type="text/html")


@service.route("GET", "/api/products")
async def list_products(request: Request) -> Any:
    return await localised(request, await catalog.get("/products"))


@service.route("GET", "/api/products/{id}")
async def get_product(request: Request) -> Any:
    products = await catalog.get(f"/products?ids={quote_plus(request.match_info['id'])}")
    return (await localised(request, products))[0]


@service.route("GET", "/api/recommendations")
async def recommend(request: Request) -> Any:
    try:
        product_ids = await recommendation.get(f"/recommendations?productIds={parameter(request, 'productIds')}")
    except ServiceError as error:
        log.warning("rendering without recommendations: %s", error)
        return []
    return await localised(request, await catalog.get(f"/products?ids={','.join(product_ids)}"))


@service.route("GET", "/api/data")
async def get_ads(request: Request) -> Any:
    try:
        return await ads.get(f"/ads?category={parameter(request, 'contextKeys')}")
    except ServiceError as error:
        log.warning("rendering without ads: %s", error)
        return []


@service.route("GET", "/api/currency")
async def list_currencies(_request: Request) -> Any:
    return await currency.get("/currencies")


@service.route("GET", "/api/shipping")
async def estimate_shipping(request: Request) -> Any:
    items, address = (orjson.loads(request.query[name]) for name in ("itemList", "address"))
    return await shipping.post("/get-quote", {"items": items, "address": address})


@service.route("GET", "/api/cart")
async def get_cart(request: Request) -> Any:
    return await carts.get(f"/cart?userId={parameter(request, 'sessionId')}")


@service.route("POST", "/api/cart")
async def add_to_cart(request: Request) -> Any:
    return await carts.post("/cart/items", await read_json(request))


@service.route("DELETE", "/api/cart")
async def empty_cart(request: Request) -> Any:
    return await carts.post("/cart/empty", await read_json(request))


@service.route("POST", "/api/checkout")
async def place_order(request: Request) -> Any:
    order = await checkout.post("/orders", await read_json(request))
    log.info("showing the confirmation page for order %s", order["orderId"])
    return order


if __name__ == "__main__":
    service.run()
