"""Hands out order numbers with no gaps, as the tax rules ask."""

from shoplib.database import Database
from shoplib.server import Request
from shoplib.service import Service
from shoplib.telemetry import log

PREFIX = "SO"
CHECKPOINT_EVERY = 10
NEXT_NUMBER = "UPDATE counters SET value = value + 1 WHERE name = 'orders' RETURNING value"

service = Service()
database = service.use(Database(pool_size=4))


async def take_number() -> int:
    (row,) = await database.query("UPDATE counters", NEXT_NUMBER)
    return int(row["value"])


@service.route("POST", "/order-numbers")
async def next_order_number(_request: Request) -> dict[str, str]:
    number = await take_number()
    if number % CHECKPOINT_EVERY == 0:
        log.info("order numbers have reached %d", number)
    return {"number": f"{PREFIX}-{number}"}


if __name__ == "__main__":
    service.run()
