"""What can be read off a workdir mechanically: which metrics jumped, who looks unwell, where spans end."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from statistics import fmean, median
from typing import NamedTuple

import networkx as nx

from faultreel.tasks.chain.evidence.files import Row, TaskFiles

ERRORS = re.compile(r"err|fail|5xx|timeout")
LATENCY = re.compile(r"latency|duration|p\d\d|lag")
ONSET_SLACK_S = 5  # the origin is in trouble a little before the pager is


class Jump(NamedTuple):
    entity: str
    metric: str
    time: float
    rise: float
    ratio: float  # how many times larger, or smaller
    deviations: float  # in units of the quiet period's spread

    @property
    def hurts(self) -> bool:
        """Half as much again, and by 2 points of errors or 25 ms."""
        least = 2 if ERRORS.search(self.metric) else 25 if LATENCY.search(self.metric) else math.inf
        return self.ratio >= 1.5 and self.rise >= least


class Call(NamedTuple):
    """A span, and the entity that it waited for: the one it called, or else its own."""

    span: Row
    blamed: str
    depth: int
    own_ms: float
    last_to_fail: bool

    @property
    def operation(self) -> tuple[str, str]:
        return self.blamed, self.span.text


class Symptoms:
    def __init__(self, workdir: TaskFiles) -> None:
        self.workdir = workdir
        self.pager = workdir.map.spell(workdir.pager)
        self.graph: nx.DiGraph[str] = nx.DiGraph()
        self.graph.add_nodes_from([*workdir.map.entities, self.pager])
        self.graph.add_edges_from(workdir.map.uses)
        self.depth: dict[str, int] = dict(nx.single_source_shortest_path_length(self.graph, self.pager))
        jumps = (_jump(*key, points, workdir.baseline_end) for key, points in workdir.series.items())
        self.jumps = [jump for jump in jumps if jump]
        hurting = [jump for jump in self.jumps if jump.hurts]
        self.unwell = {jump.entity for jump in hurting} | {self.pager}
        self.onset = min((jump.time for jump in hurting if jump.entity == self.pager), default=workdir.fired_at)
        traces = [list(_calls(spans, workdir)) for spans in workdir.traces.values()]
        self.calls = [call for calls in traces for call in calls]
        self.late_calls = [call for call in self.calls if call.span.time >= self.onset - ONSET_SLACK_S] or self.calls
        usual = self.usual(lambda call: call.span.fields["duration_ms"])
        pages_on_errors = ERRORS.search(workdir.alert_text.lower())

        def slow(call: Call) -> bool:
            return bool(call.span.fields["duration_ms"] > 2 * usual[call.operation] + 25)

        def shows_the_page(calls: list[Call]) -> bool:
            """Whether the pager's outermost span has the symptom that the alert names."""
            entry = next((call for call in calls if call.span.entity == self.pager), None)
            if not entry or entry.span.time < self.onset - ONSET_SLACK_S:
                return False
            return entry.span.bad if pages_on_errors else slow(entry)

        self.paged_traces = list(filter(shows_the_page, traces))
        self.paged_calls = [call for calls in self.paged_traces for call in calls]
        self.bad_calls = [  # as edges from callee to caller
            (call.blamed, call.span.entity)
            for call in self.late_calls
            if call.blamed != call.span.entity and (call.span.bad or slow(call))
        ]

    def usual(self, measure: Callable[[Call], float]) -> dict[tuple[str, str], float]:
        """Each operation's median before the onset, or 0."""
        before = defaultdict(list)
        for call in self.calls:
            if call.span.time < self.onset - ONSET_SLACK_S:
                before[call.operation].append(measure(call))
        return defaultdict(float, {operation: median(values) for operation, values in before.items()})


def _jump(entity: str, metric: str, points: list[tuple[float, float]], baseline_end: float) -> Jump | None:
    """Where a series first leaves its baseline level, and stays away for a second point."""
    split = sum(time < baseline_end for time, _ in points) or max(1, len(points) // 4)
    quiet = [value for _, value in points[:split]]
    level = median(quiet)
    spread = math.sqrt(fmean((value - level) ** 2 for value in quiet))
    margin = max(4 * spread, 0.3 * abs(level), 1e-9)
    away = [abs(value - level) > margin for _, value in points] + [True]
    start = next((index for index in range(split, len(points)) if away[index] and away[index + 1]), None)
    if start is None:
        return None
    after = fmean(value for _, value in points[start:])
    floor = 0.01 * max(abs(after), abs(level)) + 1e-9
    low, high = sorted((abs(level) + floor, abs(after) + floor))
    rise = after - level
    return Jump(entity, metric, points[start][0], rise, high / low, abs(rise) / (spread + floor))


def _calls(spans: dict[str, Row], workdir: TaskFiles) -> Iterator[Call]:
    children: dict[str, list[Row]] = {span_id: [] for span_id in spans}
    level: list[Row] = []
    for span in spans.values():
        children.get(span.fields["parent_id"], level).append(span)
    depth = 0
    while level:
        for span in level:
            below = children[span.fields["span_id"]]
            own_ms = span.fields["duration_ms"] - sum(child.fields["duration_ms"] for child in below)
            blamed = below[0].entity if len(below) == 1 else _peer(span, workdir)
            yield Call(span, blamed, depth, max(own_ms, 0), span.bad and not any(child.bad for child in below))
        level = [child for span in level for child in children[span.fields["span_id"]]]
        depth += 1


def _peer(span: Row, workdir: TaskFiles) -> str:
    attributes = span.fields.get("attributes") or {}
    keys = ("peer.service", "peer", "server.address", "net.peer.name", "db.name")
    named = (workdir.map.spell(str(attributes[key])) for key in keys if key in attributes)
    return next((name for name in named if name in workdir.map.entities), span.entity)
