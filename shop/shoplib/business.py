"""What a request is about, as attributes of its span and of its log lines."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from opentelemetry import trace

PREFIX = "app."
FIELDS = {
    "orderId": "app.order.id",
    "userId": "app.user.id",
    "productId": "app.product.id",
    "productIds": "app.product.id",
    "ids": "app.product.id",
    "currencyCode": "app.currency",
    "userCurrency": "app.currency",
}


def tag_span(fields: Any) -> None:
    """Takes a query, a body or an answer, and passes over whatever it doesn't know."""
    if isinstance(fields, Mapping) and fields:
        with suppress(LookupError, TypeError):  # telemetry must never fail a request
            trace.get_current_span().set_attributes(attributes_of(fields))


def attributes_of(fields: Mapping[str, Any]) -> dict[str, Any]:
    found = {name: fields[key] for key, name in FIELDS.items() if key in fields}
    if "address" in fields:
        found["app.country"] = fields["address"]["country"]
    if items := fields.get("items"):
        found["app.order.lines"] = len(items)
    if "orderId" in fields and items:
        found["app.order.cents"] = fields["cents"]
        found["app.order.items"] = " ".join(sorted(f"{item['quantity']}x{item['productId']}" for item in items))
    return found


def current_tags() -> dict[str, Any]:
    attributes = getattr(trace.get_current_span(), "attributes", {})
    return {name: value for name, value in attributes.items() if name.startswith(PREFIX)}
