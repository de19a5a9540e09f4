"""The one way out to partners, who allow the shop a fixed number of connections."""

import asyncio
import os
import time

from aiohttp import web

from shoplib.client import Client
from shoplib.server import Request
from shoplib.service import Service
from shoplib.slots import Slots
from shoplib.telemetry import log

UPLOAD_TIMEOUT = 30.0
SLOW_PARTNER_SECONDS = 0.33

service = Service()
partners = service.use(Client("partner-apis", timeout=1.5))
slots = Slots(int(os.environ.get("MAX_CONNECTIONS", "16")), timeout=1.0)


@service.route("POST", "/partners/{partner}")
async def relay(request: Request) -> web.Response:
    partner = request.match_info["partner"]
    async with slots.hold():
        started = time.perf_counter()
        body = await asyncio.wait_for(request.read(), UPLOAD_TIMEOUT)
        reply = await partners.send("POST", f"/{partner}", body)
    if (seconds := time.perf_counter() - started) > SLOW_PARTNER_SECONDS:
        log.warning("partner %s took %.0f ms", partner, seconds * 1000)
    return web.Response(body=reply.body, content_type="application/json")


if __name__ == "__main__":
    service.run()
