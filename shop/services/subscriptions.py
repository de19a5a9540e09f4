"""Places subscribers' repeat orders through the storefront, as they fall due."""

import uuid

from shoplib.client import Client
from shoplib.errors import ServiceError
from shoplib.service import Service
from shoplib.telemetry import log
from shoplib.tracing import span

RENEWAL_SECONDS = 1.0
REFILL = {"productId": "L9ECAV7KIM", "quantity": 1}
SUBSCRIBER = {
    "email": "club@example.org",
    "userCurrency": "USD",
    "address": {"streetAddress": "1 Dome Road", "country": "United States", "zipCode": "86001"},
    "creditCard": {
        "creditCardNumber": "4111-1111-1111-1111",
        "creditCardExpirationMonth": 1,
        "creditCardExpirationYear": 2099,
    },
}

service = Service()
storefront = service.use(Client("frontend-proxy", timeout=4.0))


async def renew(user_id: str) -> None:
    try:
        with span("renew subscription"):
            await storefront.post("/api/cart", {"userId": user_id, "item": REFILL})
            order = await storefront.post("/api/checkout", {"userId": user_id, **SUBSCRIBER})
            log.info("renewed subscription %s as order %s", user_id[:8], order["orderId"])
    except ServiceError as error:
        log.error("subscription %s was not renewed: %s", user_id[:8], error)


@service.every(RENEWAL_SECONDS, first_after=2.0)
async def start_due_renewal() -> None:
    service.later(renew(str(uuid.uuid4())))


if __name__ == "__main__":
    service.run()
