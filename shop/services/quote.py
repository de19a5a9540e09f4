"""Prices a shipment from the carrier's tariff."""

import math

from shoplib.server import Request, read_json
from shoplib.service import Service
from shoplib.telemetry import log

UNITS_PER_PARCEL = 4
PARCEL_CENTS = 690
UNIT_CENTS = 120
ABROAD_FACTOR = 1.8

service = Service()


def parcels_for(units: int) -> int:
    return math.ceil(units / UNITS_PER_PARCEL)


def list_price(units: int, abroad: bool) -> int:
    cents = parcels_for(units) * PARCEL_CENTS + units * UNIT_CENTS
    return round(cents * ABROAD_FACTOR) if abroad else cents


@service.route("POST", "/getquote")
async def get_quote(request: Request) -> dict[str, int]:
    shipment = await read_json(request)
    cents = list_price(shipment["units"], shipment["abroad"])
    log.info("quoted %d cents for %d units", cents, shipment["units"])
    return {"cents": cents}


if __name__ == "__main__":
    service.run()
