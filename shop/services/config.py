"""Feature flags and settings: kept in the database, and served from memory."""

import asyncio
from typing import Any

import orjson

from shoplib.database import Database
from shoplib.errors import NotFoundError
from shoplib.server import Request, read_json
from shoplib.service import Service
from shoplib.telemetry import log

DEFAULTS = {
    "bulk-quantity": 10,
    "free-shipping-cents": 50_000,
    "house-ads": False,
    "recommendation-count": 4,
    "seasonal-banner": False,
}
SAVE_FLAG = "INSERT INTO flags VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET value = $2"

service = Service()
database = service.use(Database(pool_size=1, pool_timeout=5.0))
flags: dict[str, Any] = dict(DEFAULTS)
updating = asyncio.Lock()


@service.every(2)
async def reload_flags() -> None:
    """Pick up what other instances have saved."""
    async with updating, database.session() as session:
        rows = await session.connection.fetch("SELECT name, value FROM flags")
        flags.update({row["name"]: orjson.loads(row["value"]) for row in rows})


@service.every(10, first_after=10)
async def report_flags() -> None:
    log.info("serving %d flags", len(flags))


@service.route("GET", "/flags")
async def list_flags(_request: Request) -> dict[str, Any]:
    return flags


@service.route("GET", "/flags/{name}", traced=False)
async def get_flag(request: Request) -> dict[str, Any]:
    await reload_flags()
    if request.match_info["name"] not in flags:
        raise NotFoundError("no such flag")
    return {"value": flags[request.match_info["name"]]}


@service.route("PUT", "/flags/{name}", traced=False)
async def set_flag(request: Request) -> dict[str, Any]:
    name, value = request.match_info["name"], (await read_json(request))["value"]
    async with updating, database.session() as session:
        await session.connection.execute(SAVE_FLAG, name, orjson.dumps(value).decode())
        flags[name] = value
    return {"value": value}


if __name__ == "__main__":
    service.run()
