"""Shoppers. The routes are those of the OpenTelemetry Astronomy Shop, so this file drives either shop."""

import contextlib
import itertools
import json
import random
import uuid
from collections import defaultdict
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

from locust import FastHttpUser, events, task

PICTURES = {
    "0PUK6V6EV0": "SolarSystemColorImager.jpg",
    "1YMWWN1N4O": "EclipsmartTravelRefractorTelescope.jpg",
    "2ZYFJ3GM2N": "RoofBinoculars.jpg",
    "66VCHSJNUP": "StarsenseExplorer.jpg",
    "6E92ZMYYFZ": "SolarFilter.jpg",
    "9SIQT8TOJO": "OpticalTubeAssembly.jpg",
    "HQTGWGPNH4": "TheCometBook.jpg",
    "L9ECAV7KIM": "LensCleaningKit.jpg",
    "LS4PSXUNUM": "RedFlashlight.jpg",
    "OLJCESPC7Z": "NationalParkFoundationExplorascope.jpg",
}
PRODUCTS = list(PICTURES)
CATEGORIES = ["accessories", "assembly", "binoculars", "books", "telescopes", "travel", ""]
QUANTITIES = [1, 1, 1, 2, 2, 3, 4, 5, 10]
TOWNS = [
    ("Tucson", "AZ", "United States", "85719"),
    ("Hilo", "HI", "United States", "96720"),
    ("Socorro", "NM", "United States", "87801"),
    ("Pasadena", "CA", "United States", "91101"),
    ("Fort Davis", "TX", "United States", "79734"),
    ("Victoria", "BC", "Canada", "V9E 2E7"),
]
TEST_CARD = {
    "creditCardNumber": "4432-8015-6152-0454",
    "creditCardCvv": 672,
    "creditCardExpirationMonth": 1,
    "creditCardExpirationYear": 2039,
}
COHORTS = {"productId": "product", "productIds": "product", "currencyCode": "currency", "contextKeys": "category"}
RETURNING_SHARE = 0.3
REGULARS = [str(uuid.UUID(int=random.Random(number).getrandbits(128), version=4)) for number in range(80)]

turns = itertools.cycle(REGULARS)  # so that no regular makes two visits at once
carts: dict[str, set[str]] = defaultdict(set)


@events.request.add_listener  # type: ignore[untyped-decorator]
def describe(name: str, response: Any, context: dict[str, Any], exception: object, **_: object) -> None:
    """Say whose request it was, so that harm can be told by cohort, and keep each order's receipt for the auditor."""
    with contextlib.suppress(AttributeError, LookupError, TypeError, ValueError):  # a scenario's own task may differ
        url, body = urlsplit(response.request.url), json.loads(response.request.body or "{}")
        asked = dict(parse_qsl(url.query)) | body.get("item", {})
        asked |= {"productId": url.path.rpartition("/")[2]} if name.endswith("{id}") else {}
        cohort = {key: asked[field] for field, key in COHORTS.items() if field in asked}
        if "item" in body and not exception:
            carts[body["userId"]].add(asked["productId"])
        if name == "/api/checkout":
            user, address = body["userId"], body["address"]
            cohort = {"shopper": "returning" if user in REGULARS else "new", "lines": len(carts[user])}
            cohort |= {"country": address["country"], "town": address["city"]}
            context["receipt"] = body
            carts[user] = carts[user] if exception else set()
        context["cohort"] = cohort | context.get("cohort", {})


def any_user() -> str:
    if random.random() < RETURNING_SHARE:
        return next(turns)
    return str(uuid.UUID(int=random.getrandbits(128), version=4))


def any_item() -> dict[str, Any]:
    return {"productId": random.choice(PRODUCTS), "quantity": random.choice(QUANTITIES)}


def any_address() -> dict[str, str]:
    town = dict(zip(("city", "state", "country", "zipCode"), random.choice(TOWNS), strict=True))
    return {"streetAddress": f"{random.randint(1, 400)} Observatory Road", **town}


class Shopper(FastHttpUser):
    """Each task draws its random values before its first request, so a seed gives the same visits."""

    concurrency = 500
    network_timeout = 20.0

    def visit(self, path: str, name: str | None = None, **query: str) -> None:
        self.client.get(f"{path}?{urlencode(query)}" if query else path, name=name or path)

    def add(self, user_id: str, item: dict[str, Any]) -> bool:
        return bool(self.client.post("/api/cart", json={"userId": user_id, "item": item}).status_code == 200)

    @task(2)
    def home(self) -> None:
        self.visit("/")

    @task(10)
    def browse_product(self) -> None:
        currency = "CAD" if random.random() < 0.1 else "USD"
        self.visit(f"/api/products/{random.choice(PRODUCTS)}", "/api/products/{id}", currencyCode=currency)

    @task(7)
    def view_image(self) -> None:
        self.visit(f"/images/products/{PICTURES[random.choice(PRODUCTS)]}", "/images/products/{picture}")

    @task(3)
    def get_recommendations(self) -> None:
        self.visit("/api/recommendations", productIds=random.choice(PRODUCTS))

    @task(3)
    def get_ads(self) -> None:
        self.visit("/api/data", contextKeys=random.choice(CATEGORIES))

    @task(3)
    def view_cart(self) -> None:
        self.visit("/api/cart", sessionId=any_user())

    @task(2)
    def add_to_cart(self) -> None:
        user_id, item = any_user(), any_item()
        self.visit(f"/api/products/{item['productId']}", "/api/products/{id}")
        self.add(user_id, item)

    @task(1)
    def estimate_shipping(self) -> None:
        items, address = json.dumps([any_item()]), json.dumps(any_address())
        self.visit("/api/shipping", itemList=items, address=address, currencyCode="USD")

    @task(3)
    def checkout(self) -> None:
        user_id, address = any_user(), any_address()
        items = [any_item() for _ in range(random.choice([1, 1, 1, 2, 3]))]
        order = {
            "userId": user_id,
            "email": f"{user_id[:8]}@example.com",
            "userCurrency": "CAD" if address["country"] == "Canada" else "USD",
            "address": address,
            "creditCard": TEST_CARD,
        }
        if all(self.add(user_id, item) for item in items):
            self.client.post("/api/checkout", json=order)
