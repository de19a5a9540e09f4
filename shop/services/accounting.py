"""Books each order in the ledger."""

from shoplib.database import Database
from shoplib.orders import Order, OrderConsumer
from shoplib.service import Service
from shoplib.telemetry import log

BOOK_CURRENCY = "USD"
BOOK_ORDER = "INSERT INTO ledger (order_id, cents, currency) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING"

service = Service()
database = service.use(Database(pool_size=2))
orders = service.use(OrderConsumer("accounting"))


async def book(order: Order) -> None:
    if order["currencyCode"] != BOOK_CURRENCY:
        log.warning("order %s is in %s and needs revaluing at month end", order["orderId"], order["currencyCode"])
    await database.query("INSERT ledger", BOOK_ORDER, order["orderId"], order["cents"], order["currencyCode"])
    log.info("booked order %s", order["orderId"])


@service.every(0)
async def consume_orders() -> None:
    await orders.process_next(book)


if __name__ == "__main__":
    service.run()
