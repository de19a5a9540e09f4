"""Stands in for the outside providers. Like them, it takes its time and sends the shop no telemetry."""

import asyncio
import random
import secrets

from shoplib.errors import NotFoundError
from shoplib.server import Request
from shoplib.service import Service

MEDIAN_SECONDS = {"ads": 0.08, "cards": 0.28, "carrier": 0.04, "mail": 0.025, "supplier": 0.08}

service = Service()


@service.route("POST", "/{partner}", traced=False)
async def answer(request: Request) -> dict[str, str | int]:
    partner = request.match_info["partner"]
    if partner not in MEDIAN_SECONDS:
        raise NotFoundError("no such partner")
    await asyncio.sleep(MEDIAN_SECONDS[partner] * random.lognormvariate(0, 0.12))
    return {"reference": secrets.token_hex(5).upper(), "cents": random.randrange(500, 900)}


if __name__ == "__main__":
    service.run(instrumented=False)
