"""Scores each order by its size and by how busy its address has been."""

import hashlib

from shoplib.keyvalue import KeyValueStore
from shoplib.orders import Order, OrderConsumer
from shoplib.service import Service
from shoplib.telemetry import log

VELOCITY_WINDOW_SECONDS = 60
REVIEW_SCORE = 0.8

service = Service()
counters = service.use(KeyValueStore("valkey-cache"))
orders = service.use(OrderConsumer("fraud-detection"))


def fingerprint(identifier: str) -> str:
    return hashlib.sha256(identifier.lower().encode()).hexdigest()[:24]


async def recent_orders(order: Order) -> int:
    key = f"velocity:{fingerprint(order['address']['streetAddress'])}"
    return int(await counters.call(("INCR", key), ("EXPIRE", key, VELOCITY_WINDOW_SECONDS, "NX")))


def score(order: Order, velocity: int) -> float:
    return float(min(1.0, order["cents"] / 1_000_000 + velocity / 200))


async def screen(order: Order) -> None:
    risk = score(order, await recent_orders(order))
    if risk >= REVIEW_SCORE:
        log.warning("order %s held for review, risk %.2f", order["orderId"], risk)
    else:
        log.info("order %s cleared, risk %.2f", order["orderId"], risk)


@service.every(0)
async def consume_orders() -> None:
    await orders.process_next(screen)


if __name__ == "__main__":
    service.run()
