"""Shipping costs from quote, and labels from the carrier."""

from typing import Any

from shoplib.client import Client
from shoplib.server import Request, read_json
from shoplib.service import Service
from shoplib.telemetry import log

HOME_COUNTRY = "United States"

service = Service()
quote = service.use(Client("quote", timeout=3.5))
gateway = service.use(Client("egress-gateway", timeout=2.0))


@service.route("POST", "/get-quote")
async def get_quote(request: Request) -> Any:
    body = await read_json(request)
    units = sum(item["quantity"] for item in body["items"])
    return await quote.post("/getquote", {"units": units, "abroad": body["address"]["country"] != HOME_COUNTRY})


@service.route("POST", "/ship-order")
async def ship_order(request: Request) -> dict[str, str]:
    order = await read_json(request)
    address = order["address"]
    if address["country"] != HOME_COUNTRY:
        log.warning("order %s has no customs code, using the default", order["orderId"])

    label = await gateway.post("/partners/carrier", {"order": order["orderId"], "zipCode": address["zipCode"]})
    log.info("order %s ships as %s", order["orderId"], label["reference"])
    return {"shippingTrackingId": label["reference"]}


if __name__ == "__main__":
    service.run()
