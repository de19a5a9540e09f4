"""Shopping carts, each a hash in Valkey."""

from typing import Any

from shoplib.errors import InvalidRequestError
from shoplib.flags import Flags
from shoplib.keyvalue import KeyValueStore
from shoplib.server import Request, read_json
from shoplib.service import Service
from shoplib.telemetry import log

CART_TTL_SECONDS = 3600

service = Service()
flags = service.use(Flags())
store = service.use(KeyValueStore("valkey-cart", retries=2))


def cart_key(user_id: str) -> str:
    return f"cart:{user_id}"


@service.route("GET", "/cart")
async def get_cart(request: Request) -> dict[str, Any]:
    user_id = request.query["userId"]
    lines = await store.call(("HGETALL", cart_key(user_id)))
    items = [{"productId": product.decode(), "quantity": int(quantity)} for product, quantity in lines.items()]
    return {"userId": user_id, "items": items}


@service.route("POST", "/cart/items")
async def add_item(request: Request) -> dict[str, Any]:
    body = await read_json(request)
    product_id, quantity = body["item"]["productId"], body["item"]["quantity"]
    if quantity < 1:
        raise InvalidRequestError("the quantity must be positive")
    if quantity >= await flags.value("bulk-quantity", 10):
        log.warning("bulk quantity of %d for product %s", quantity, product_id)

    key = cart_key(body["userId"])
    total = await store.call(("HINCRBY", key, product_id, quantity), ("EXPIRE", key, CART_TTL_SECONDS))
    return {"productId": product_id, "quantity": total}


@service.route("POST", "/cart/empty")
async def empty_cart(request: Request) -> dict[str, Any]:
    user_id = (await read_json(request))["userId"]
    await store.call(("DEL", cart_key(user_id)))
    log.info("emptied the cart of user %s", user_id[:8])
    return {"userId": user_id, "items": []}


if __name__ == "__main__":
    service.run()
