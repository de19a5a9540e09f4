"""Converts amounts from US cents."""

from shoplib.errors import InvalidRequestError
from shoplib.server import Request, read_json
from shoplib.service import Service
from shoplib.telemetry import log

RATES = {
    "CAD": 1.36,
    "EUR": 0.92,
    "GBP": 0.79,
    "USD": 1.0,
}

service = Service()


@service.route("GET", "/currencies")
async def list_currencies(_request: Request) -> list[str]:
    return list(RATES)


@service.route("POST", "/convert")
async def convert(request: Request) -> list[int]:
    body = await read_json(request)
    if body["to"] not in RATES:
        raise InvalidRequestError("unsupported currency")
    if body["to"] != "USD":
        log.info("converting %d amounts to %s", len(body["cents"]), body["to"])
    return [round(cents * RATES[body["to"]]) for cents in body["cents"]]


if __name__ == "__main__":
    service.run()
