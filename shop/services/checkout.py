"""Turns a cart into a paid, shipped and announced order."""

from collections.abc import Awaitable
from typing import Any
from urllib.parse import quote_plus

from shoplib.client import Client
from shoplib.errors import InvalidRequestError, ServiceError
from shoplib.flags import Flags
from shoplib.orders import Order, OrderProducer
from shoplib.server import Request, read_json
from shoplib.service import Service
from shoplib.telemetry import log

service = Service()
flags = service.use(Flags())
carts = service.use(Client("cart", timeout=1.5))
catalog = service.use(Client("product-catalog", timeout=2.0, retries=1))
currency = service.use(Client("currency", timeout=1.0, retries=1))
shipping = service.use(Client("shipping", timeout=4.0))
sequencer = service.use(Client("sequencer", timeout=2.0))
payment = service.use(Client("payment", timeout=3.0))
email = service.use(Client("email", timeout=1.5))
queue = service.use(OrderProducer(max_wait=2.5))


async def subtotal(items: list[Any]) -> int:
    products = await catalog.get(f"/products?ids={','.join(quote_plus(item['productId']) for item in items)}")
    prices = {product["id"]: product["cents"] for product in products}
    return sum(prices[item["productId"]] * item["quantity"] for item in items)


async def total(items: list[Any], address: Any, currency_code: str) -> int:
    goods = await subtotal(items)
    postage = (await shipping.post("/get-quote", {"items": items, "address": address}))["cents"]
    if goods >= await flags.value("free-shipping-cents", 50_000):
        postage = 0
    return sum(await currency.post("/convert", {"cents": [goods, postage], "to": currency_code}))


async def best_effort(step: str, call: Awaitable[Any]) -> None:
    """The card is already charged, so a failure here must not fail the order."""
    try:
        await call
    except ServiceError as error:
        log.warning("could not %s: %s", step, error)


@service.route("POST", "/orders")
async def place_order(request: Request) -> Order:
    form = await read_json(request)
    user_id, address, currency_code = form["userId"], form["address"], form["userCurrency"]
    items = (await carts.get(f"/cart?userId={quote_plus(user_id)}"))["items"]
    if not items:
        raise InvalidRequestError("the cart is empty")

    cents = await total(items, address, currency_code)
    order_id = (await sequencer.post("/order-numbers", {}))["number"]
    order = {"orderId": order_id, "cents": cents, "currencyCode": currency_code, "items": items, "address": address}
    await payment.post("/charge", order | {"creditCard": form["creditCard"]})
    order |= await shipping.post("/ship-order", order)

    customer = {"userId": user_id, "email": form["email"]}
    await best_effort("empty the cart", carts.post("/cart/empty", customer))
    await best_effort("announce the order", queue.publish(order | customer))
    service.later(best_effort("send the confirmation", email.post("/send_order_confirmation", order | customer)))
    log.info("placed order %s with %d lines", order_id, len(items))
    return order


if __name__ == "__main__":
    service.run()
