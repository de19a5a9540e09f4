"""What the shop promises of an order that it has accepted, and whether the records show that it was kept."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

DEADLINE_SECONDS = 5
RATES = {"CAD": 1.36, "EUR": 0.92, "GBP": 0.79, "USD": 1.0}
ROUNDING_CENTS = 2
# The published tariff. It is stated apart from the shop's own code, which a commit may get wrong.
UNITS_PER_PARCEL, PARCEL_CENTS, UNIT_CENTS, ABROAD_FACTOR = 4, 690, 120, 1.8

Entry = dict[str, Any]
Outcome = tuple[str, str]
"""kept, wrong or lost, and the shopper's complaint."""
KEPT = ("kept", "")


@dataclass(frozen=True)
class Records:
    """Those of one order, made by its deadline."""

    charges: list[Entry]
    labels: list[Entry]
    bookings: list[Entry]
    mails: list[Entry]


def judge(asked: Entry, order: Entry, prices: dict[str, int], records: Records) -> Iterator[tuple[str, Outcome]]:
    """`asked` is the shopper's form, and `order` the shop's answer."""
    amount = money(order["cents"], order["currencyCode"])
    yield "priced", priced(asked, order, prices)
    yield "charged", once("charge", amount, [money(each["cents"], each["currency"]) for each in records.charges])
    yield "shipped", once("parcel", postcode(asked["address"]), [postcode(each) for each in records.labels])
    yield "booked", once("invoice", amount, [money(each["cents"], each["currency"]) for each in records.bookings])
    yield "mailed", once("confirmation", f"to {asked['email']}", [f"to {each['to']}" for each in records.mails])


def priced(asked: Entry, order: Entry, prices: dict[str, int]) -> Outcome:
    """The listed prices, and postage of no more than the published tariff."""
    goods = sum(prices[item["productId"]] * item["quantity"] for item in order["items"])
    units = sum(item["quantity"] for item in order["items"])
    abroad = asked["address"]["country"] != "United States"
    tariff = PARCEL_CENTS * math.ceil(units / UNITS_PER_PARCEL) + UNIT_CENTS * units
    postage = tariff * ABROAD_FACTOR if abroad else tariff
    currency = asked["userCurrency"]
    least, most = goods * RATES[currency], (goods + postage) * RATES[currency]
    if order["currencyCode"] == currency and least - ROUNDING_CENTS <= order["cents"] <= most + ROUNDING_CENTS:
        return KEPT
    total = money(order["cents"], order["currencyCode"])
    return "wrong", f"The total was {total}, but the goods are listed at {money(least, currency)}, plus postage."


def once(thing: str, promised: str, found: list[str]) -> Outcome:
    if not found:
        return "lost", f"The order went through, but there was no {thing}."
    if len(found) > 1:
        return "wrong", f"I ordered once, and there were {len(found)} {thing}s."
    return KEPT if found == [promised] else ("wrong", f"The {thing} says {found[0]}, and should say {promised}.")


def money(cents: float, currency: str) -> str:
    return f"{cents / 100:,.2f} {currency}"


def postcode(address: Entry) -> str:
    return "postcode " + str(address["zipCode"]).replace(" ", "").upper()
