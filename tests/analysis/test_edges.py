"""Each way in which trouble spreads, on synthetic traces whose cause is known."""

import pytest

from faultreel.analysis.measurement import measure_runs
from faultreel.telemetry import spans
from support.model_system import ONSET, SECOND, Work, gauge, model_run


@pytest.fixture
def measured(tmp_path):
    def measure(trace, place="", *, kinds=None, nodes=None, control=True, bare=False, **faulty_tables):
        names = {*(kinds or {}), *(nodes or {})}
        rows = [{"name": n, "kind": (kinds or {}).get(n, "service"), "node": (nodes or {}).get(n)} for n in names]
        incident = model_run(tmp_path / "incident", trace, bare=bare, tables={"entities": rows, **faulty_tables})
        healthy = model_run(tmp_path / "control", trace, faulty=False, bare=bare) if control else None
        return measure_runs(incident, healthy, place.split())

    return measure


def edges(measurement, required=True):
    return {f"{edge} {edge.kind}" for edge in measurement.chain.edges if edge.required == required}


def first(measurement):
    return measurement.candidates[0].entity


def slow_leaf(sick, rng):
    return Work("web", calls=[Work("ads"), Work("api", calls=[Work("leaf", 300 if sick else 3), Work("other")])])


def test_a_slow_callee_is_followed_up_to_the_front_door(measured):
    found = measured(slow_leaf, "leaf")
    assert edges(found) == {"leaf -> api call", "api -> web call"}
    assert [victim.entity for victim in found.chain.victims] == ["api", "web"]
    evidence = found.chain.edges[0].evidence
    assert evidence.share > 0.95 and len(evidence.traces) == 3 and evidence.p_value < 1e-20
    assert first(found) == "leaf"


def test_a_healthy_place_of_injection_yields_no_chain_even_in_an_incident(measured):
    assert measured(slow_leaf, "ads").chain is None


def test_a_sample_of_whole_traces_gives_the_same_chain(measured, monkeypatch):
    monkeypatch.setattr(spans, "MAX_SPANS", 1000)
    found = measured(slow_leaf, "leaf")
    assert edges(found) == {"leaf -> api call", "api -> web call"}
    assert " of 200 " not in found.chain.edges[0].evidence.summary


def test_a_slow_call_in_the_shadow_of_a_parallel_one_is_only_an_optional_edge(measured):
    def trace(sick, rng):
        leaf = Work("leaf", 150 if sick else 3)
        return [Work("hidden", calls=[[Work("bulk", 600), leaf]]), Work("exposed", calls=[[Work("tiny"), leaf]])]

    found = measured(trace, "leaf")
    assert (edges(found), edges(found, required=False)) == ({"leaf -> exposed call"}, {"leaf -> hidden call"})


def test_a_small_delay_that_the_control_lacks_is_optional_all_the_way_up(measured):
    def trace(sick, rng):
        mild = Work("api", calls=[Work("leaf", 14 if sick else 3, name="read"), Work("bulk", 5)])
        return [Work("loud", calls=[Work("leaf", 300 if sick else 3)]), Work("web", calls=[Work("ads"), mild])]

    found = measured(trace, "leaf")
    assert edges(found) == {"leaf -> loud call"}
    assert edges(found, required=False) == {"leaf -> api call", "api -> web call"}
    assert found.thresholds["small_delay_floor_ms"] == 2


def test_a_callee_that_outlives_its_callers_deadline_is_blamed_without_an_error_of_its_own(measured):
    def trace(sick, rng):
        return Work("web", calls=[Work("api", calls=[Work("leaf", 900 if sick else 3)], timeout_ms=200)])

    found = measured(trace, "leaf")
    assert edges(found) == {"leaf -> api call", "api -> web call"}
    assert first(found) == "leaf"


def test_a_swallowed_error_is_an_optional_edge_that_goes_no_further(measured):
    def trace(sick, rng):
        return Work("web", calls=[Work("api", calls=[Work("leaf", error=sick, tolerated=True)])])

    found = measured(trace, "leaf")
    assert (edges(found), edges(found, required=False)) == (set(), {"leaf -> api swallowed"})


def test_retries_and_their_pauses_count_against_the_callee_and_make_no_edge_back(measured):
    def trace(sick, rng):
        attempts = [Work("leaf", error=True, tolerated=True, pause_ms=80 * (n > 0)) for n in range(3 * sick)]
        return Work("web", calls=[Work("api", calls=[*attempts, Work("leaf", pause_ms=80 * sick)])])

    found = measured(trace, "leaf")
    assert edges(found) == {"leaf -> api call", "api -> web call"}
    assert "retried 3.0 times" in found.chain.edges[0].evidence.summary
    assert first(found) == "leaf"


def test_a_dead_callee_sends_no_spans(measured):
    def trace(sick, rng):
        return Work("web", calls=[Work("api", calls=[Work("other"), Work("leaf", silent=sick, error=sick)])])

    found = measured(trace, "leaf")
    assert edges(found) == {"leaf -> api call", "api -> web call"}
    assert first(found) == "leaf"


def test_background_errors_and_a_second_incident_stay_out(tmp_path):
    def trace_of(faulty):
        count = iter(range(10**6))

        def trace(sick, rng):
            second_incident = next(count) >= 200
            api = Work("api", calls=[Work("leaf", error=sick and rng.random() < 0.4)])
            page = Work("web", calls=[Work("ads", error=rng.random() < (0.3 if second_incident else 0.02)), api])
            return [page, Work("worker", calls=[Work("leaf", name="read")], error=second_incident)]

        return model_run(tmp_path / str(faulty), trace, faulty=faulty)

    found = measure_runs(trace_of(True), trace_of(False), ["leaf"])
    assert {str(edge) for edge in found.chain.edges} == {"leaf -> api", "api -> web"}
    assert {each.entity for each in found.degraded} == {"leaf", "api", "web"}


def test_one_stall_of_the_whole_machine_is_no_incident(measured):
    count = iter(range(10**6))

    def trace(sick, rng):
        stalled = sick and 50 <= next(count) < 68
        return Work("web", calls=[Work("api", 400 if stalled else 3)])

    assert measured(trace, "api").chain is None


def test_a_shared_store_is_the_origin_and_the_service_that_harmed_it_is_the_trigger(measured):
    def trace(sick, rng):
        query = Work("db", 200 if sick else 1, silent=True)
        return [Work("web", calls=[Work("a", calls=[query]), Work("b", calls=[query])]), Work("report", calls=[query])]

    found = measured(trace, "report", kinds={"db": "store"})
    assert (found.chain.origin, found.chain.trigger) == ("db", "report")
    assert edges(found) == {"db -> a call", "db -> b call", "a -> web call", "b -> web call"}
    assert edges(found, required=False) == {"report -> db trigger"}
    assert first(found) == "db"


def test_a_store_that_is_slow_for_one_service_alone_is_not_the_origin(measured):
    def trace(sick, rng):
        own = Work("a", calls=[Work("db", 200 if sick else 1, silent=True)])
        return Work("web", calls=[own, Work("b", calls=[Work("db", 1, silent=True)])])

    found = measured(trace, "a", kinds={"db": "store"})
    assert (found.chain.origin, edges(found), first(found)) == ("a", {"a -> web call"}, "a")


def test_added_load_is_an_edge_down_to_the_callee(measured):
    def trace(sick, rng):
        misses = [Work("backend", 90 if sick else 3)] * (4 if sick else 1)
        return Work("web", calls=[Work("cache", calls=misses)])

    assert edges(measured(trace, "cache")) == {"cache -> web call", "cache -> backend load"}


def test_a_slow_consumer_fills_its_queue_and_producers_block(measured):
    def trace(sick, rng):
        consumers = [Work("ledger", 400 if sick else 3, transit_ms=3000 if sick else 1), Work("audit")]
        return Work("web", calls=[Work("orders", calls=[Work("queue", 500 if sick else 1, consumers=consumers)])])

    found = measured(trace, "ledger", kinds={"queue": "queue"})
    assert (found.chain.origin, found.chain.trigger, first(found)) == ("queue", "ledger", "queue")
    assert edges(found) == {"queue -> orders backpressure", "orders -> web call"}


def test_a_consumers_slow_callee_reaches_producers_through_the_queue(measured):
    def trace(sick, rng):
        ledger = Work("ledger", calls=[Work("leaf", 400 if sick else 3)], transit_ms=3000 if sick else 1)
        return Work("orders", calls=[Work("queue", 500 if sick else 1, consumers=[ledger])])

    found = measured(trace, "leaf", kinds={"queue": "queue"})
    assert edges(found) == {"leaf -> ledger call", "ledger -> queue backlog", "queue -> orders backpressure"}


def test_a_slow_queue_makes_its_consumers_late(measured):
    def trace(sick, rng):
        return Work("orders", calls=[Work("queue", 1, consumers=[Work("ledger", transit_ms=3000 if sick else 1)])])

    found = measured(trace, "queue", kinds={"queue": "queue"})
    assert (edges(found), first(found)) == ({"queue -> ledger lag"}, "queue")


def test_a_cache_that_evicts_raises_no_error(measured):
    def trace(sick, rng):
        cache = Work("cache", 1, silent=True)
        refills = [Work("backend", 30)] * (6 if sick else rng.random() < 0.1)
        return [Work("web", calls=[Work("prices", calls=[cache, *refills])]), Work("hoarder", calls=[cache])]

    found = measured(trace, "hoarder", kinds={"cache": "store"}, metrics=gauge("cache", "keys.evicted", 0, 50))
    assert (found.chain.origin, found.chain.trigger) == ("cache", "hoarder")
    assert edges(found) == {"cache -> prices shared", "prices -> web call"}


def test_a_gateway_that_no_span_names_is_found_by_its_connections(measured):
    def trace(sick, rng):
        users = [Work(n, calls=[Work(f"{n}.example", silent=True, error=sick)]) for n in ("pay", "mail")]
        return Work("web", calls=[Work("cart"), rng.choice(users)])

    kinds = {"egress": "gateway", "pay.example": "external", "mail.example": "external"}
    connections = [{"entity": entity, "peer": "egress"} for entity in ("pay", "mail", "leaker")]
    found = measured(trace, "leaker", kinds=kinds, connections=connections)
    assert (found.chain.origin, found.chain.trigger) == ("egress", "leaker")
    assert edges(found) == {"egress -> pay shared", "egress -> mail shared", "pay -> web call", "mail -> web call"}


def test_a_node_under_pressure_evicts_a_neighbour(measured):
    def trace(sick, rng):
        return Work("web", calls=[Work("api", calls=[Work("spared"), Work("leaf", silent=sick, error=sick)])])

    events = [
        {"time_ns": ONSET + SECOND, "entity": "n1", "reason": "EvictionThresholdMet", "node": "n1"},
        {"time_ns": ONSET + SECOND, "entity": "leaf", "reason": "Evicted", "node": "n1"},
    ]
    nodes = {"hog": "n1", "leaf": "n1", "spared": "n1", "api": "n2"}
    found = measured(trace, "hog", kinds={"n1": "node", "n2": "node"}, nodes=nodes, events=events)
    assert (found.chain.origin, found.chain.trigger, first(found)) == ("n1", "hog", "n1")
    assert edges(found) == {"n1 -> leaf placement", "leaf -> api call", "api -> web call"}


def test_a_busy_node_is_not_blamed_for_the_one_tenant_that_made_it_busy(measured):
    nodes = dict.fromkeys(["leaf", "api", "web"], "n1")
    found = measured(slow_leaf, "leaf", kinds={"n1": "node"}, nodes=nodes, metrics=gauge("n1", "cpu.usage", 0.2, 1.5))
    assert (found.chain.origin, first(found)) == ("leaf", "leaf")


def test_slow_lookups_are_the_resolvers_and_not_the_callees(measured):
    def trace(sick, rng):
        def to(entity, *calls):
            return Work(entity, calls=calls, transit_ms=500 if sick else 0.5)

        return Work("web", calls=[to("api", to("mid", to("leaf")))])

    found = measured(trace, "dns", kinds={"dns": "resolver"})
    assert edges(found) >= {"dns -> web dns", "dns -> api dns", "dns -> mid dns"}
    assert "leaf" not in {victim.entity for victim in found.chain.victims}
    assert first(found) == "dns"


@pytest.mark.parametrize(("other_caller", "origin"), [("web", "api"), (None, "leaf")])
def test_a_broken_link_is_the_callees_unless_it_serves_others_well(measured, other_caller, origin):
    def trace(sick, rng):
        api = Work("api", calls=[Work("leaf", transit_ms=300 if sick else 0.5)])
        return Work("web", calls=[api, Work("leaf" if other_caller else "ads")])

    assert measured(trace, "api leaf").chain.origin == origin


@pytest.mark.parametrize("fault", ["own time", "network", "exception"])
@pytest.mark.parametrize("origin", ["web", "api", "a", "rare"])
def test_the_origin_ranks_first_on_bare_spans_with_no_control(measured, origin, fault):
    def trace(sick, rng):
        def to(entity, caller, *callees):
            hit = sick and entity == origin
            calls = [
                to(name, entity, *below) for name, *below in [*callees, ("log-" + entity,)][: 9 * (len(entity) < 5)]
            ]
            delayed = sick and fault == "network" and origin in (entity, caller)
            calls = [] if hit and fault == "exception" else calls
            ms = 200 if hit and fault == "own time" else 3
            return Work(entity, ms, calls, transit_ms=200 if delayed else 0.5, error=hit and fault == "exception")

        return to("web", "", ("api", ("a",), ("b",)), ("ads",), *[("rare",)] * (rng.random() < 0.1))

    assert first(measured(trace, control=False, bare=True)) == origin


@pytest.mark.parametrize(("failing", "found"), [(1.0, {"leaf -> api call", "api -> web call"}), (0.3, None)])
def test_an_outage_that_predates_the_data_is_a_chain_and_steady_background_errors_are_not(measured, failing, found):
    def trace(sick, rng):
        return Work("web", calls=[Work("api", calls=[Work("leaf", silent=True, error=rng.random() < failing)])])

    measurement = measured(trace, control=False)
    assert (measurement.chain and edges(measurement)) == found


@pytest.mark.parametrize("reason", ["Exited", "Started"])
def test_a_short_burst_of_errors_counts_only_with_a_crash(measured, reason):
    count = iter(range(10**6))

    def trace(sick, rng):
        down = sick and 50 <= next(count) < 70
        return Work("web", calls=[Work("api", silent=down, error=down)])

    found = measured(trace, "api", events=[{"time_ns": ONSET + 5 * SECOND, "entity": "api", "reason": reason}])
    assert (found.chain and edges(found)) == ({"api -> web call"} if reason == "Exited" else None)


@pytest.mark.parametrize("store_is_down", [True, False])
def test_a_caller_that_fails_before_any_call_is_a_victim_only_of_a_store_that_is_down(measured, store_is_down):
    def trace(sick, rng):
        return Work("web", calls=[Work("api", error=sick, calls=[] if sick else [Work("db", silent=True)])])

    ready = gauge("db", "instances.ready", 1, 0 if store_is_down else 1)
    found = measured(trace, kinds={"db": "store"}, metrics=ready)
    assert found.chain.origin == ("db" if store_is_down else "api")
    assert edges(found) == {"api -> web call", *["db -> api unreachable"] * store_is_down}
