"""Holds shoppers' receipts against the partners' books, the ledger and the price list. It is idle until it is asked."""

import re
import time
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import asyncpg
import orjson

from outside.promises import DEADLINE_SECONDS, Entry, Records, judge
from shoplib.client import Client
from shoplib.database import connection_settings
from shoplib.server import Request, read_json
from shoplib.service import Service

PRICE_LIST = "SELECT product_id, percentile_disc(0.5) WITHIN GROUP (ORDER BY cents) FROM price_history GROUP BY 1"
LEDGER = "SELECT order_id AS order, cents, currency, extract(epoch FROM booked_at)::float AS time FROM ledger"
ORDER_NUMBER = re.compile(r"\b[A-Z]+-\d+\b")

service = Service()
partners = service.use(Client("partner-apis", timeout=5.0))


async def read_database() -> tuple[dict[str, int], list[Entry]]:
    connection = await asyncpg.connect(**connection_settings())
    try:
        return dict(await connection.fetch(PRICE_LIST)), [dict(row) for row in await connection.fetch(LEDGER)]
    finally:
        await connection.close()


def by_order(books: list[Entry], ledger: list[Entry]) -> dict[tuple[str, str], list[Entry]]:
    """By who keeps the record, and the order that it is about."""
    found: dict[tuple[str, str], list[Entry]] = defaultdict(list)
    for entry in books:
        asked = orjson.loads(entry["asked"])
        for order in {asked["order"]} if "order" in asked else set(ORDER_NUMBER.findall(asked.get("text", ""))):
            found[entry["partner"], order].append(defaultdict(str, asked, time=entry["time"]))
    for row in ledger:
        found["ledger", row["order"]].append(row)
    return found


def check(receipt: Entry, prices: dict[str, int], entries: dict[tuple[str, str], list[Entry]]) -> Iterator[Entry]:
    order, due = orjson.loads(receipt["answer"]), receipt["answered"] + DEADLINE_SECONDS
    keepers = ("cards", "carrier", "ledger", "mail")
    records = Records(*([each for each in entries[who, order["orderId"]] if each["time"] <= due] for who in keepers))
    for name, (outcome, complaint) in judge(receipt["asked"], order, prices, records):
        subject = f"order {order['orderId']}"
        yield {"receipt": receipt["number"], "name": name, "outcome": outcome, "subject": subject, "detail": complaint}


@service.route("POST", "/audit", traced=False)
async def audit(request: Request) -> list[Any]:
    """A receipt is judged only once its deadline has passed, whether or not all is in order by then."""
    books, (prices, ledger) = await partners.get("/books"), await read_database()
    entries, opened, ripe = by_order(books, ledger), books[0]["time"], time.time() - DEADLINE_SECONDS
    receipts = [each for each in await read_json(request) if opened <= each["sent"] and each["answered"] <= ripe]
    return [outcome for receipt in receipts for outcome in check(receipt, prices, entries)]


if __name__ == "__main__":
    service.run(instrumented=False)
