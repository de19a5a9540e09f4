"""A small simulated recording for tests of tasks: billing slows down, and web pages."""

import random
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from opentelemetry.proto.trace.v1.trace_pb2 import Span

from faultreel.analysis.chain import Chain, Edge, Evidence
from faultreel.analysis.label import Label
from faultreel.capture.tables import RunBuilder
from faultreel.recording.manifest import Action, Manifest, Pace, RunInfo, Window
from faultreel.recording.schemas import SECOND
from faultreel.recording.store import Recording, write_manifest
from faultreel.verification.verify import verify

START = 1_800_000_000 * SECOND
ONSET, REVERT, END = (START + seconds * SECOND for seconds in (25, 60, 70))
BASE, INNOCENT, CULPRIT, REVERTED = (digit * 40 for digit in "1234")
SERVICES = ("web", "billing", "price-list", "search")
MEASURED = Evidence(summary="slow calls", symptom="slow")
CHAIN = Chain(origin="billing", edges=[Edge(cause="billing", effect="web", evidence=MEASURED)])
LABEL = Label(chain=CHAIN, culprit=CULPRIT, keywords=["pool"])

Rows = Sequence[Mapping[str, Any]]
_MS = 1_000_000


class _Simulation:
    def __init__(self, attributes: Mapping[str, str], services: Mapping[str, str], faulty: bool = True) -> None:
        self._faulty = faulty
        self.request = ExportTraceServiceRequest()
        self.logs: list[dict[str, Any]] = []
        self._random = random.Random(1)
        self._attributes = attributes
        self._services = services
        self._scopes: dict[tuple[str, str], Any] = {}

    def serve(self, at: int, number: int) -> None:
        callee = SERVICES[1 + number % 3]
        broken = self._faulty and callee == "billing" and ONSET <= at < REVERT
        took = self._random.randint(4, 9) + 900 * broken
        root = self._span("web", f"GET /{callee}", Span.SPAN_KIND_SERVER, None, at, took + 4, self._attributes)
        peer = {"peer.service": self._services.get(callee, callee)}
        call = self._span("web", f"GET {callee}", Span.SPAN_KIND_CLIENT, root, at + _MS, took + 2, peer)
        answer = self._span(callee, "GET /items", Span.SPAN_KIND_SERVER, call, at + 2 * _MS, took, {})
        if callee == "billing":
            store = {"db.system": "postgresql", "server.address": "ledger"}
            self._span(callee, "SELECT", Span.SPAN_KIND_CLIENT, answer, answer.end_time_unix_nano - 2 * _MS, 1, store)
        if callee == "search" and number % 50 == 2:
            answer.status.code, answer.status.message = 2, "index shard is warming up"
        if number % 97 == 5:
            answer.parent_span_id = b"missing!"
        body = f"waited {took}ms for a connection" if broken else f"served order {number} in {took}ms"
        self.logs.append(
            {"time_ns": at + 3 * _MS, "service": self._services.get(callee, callee), "body": body}
            | {"severity": "WARN" if broken else "INFO", "trace_id": root.trace_id.hex()}
        )

    def _span(
        self, service: str, name: str, kind: Any, parent: Span | None, at: int, ms: int, attributes: Mapping[str, str]
    ) -> Span:
        version = CULPRIT if service == "billing" and ONSET <= at < REVERT else BASE
        if (service, version) not in self._scopes:
            batch = self.request.resource_spans.add()
            for key, value in (("service.name", self._services.get(service, service)), ("service.version", version)):
                batch.resource.attributes.add(key=key).value.string_value = value
            self._scopes[service, version] = batch.scope_spans.add()
        span: Span = self._scopes[service, version].spans.add(name=name, kind=kind, span_id=self._random.randbytes(8))
        span.trace_id = parent.trace_id if parent else self._random.randbytes(16)
        span.parent_span_id = parent.span_id if parent else b""
        span.start_time_unix_nano, span.end_time_unix_nano = at, at + ms * _MS
        for key, value in attributes.items():
            span.attributes.add(key=key).value.string_value = value
        return span


def simulate(
    folder: Path,
    rows: Mapping[str, Rows] | None = None,
    attributes: Mapping[str, str] | None = None,
    services: Mapping[str, str] | None = None,
    **manifest: Any,
) -> Recording:
    """`rows` are added to their tables, `attributes` to each root span, and `services` gives some other names."""
    _run(folder / "incident", _Simulation(attributes or {}, services or {}), rows or {})
    bounds = {"baseline": (START, ONSET), "incident": (ONSET, REVERT), "recovery": (REVERT, END)}
    if manifest.get("source") == "imported":
        del bounds["recovery"]
    fault = Action(role="fault", kind="deploy", entity="billing", started_ns=ONSET, finished_ns=ONSET)
    info = RunInfo(
        phases={name: Window(start_ns=start, end_ns=end) for name, (start, end) in bounds.items()},
        actions=[fault.model_copy(update={"reverted_ns": REVERT})],
    )
    defaults = {"scenario": "pool-shrink", "culprit": CULPRIT, "runs": {"incident": info}}
    write_manifest(folder, Manifest(**defaults | manifest))
    return Recording.open(folder)


def simulate_verified(folder: Path, **manifest: Any) -> Recording:
    """With a control and a hypothesis, and put through the gates."""
    described = simulate(folder, **manifest).manifest
    _run(folder / "control", _Simulation({}, {}, faulty=False), {})
    incident = described.runs["incident"]
    incident.pace, incident.actions[0].took_effect = Pace(planned=1, sent=1, late_p99_ms=0), True
    described.runs["control"] = incident.model_copy(update={"actions": []})
    described.injected_at = ["billing"]
    described.spec = {
        "expect": {"origin": "billing", "edges": ["billing -> web"]},
        "alerts": [{"name": "Slow", "entity": "web", "signal": "p95_ms", "above": 500}],
    } | (described.spec or {})
    write_manifest(folder, described)
    recording = Recording.open(folder)
    verdict = verify(recording)
    assert verdict.verified, verdict.describe()
    return recording


def _run(folder: Path, simulation: _Simulation, rows: Mapping[str, Rows]) -> None:
    for number, at in enumerate(range(START, END, SECOND // 15)):
        simulation.serve(at, number)
    with RunBuilder(folder) as builder:
        builder.add_batch("traces", simulation.request.SerializeToString(), "the simulation")
        for tables in ({"logs": simulation.logs, "metrics": _metrics(), **_feeds()}, rows):
            for table, added in tables.items():
                builder.add_rows(table, added)
        builder.finish()


def _metrics() -> Rows:
    shared = [
        {"time_ns": at, "entity": entity, "name": "memory.usage", "unit": "By", "value": 5e7 + (at - START) / 1e4}
        for at in range(START, END, SECOND)
        for entity in SERVICES
    ]
    own = [
        {"time_ns": at, "entity": "billing", "name": "only.here", "value": at % 7} for at in range(START, END, SECOND)
    ]
    return shared + own


def _feeds() -> dict[str, Rows]:
    def commit(sha: str, at: int, service: str, message: str) -> dict[str, Any]:
        path = f"services/{service.replace('-', '_')}.py"
        diff = f"--- a/{path}\n+++ b/{path}\n@@ -1,2 +1,2 @@\n import os\n-SIZE = 10\n+SIZE = 1\n"
        return {"sha": sha, "time_ns": at, "author": "team-a", "service": service, "message": message} | {
            "files": [path],
            "diff": diff,
        }

    return {
        "commits": [
            commit(INNOCENT, START - 900 * SECOND, "price-list", "Tidy PriceList and PRICE_LIST_ADDR"),
            commit(CULPRIT, START - 600 * SECOND, "billing", "Use fewer connections"),
            commit(REVERTED, REVERT + SECOND, "billing", "Revert"),
        ],
        "changes": [
            {"time_ns": ONSET - 9 * SECOND, "kind": "flag", "entity": "web", "key": "banner", "new": "true"},
            {"time_ns": ONSET, "kind": "deploy", "entity": "price-list", "commit": INNOCENT},
            {"time_ns": ONSET, "kind": "deploy", "entity": "billing", "commit": CULPRIT},
            {"time_ns": REVERT + SECOND, "kind": "rollback", "entity": "billing", "commit": BASE},
        ],
        "events": [
            {"time_ns": at, "entity": "billing", "type": "Normal", "reason": "Started", "object": "process/billing"}
            for at in (ONSET, REVERT + SECOND)
        ],
    }
