"""Ads for a category, bought from the ad exchange and cached."""

from typing import Any

from shoplib.client import Client
from shoplib.flags import Flags
from shoplib.keyvalue import Cache
from shoplib.server import Request
from shoplib.service import Service
from shoplib.telemetry import log

HOUSE_AD = {"text": "Clear skies ahead: browse our telescopes.", "redirectUrl": "/"}

service = Service()
flags = service.use(Flags())
cache = service.use(Cache(ttl=20))
gateway = service.use(Client("egress-gateway", timeout=0.8))


async def campaign_for(category: str) -> Any:
    key = f"campaign:{category}"
    (campaign,) = await cache.get(key)
    if campaign is None:
        bid = await gateway.post("/partners/ads", {"category": category})
        campaign = {"text": f"This week's offers on {category}.", "redirectUrl": f"/offers/{bid['reference']}"}
        await cache.put(key, campaign)
        log.info("bought campaign %s for %s", bid["reference"], category)
    return campaign


@service.route("GET", "/ads")
async def get_ads(request: Request) -> list[Any]:
    category = request.query["category"]
    if not category:
        log.warning("no category given, serving the house ad")
        return [HOUSE_AD]
    campaign = await campaign_for(category)
    return [campaign, HOUSE_AD] if await flags.value("house-ads", False) else [campaign]


if __name__ == "__main__":
    service.run()
