"""Edges from a resolver or a node, on synthetic traces whose cause is known."""

import pytest

from faultreel.analysis.measurement import measure_runs
from support.model_system import ONSET, SECOND, Work, gauge, model_run

KINDS = {"dns": "resolver", "n1": "node"}


@pytest.fixture
def chain_of(tmp_path):
    def measure(trace, place, on_node=(), **faulty_tables):
        rows = [{"name": name, "kind": kind} for name, kind in KINDS.items()]
        rows += [{"name": name, "kind": "service", "node": "n1"} for name in on_node]
        incident = model_run(tmp_path / "incident", trace, tables={"entities": rows, **faulty_tables})
        return measure_runs(incident, model_run(tmp_path / "control", trace, faulty=False), [place]).chain

    return measure


def required(chain):
    return {f"{edge} {edge.kind}" for edge in chain.edges if edge.required}


def evictions(*tenants):
    reasons = {"n1": "EvictionThresholdMet"} | dict.fromkeys(tenants, "Evicted")
    return [{"time_ns": ONSET + SECOND, "entity": name, "reason": why, "node": "n1"} for name, why in reasons.items()]


def test_a_flooded_resolver_is_the_origin_and_small_waits_before_many_callees_add_up(chain_of):
    def trace(sick, rng):
        wait = 100 if sick else 0.5
        api = Work("api", calls=[Work(f"leaf{number}", transit_ms=wait) for number in range(6)], transit_ms=4 * wait)
        return Work("web", calls=[api])

    chain = chain_of(trace, "flooder", metrics=gauge("dns", "cpu.throttled", 0.05, 1))
    assert (chain.origin, chain.trigger) == ("dns", "flooder")
    assert required(chain) == {"dns -> web dns", "dns -> api dns"}


def test_a_resolver_is_not_blamed_for_the_lookups_of_callers_that_reconnect(chain_of):
    def trace(sick, rng):
        return Work("web", calls=[Work("leaf", silent=sick, error=sick)])

    chain = chain_of(trace, "leaf", metrics=gauge("dns", "dns.queries", 5, 50))
    assert (chain.origin, required(chain)) == ("leaf", {"leaf -> web call"})


def test_evicted_tenants_are_the_nodes_victims_even_where_callers_hide_it(chain_of):
    def trace(sick, rng):
        return [
            Work(f"user-{name}", calls=[Work(name, silent=sick, error=sick, tolerated=name != "a")]) for name in "abc"
        ]

    chain = chain_of(trace, "hog", on_node=["hog", *"abc"], events=evictions(*"abc"))
    assert (chain.origin, chain.trigger) == ("n1", "hog")
    assert required(chain) == {*(f"n1 -> {name} placement" for name in "abc"), "a -> user-a call"}
