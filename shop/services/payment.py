"""Charges cards through the card processor, once for each order."""

from datetime import UTC, datetime
from typing import Any

from shoplib.client import Client
from shoplib.database import Database
from shoplib.errors import InvalidRequestError
from shoplib.server import Request, read_json
from shoplib.service import Service
from shoplib.telemetry import log

REVIEW_ABOVE_CENTS = 500_000
OPEN_PAYMENT = """
    INSERT INTO payments (order_id, cents, currency) VALUES ($1, $2, $3)
    ON CONFLICT (order_id) DO UPDATE SET cents = payments.cents
    RETURNING authorization_code
"""
SETTLE_PAYMENT = "UPDATE payments SET authorization_code = $2 WHERE order_id = $1"

service = Service()
database = service.use(Database(pool_size=10))
gateway = service.use(Client("egress-gateway", timeout=2.0))


def check_card(card: Any) -> None:
    today = datetime.now(UTC)
    if (card["creditCardExpirationYear"], card["creditCardExpirationMonth"]) < (today.year, today.month):
        raise InvalidRequestError("the card has expired")
    if not card["creditCardNumber"].startswith(("4", "5")):
        raise InvalidRequestError("only Visa and Mastercard are accepted")


async def authorize(order_id: str, cents: int, currency: str) -> str:
    # The row stays locked until the processor answers, so a repeated request cannot charge twice.
    async with database.session() as session, session.connection.transaction():
        (row,) = await session.query("INSERT payments", OPEN_PAYMENT, order_id, cents, currency)
        if row["authorization_code"]:
            return str(row["authorization_code"])
        answer = await gateway.post("/partners/cards", {"order": order_id, "cents": cents, "currency": currency})
        await session.query("UPDATE payments", SETTLE_PAYMENT, order_id, answer["reference"])
        return str(answer["reference"])


@service.route("POST", "/charge")
async def charge(request: Request) -> dict[str, str]:
    order = await read_json(request)
    check_card(order["creditCard"])
    if order["cents"] > REVIEW_ABOVE_CENTS:
        log.warning("order %s is above the review threshold", order["orderId"])

    code = await authorize(order["orderId"], order["cents"], order["currencyCode"])
    log.info("charged %d %s cents for order %s", order["cents"], order["currencyCode"], order["orderId"])
    return {"transactionId": code}


if __name__ == "__main__":
    service.run()
