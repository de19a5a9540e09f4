"""The front door: sends images to image-provider and everything else to frontend."""

from aiohttp import web
from opentelemetry import trace

from shoplib.client import Client
from shoplib.server import Request
from shoplib.service import Service
from shoplib.telemetry import log

ROUTE_TIMEOUT = 2.5
LARGE_BODY_BYTES = 400

service = Service()
frontend = service.use(Client("frontend", timeout=ROUTE_TIMEOUT))
images = service.use(Client("image-provider", timeout=ROUTE_TIMEOUT))


async def forward(request: Request, upstream: Client) -> web.Response:
    if client := request.headers.get("X-Forwarded-For"):
        trace.get_current_span().set_attribute("client.address", client)
    body = await request.read()
    if len(body) > LARGE_BODY_BYTES:
        log.warning("buffered a request body of %d bytes for %s", len(body), request.path)
    reply = await upstream.send(request.method, request.path_qs, body or None)
    if request.method != "GET":
        log.info("%s %s 200, %d bytes", request.method, request.path, len(reply.body))
    return web.Response(body=reply.body, headers={"Content-Type": reply.content_type})


@service.route("GET", "/images/products/{picture}")
async def image(request: Request) -> web.Response:
    return await forward(request, images)


@service.route("GET", "/")
@service.route("GET", "/api/products")
@service.route("GET", "/api/products/{id}")
@service.route("GET", "/api/recommendations")
@service.route("GET", "/api/data")
@service.route("GET", "/api/currency")
@service.route("GET", "/api/shipping")
@service.route("*", "/api/cart")
@service.route("POST", "/api/checkout")
async def storefront(request: Request) -> web.Response:
    return await forward(request, frontend)


if __name__ == "__main__":
    service.run()
