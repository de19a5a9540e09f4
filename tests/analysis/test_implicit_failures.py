"""Ranking failures that add no time, on spans with no kind, peer or status."""

import pytest

from faultreel.analysis.measurement import measure_runs
from support.model_system import Work, model_run


@pytest.fixture
def ranked(tmp_path):
    def rank(trace):
        measurement = measure_runs(model_run(tmp_path, trace, bare=True), None, [])
        return [each.entity for each in measurement.candidates if each.score > 1]

    return rank


def test_a_callee_comes_first_if_several_callers_give_up_after_it(ranked):
    def trace(sick, rng):
        prices = Work("prices", error=sick)
        return [Work(caller, calls=[Work("users"), prices, Work("mail")]) for caller in ("web", "orders")]

    assert ranked(trace)[0] == "prices"


def test_a_caller_comes_first_if_it_alone_gives_up_and_those_above_it_are_excused(ranked):
    def trace(sick, rng):
        orders = Work("orders", calls=[Work("bank"), *[Work("mail")] * (not sick)], error=sick)
        return Work("web", calls=[orders, Work("ads")])

    assert ranked(trace) == ["orders", "bank"]


def test_a_callee_that_stops_sending_spans_comes_first(ranked):
    def trace(sick, rng):
        return Work("web", calls=[Work("api", calls=[Work("users"), Work("leaf", silent=sick, error=sick), Work("b")])])

    assert ranked(trace)[0] == "leaf"


def test_an_ending_that_was_rare_counts_once_it_is_common(ranked):
    def trace(sick, rng):
        return Work("web", calls=[Work("api")] * (rng.random() > (0.7 if sick else 0.05)))

    assert ranked(trace) == ["web"]


def test_requests_that_end_early_as_often_as_before_accuse_nobody(ranked):
    def trace(sick, rng):
        return Work("web", calls=[Work("users", error=rng.random() < 0.1), Work("api", silent=rng.random() < 0.1)])

    assert ranked(trace) == []
