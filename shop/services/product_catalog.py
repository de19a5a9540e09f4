"""Products from the database, at the prices that price-cache gives."""

from typing import Any

from shoplib.client import Client
from shoplib.database import Database
from shoplib.errors import NotFoundError
from shoplib.server import Request
from shoplib.service import Service
from shoplib.telemetry import log

LOW_STOCK = 5
SELECT_PRODUCTS = """
    SELECT id, name, picture, category, stock
    FROM products
    WHERE cardinality($1::text[]) = 0 OR id = ANY($1)
"""

service = Service()
database = service.use(Database(pool_size=8))
prices = service.use(Client("price-cache", timeout=1.5))


@service.route("GET", "/products")
async def get_products(request: Request) -> list[dict[str, Any]]:
    """The products with the given ids, or all of them."""
    wanted = {product_id for product_id in request.query.get("ids", "").split(",") if product_id}
    rows = await database.query("SELECT products", SELECT_PRODUCTS, list(wanted))
    if len(rows) < len(wanted):
        raise NotFoundError("no such product")
    if not wanted:
        log.info("listing all %d products", len(rows))
    elif len(rows) == 1 and rows[0]["stock"] < LOW_STOCK:
        log.warning("product %s is low on stock: %d left", rows[0]["id"], rows[0]["stock"])

    cents = await prices.get(f"/prices?ids={','.join(row['id'] for row in rows)}")
    return [{**row, "cents": cents[row["id"]], "currencyCode": "USD"} for row in rows]


if __name__ == "__main__":
    service.run()
