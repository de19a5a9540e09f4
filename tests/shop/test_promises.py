"""The auditor's rules."""

from dataclasses import replace

import pytest

from outside.promises import Records, judge

ASKED = {"email": "a@example.com", "userCurrency": "CAD", "address": {"country": "Canada", "zipCode": "V9E 2E7"}}
ORDER = {"cents": 29_000, "currencyCode": "CAD", "items": [{"productId": "p", "quantity": 2}]}
PAID = {"cents": 29_000, "currency": "CAD"}
RECORDS = Records([PAID], [{"zipCode": "v9e2e7"}], [PAID], [{"to": "a@example.com"}])


def broken(order=ORDER, **records):
    outcomes = judge(ASKED, order, {"p": 10_000}, replace(RECORDS, **records))
    return {name: outcome for name, (outcome, _) in outcomes if outcome != "kept"}


@pytest.mark.parametrize(
    ("records", "expected"),
    [
        ({}, {}),
        ({"charges": [PAID, PAID]}, {"charged": "wrong"}),
        ({"charges": [PAID | {"currency": "USD"}]}, {"charged": "wrong"}),
        ({"labels": [{"zipCode": "85719"}]}, {"shipped": "wrong"}),
        ({"bookings": [], "mails": []}, {"booked": "lost", "mailed": "lost"}),
        ({"mails": [{"to": "b@example.com"}]}, {"mailed": "wrong"}),
    ],
)
def test_each_record_must_be_there_once_and_agree_with_the_order(records, expected):
    assert broken(**records) == expected


@pytest.mark.parametrize(("cents", "is_right"), [(27_200, True), (29_476, True), (20_000, False), (29_600, False)])
def test_the_total_is_the_listed_price_and_at_most_the_tariff(cents, is_right):
    assert ("priced" not in broken(ORDER | {"cents": cents})) == is_right
