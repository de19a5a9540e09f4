"""The evidence check on real recordings: it finds their chains, and refuses decoys."""

import json
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from pathlib import Path

import pytest

from faultreel.analysis.chain import Chain, Edge
from faultreel.analysis.measurement import measure
from faultreel.recording.store import Recording
from faultreel.tasks.layout import Files
from support import otlp
from support.default_task import build_workdir, missing_evidence
from support.stored import RECORDINGS


@dataclass(frozen=True)
class Case:
    chain: Chain
    files: Files
    control: Files
    healthy: set[str]

    @property
    def required(self) -> list[Edge]:
        return [edge for edge in self.chain.edges if edge.required]


@pytest.fixture(scope="module", params=["pool-shrink", "shared-queue-saturation"])
def case(request: pytest.FixtureRequest) -> Case:
    recording = Recording.open(RECORDINGS / request.param)
    measured, files = measure(recording), build_workdir(recording)
    assert measured.chain and recording.control
    unwell = {found.entity for found in measured.degraded}.union(*(edge.pair for edge in measured.chain.edges))
    healthy = {entity["name"] for entity in json.loads(files["service_map.json"])["services"]} - unwell
    return Case(measured.chain, files, build_workdir(replace(recording, incident=recording.control)), healthy)


def shows(files: Files, edge: Edge) -> bool:
    gaps = missing_evidence(files, Chain(origin=edge.cause, edges=[edge]))
    return not any(gap.startswith(str(edge)) for gap in gaps)


def with_series(files: Files, entity: str, metric: str, usual: float, later: list[float]) -> Files:
    start, split = json.loads(files["patterns.json"])["baseline_window"].split("..")
    rows = [f"{start},{entity},{metric},{usual}", *(f"{split},{entity},{metric},{value}" for value in later)]
    return files | {"metrics.csv": "\n".join(["timestamp,service,metric,value", *rows]).encode()}


def test_the_measured_chain_is_shown(case: Case) -> None:
    assert len(case.required) > 3
    assert missing_evidence(case.files, case.chain) == []


def test_a_lookup_edge_needs_a_trace_in_which_the_callers_call_goes_wrong(case: Case) -> None:
    origin, files = case.chain.origin, with_series(case.files, "quote", "mean_latency_ms", 1, [500])
    assert shows(case.files, Edge(cause=origin, effect="frontend-proxy", kind="dns"))
    gaps = missing_evidence(files, Chain(origin=origin, edges=[Edge(cause=origin, effect="quote", kind="dns")]))
    assert f"{origin} -> quote: no trace has a slow or failed call from quote" in gaps


def test_no_edge_is_shown_in_reverse(case: Case) -> None:
    for edge in case.required:
        assert not shows(case.files, edge.model_copy(update={"cause": edge.effect, "effect": edge.cause}))
        assert not shows(case.files, Edge(cause=edge.effect, effect=edge.cause))
        assert not shows(case.files, Edge(cause=edge.effect, effect=edge.cause, kind="load"))


def test_no_healthy_entity_passes_for_the_origin(case: Case) -> None:
    assert len(case.healthy) > 10
    assert [name for name in case.healthy if not missing_evidence(case.files, Chain(origin=name))] == []


def test_no_edge_is_shown_from_a_healthy_entity(case: Case) -> None:
    links = [(link["from"], link["to"]) for link in json.loads(case.files["service_map.json"])["edges"]]
    decoys = [Edge(cause=callee, effect=caller) for caller, callee in links if callee in case.healthy]
    decoys += [Edge(cause=caller, effect=callee, kind="load") for caller, callee in links if caller in case.healthy]

    assert len(decoys) > 20
    assert [str(edge) for edge in decoys if shows(case.files, edge)] == []


def test_the_control_shows_no_part_of_the_chain(case: Case) -> None:
    assert missing_evidence(case.control, case.chain)[0] == f"nothing shows trouble in {case.chain.origin}"
    assert [str(edge) for edge in case.required if shows(case.control, edge)] == []


@pytest.mark.parametrize(
    ("metric", "later", "trouble"),
    [
        ("mean_latency_ms", [30, 400, 400, 400, 400], True),
        ("mean_latency_ms", [30, 30, 30, 400, 30], False),
        ("mean_latency_ms", [400, 400, 30, 30, 30], False),
        ("mean_latency_ms", [50] * 5, False),
        ("request_rate_rps", [0] * 5, False),
        ("request_rate_rps", [400] * 5, False),
    ],
)
def test_only_a_lasting_turn_for_the_worse_is_trouble(
    case: Case, metric: str, later: list[float], trouble: bool
) -> None:
    files = with_series(case.control, "quote", metric, 30, later)
    assert (missing_evidence(files, Chain(origin="quote")) == []) is trouble


@pytest.mark.parametrize(("one_in", "shown"), [(1, True), (5, False)])
def test_an_outage_needs_no_healthy_baseline_but_background_errors_do(tmp_path: Path, one_in: int, shown: bool) -> None:
    spans = []
    for n in range(1, 201):
        request = {"trace": n, "at": n / 5, "status": {"code": 2 if n % one_in == 0 else 0}}
        spans += [otlp.span(2 * n, "web", **request), otlp.span(2 * n + 1, "cart", parent=2 * n, **request)]
    files = build_workdir(otlp.imported(tmp_path, otlp.traces(*spans)))

    chain = Chain(origin="cart", edges=[Edge(cause="cart", effect="web")])
    assert (missing_evidence(files, chain) == []) is shown


@pytest.mark.parametrize(("later_ms", "shown"), [(450, True), (190, False)])
def test_a_long_tail_before_the_onset_hides_only_calls_that_are_no_slower(
    case: Case, later_ms: int, shown: bool
) -> None:
    split = datetime.fromisoformat(json.loads(case.control["patterns.json"])["window"].partition("..")[0])

    def trace(second: int, ms: int) -> dict:
        span = {"span_id": "s1", "parent_id": None, "service": "shipping", "name": "POST", "kind": "client"}
        span |= {"start": (split + timedelta(seconds=second)).isoformat(), "duration_ms": ms, "status": "OK"}
        return {"trace_id": str(second), "spans": [span | {"attributes": {"peer.service": "quote"}}]}

    traces = [trace(second, 40 if second % 3 else later_ms if second >= 0 else 190) for second in range(-12, 12)]
    files = case.control | {"traces.json": json.dumps({"traces": traces}).encode()}
    assert shows(files, Edge(cause="quote", effect="shipping")) is shown


@pytest.mark.parametrize(("later", "troubled"), [([2, 0, 0], True), ([2, 1, 1], False)])
def test_falling_silent_is_trouble_only_where_calls_go_wrong(case: Case, later: list[float], troubled: bool) -> None:
    def span(name: str, service: str, status: str, **attributes: str) -> dict:
        fields = {"name": name, "start": "9999-01-01T00:00:00Z", "duration_ms": 1, "attributes": attributes}
        return {"span_id": name, "parent_id": None, "service": service, "status": status, **fields}

    files = with_series(case.files, "quote", "request_rate_rps", 3, later)
    assert missing_evidence(files | {"traces.json": b'{"traces": []}'}, Chain(origin="quote"))
    refused = {"traces": [{"trace_id": "t", "spans": [span("POST", "shipping", "ERROR", **{"peer.service": "quote"})]}]}
    files |= {"traces.json": json.dumps(refused).encode()}
    assert (not missing_evidence(files, Chain(origin="quote"))) == troubled
