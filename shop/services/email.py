"""Order confirmations, sent through the mail provider."""

from typing import Any

from shoplib.client import Client
from shoplib.server import Request, read_json
from shoplib.service import Service
from shoplib.telemetry import log

TEMPLATES = {"USD": "Thank you. Order {orderId} is on its way as {shippingTrackingId}."}

service = Service()
gateway = service.use(Client("egress-gateway", timeout=1.2))


def render(order: Any) -> str:
    if order["currencyCode"] not in TEMPLATES:
        log.warning("no template for %s orders, using the default", order["currencyCode"])
    return TEMPLATES.get(order["currencyCode"], TEMPLATES["USD"]).format_map(order)


@service.route("POST", "/send_order_confirmation")
async def send_confirmation(request: Request) -> Any:
    order = await read_json(request)
    receipt = await gateway.post("/partners/mail", {"to": order["email"], "text": render(order)})
    log.info("sent the confirmation of order %s", order["orderId"])
    return receipt


if __name__ == "__main__":
    service.run()
