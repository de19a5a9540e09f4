"""Keeps the sales figures on the finance dashboard current."""

from shoplib.database import Database
from shoplib.service import Service
from shoplib.telemetry import log
from shoplib.tracing import span

REFRESH_SECONDS = 1.0
SALES = """
    SELECT count(*) AS orders, count(*) FILTER (WHERE ledger.order_id IS NULL) AS unbooked
    FROM payments LEFT JOIN ledger USING (order_id)
    WHERE created_at > now() - interval '5 minutes'
"""

service = Service()
database = service.use(Database(pool_size=2, query_timeout=10.0))


async def report_sales() -> None:
    (sales,) = await database.query("SELECT payments ledger", SALES)
    log.info("%d orders in the last five minutes, %d not yet booked", sales["orders"], sales["unbooked"])


@service.every(REFRESH_SECONDS)
async def refresh_dashboard() -> None:
    with span("refresh dashboard"):
        await report_sales()


if __name__ == "__main__":
    service.run()
