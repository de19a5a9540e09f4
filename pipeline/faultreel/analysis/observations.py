"""All that analysis knows. It is built from two runs' tables alone, so no scenario and no expected answer reach it."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from faultreel.analysis.anomalies import CRASHES, Anomaly, find_anomalies, stall_anomalies
from faultreel.analysis.blame import Population, assign_blame
from faultreel.analysis.chain import Pair
from faultreel.analysis.findings import Finding, View, find_all
from faultreel.recording.schemas import SECOND
from faultreel.recording.store import Run
from faultreel.telemetry.arrays import Floats, Ints, first_rows, group_codes
from faultreel.telemetry.calls import traffic_of
from faultreel.telemetry.comparison import HEALTHY, INCIDENT, OTHER, period_of, tally
from faultreel.telemetry.spans import NOBODY, read_spans
from faultreel.telemetry.stalls import find_stalls


@dataclass(frozen=True)
class Rate:
    """Calls or messages a second."""

    healthy_low: float
    healthy: float
    during: float

    def __str__(self) -> str:
        return f"from {self.healthy:.3g}/s to {self.during:.3g}/s"


class Observations:
    def __init__(self, incident: Run, control: Run | None) -> None:
        self.runs = [incident, control] if control else [incident]
        self.traffic = traffic_of(read_spans(self.runs))
        spans = self.traffic.spans
        period, stalls = period_of(self.runs, spans.run, spans.start), find_stalls(self.traffic)
        self.held_ms = stalls.held_ms
        self.blame = assign_blame(self.traffic, period, self.held_ms)
        self._entities = incident.frame("entities", ["name", "kind", "address", "node"])
        self.kinds: dict[str, str] = defaultdict(str, zip(self._entities["name"], self._entities["kind"], strict=True))
        anomalies = [*stall_anomalies(stalls, spans, period), *find_anomalies(self.runs)]
        self.anomalies = [anomaly for anomaly in anomalies if self._not_monitors(anomaly.entity)]
        found = self._find({"request": self.blame.requests, "call": self.blame.calls, "message": self.blame.messages})
        self.findings = [each for each in found if each.certain]
        self.borderline = [each for each in found if not each.certain and each.view == "request"]

    @cached_property
    def small_effects(self) -> list[Finding]:
        """Calls that were slower or failed more than in both healthy periods, by however little."""
        return self._find({"call": self.blame.small_delays})

    @cached_property
    def entities(self) -> list[str]:
        spans = self.traffic.spans  # a table's dictionary may hold names that no span has
        traced = (spans.entities[code] for code in np.flatnonzero(np.bincount(np.append(spans.service, spans.peer))))
        return sorted(filter(self._not_monitors, {*traced, *self._entities["name"]}))

    def anomalies_of(self, entity: str) -> list[Anomaly]:
        return [anomaly for anomaly in self.anomalies if anomaly.entity == entity]

    def select(self, view: View, entity: str | None = None, source: str | None = None) -> list[Finding]:
        """Findings, clearest first."""
        return [
            each
            for each in self.findings
            if each.view == view and entity in (None, each.entity) and source in (None, each.source)
        ]

    @cached_property
    def call_rates(self) -> dict[Pair, Rate]:
        """By caller and callee."""
        calls = self.traffic.calls
        return self._rates(calls.caller, calls.callee, self.blame.calls.period)

    @cached_property
    def message_rates(self) -> dict[Pair, Rate]:
        """By consumer and queue."""
        requests = self.traffic.requests
        rows = requests.queue != NOBODY
        return self._rates(requests.entity[rows], requests.queue[rows], self.blame.requests.period[rows])

    @cached_property
    def placements(self) -> set[Pair]:
        """Each entity with each node that it ran on."""
        return {pair for pair in zip(self._entities["name"], self._entities["node"], strict=True) if pair[0] != pair[1]}

    @cached_property
    def connections(self) -> set[Pair]:
        """Each entity with each entity that it held a connection to."""
        rows = self.runs[0].frame("connections", ["entity", "peer"]).drop_duplicates()
        return set(zip(rows["entity"], rows["peer"], strict=True))

    def uses(self, entity: str) -> list[str]:
        """What an entity calls, consumes from, connects to, runs on or looks names up at."""
        lookups = ((entity, name) for name, kind in self.kinds.items() if kind == "resolver")
        pairs = {*self.call_rates, *self.message_rates, *self.placements, *self.connections, *lookups}
        return sorted({used for user, used in pairs if user == entity and self._not_monitors(used)} - {entity})

    def touched(self, finding: Finding, callee: str) -> float:
        """The share of a finding's requests that made a call to `callee`."""
        return self._share_calling(finding.spans, callee)

    def usually_touched(self, finding: Finding, callee: str) -> float:
        """The same share among the healthy requests of those operations."""
        served = self.blame.requests
        alike = np.isin(served.operation, served.operation[np.isin(served.span, finding.spans)])
        return self._share_calling(served.span[alike & np.isin(served.period, HEALTHY)], callee)

    def _share_calling(self, request_spans: Ints, callee: str) -> float:
        requests, calls = self.traffic.requests, self.traffic.calls
        callers = requests.span[calls.request[calls.callee == self.traffic.spans.entities.index(callee)]]
        return float(np.isin(request_spans, callers).sum() / max(len(request_spans), 1))

    def _find(self, views: dict[View, Population]) -> list[Finding]:
        crashed = any(anomaly.name in CRASHES for anomaly in self.anomalies)
        return [
            each
            for each in find_all(self.traffic.spans, views, crashed)
            if self._not_monitors(each.entity, each.source)
        ]

    def _not_monitors(self, *entities: str) -> bool:
        return all(entity and self.kinds[entity] != "monitor" for entity in entities)

    @cached_property
    def _seconds(self) -> Floats:
        """Seconds with traffic in each period: an import's windows may have holes."""
        second, period = self.traffic.spans.start[self.traffic.requests.span] // SECOND, self.blame.requests.period
        return np.array([len(np.unique(second[period == each])) for each in range(OTHER + 1)], np.float64)

    def _rates(self, user: Ints, used: Ints, period: Ints) -> dict[Pair, Rate]:
        pair, names = group_codes(user, used), self.traffic.spans.entities
        first = first_rows(pair)
        rates = tally(pair, period, len(first)) / np.maximum(self._seconds, 1)
        healthy = rates[:, [each for each in HEALTHY if self._seconds[each]] or [INCIDENT]]
        return {
            (names[user[row]], names[used[row]]): Rate(usual.min(), usual.max(), during)
            for row, usual, during in zip(first, healthy, rates[:, INCIDENT], strict=True)
            if self._not_monitors(names[user[row]], names[used[row]])
        }
