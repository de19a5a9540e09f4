"""Which calls a task's traces show to be slow or failing. The sample favours bad traces, so one proves little."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from statistics import median

from faultreel.analysis.chain import Pair
from faultreel.tasks.layout import Record
from faultreel.telemetry.thresholds import BLAME_SHARE, SLOW_FLOOR_MS

_SLOWER = 1.5  # times the usual
_PLAINLY_MS = 60  # what a call must add where the traces are the only evidence
_LATE_MS = 500
_FEWEST_SECONDS = 3  # one stall hits many traces, and is one event


@dataclass(frozen=True)
class _Call:
    """One operation's calls from one entity to another, within one trace."""

    operation: tuple[str, str]  # the caller's request, and the call
    start: str
    failed: bool
    longest_ms: float
    total_ms: float
    request_ms: float  # the caller's longest span


class SampledCalls:
    """Sets of (caller, callee). `usual_ms` is each callee's latency, for a call of which no healthy one is shown.

    What is `down` failed throughout, as in an import with no healthy baseline: the failures it causes need not grow.
    """

    def __init__(self, traces: Iterable[Record], split: str, usual_ms: Mapping[str, float], down: set[str]) -> None:
        calls: dict[Pair, list[_Call]] = defaultdict(list)
        waits: dict[Pair, list[tuple[str, float]]] = defaultdict(list)
        outages: dict[Pair, list[tuple[str, float]]] = defaultdict(list)
        for trace in traces:
            made_here = list(_calls_of(trace["spans"]))
            in_outage = any(call.failed and callee in down for (_, callee), call in made_here)
            for pair, call in made_here:
                calls[pair].append(call)
                if in_outage and call.failed and call.start >= split:
                    outages[pair].append((call.start, math.inf))
            for span in trace["spans"]:
                if (waited := span.get("attributes", {}).get("messaging.wait_ms")) is not None:
                    waits[span["service"], _peer(span)].append((span["start"], waited))
        delays = {pair: list(_delays(made, split, usual_ms.get(pair[1]))) for pair, made in calls.items()}
        self.bad = {
            pair
            for pair, timings in delays.items()
            if any(ms > SLOW_FLOOR_MS for start, ms in timings if start >= split)
        }
        # Failures that were there before the onset too must not hide that the other calls became slow.
        answered = {pair: [call for call in timings if call[1] < math.inf] for pair, timings in delays.items()}
        views = (*delays.items(), *answered.items(), *outages.items())
        self.lastingly_bad = {pair for pair, timings in views if _lasts(timings, split, _PLAINLY_MS)}
        self.late = {pair for pair, timings in waits.items() if _lasts(timings, split, _LATE_MS)}


def _delays(calls: list[_Call], split: str, callee_ms: float | None) -> Iterator[tuple[str, float]]:
    """Each call's start, and for how long it held up its caller: without end if it failed."""
    healthy = defaultdict(list)
    for call in calls:
        if call.start < split and not call.failed:
            healthy[call.operation].append(call)
    usual = {
        operation: (median(call.longest_ms for call in like), max(call.total_ms for call in like))
        for operation, like in healthy.items()
    }
    for call in calls:
        longest, total = usual.get(call.operation, (callee_ms or call.request_ms / 3, math.inf))
        added = max(call.longest_ms - _SLOWER * longest, call.total_ms - _SLOWER * total)
        yield call.start, math.inf if call.failed else added if added > BLAME_SHARE * call.request_ms else 0


def _lasts(timings: list[tuple[str, float]], split: str, least_ms: float) -> bool:
    """Bad at several moments, in a good part of the examples, and far more often than before."""
    before, during = ([ms > least_ms for start, ms in timings if (start >= split) == phase] for phase in (False, True))
    seconds = {
        int(datetime.fromisoformat(start).timestamp()) for start, ms in timings if ms > least_ms and start >= split
    }
    if len(seconds) < _FEWEST_SECONDS or max(seconds) - min(seconds) <= _FEWEST_SECONDS:
        return False
    return sum(during) / len(during) >= 0.25 + 3 * sum(before) / (len(before) + 1)


def _calls_of(spans: list[Record]) -> Iterator[tuple[Pair, _Call]]:
    longest: dict[str, Record] = {}
    for span in spans:
        longest[span["service"]] = max(longest.get(span["service"], span), span, key=lambda one: one["duration_ms"])
    grouped = defaultdict(list)
    for pair, span in _timing_spans(spans):
        grouped[pair, span["name"]].append(span)
    for (pair, name), made in grouped.items():
        took = [span["duration_ms"] for span in made]
        failed = any(span["status"] == "ERROR" for span in made)
        request = longest[pair[0]]
        operation = request["name"], name
        yield pair, _Call(operation, made[-1]["start"], failed, max(took), sum(took), request["duration_ms"])


def _timing_spans(spans: list[Record]) -> Iterator[tuple[Pair, Record]]:
    """Each (caller, callee), with a span that times the call: the caller's own, or else the callee's."""
    by_id = {span["span_id"]: span for span in spans}
    children = Counter(span["parent_id"] for span in spans)
    for span in spans:
        # A consumer's span names its queue, but times the consumer's own work.
        if _peer(span) and span.get("kind") != "consumer":
            yield (span["service"], _peer(span)), span
        parent = by_id.get(span["parent_id"])
        if parent and parent["service"] != span["service"]:
            timed = _peer(parent) == span["service"]
            if not timed or span["status"] != parent["status"]:
                yield (parent["service"], span["service"]), span
            # Without span kinds, a span whose only child is the callee's stands for the call.
            if not timed and children[parent["span_id"]] == 1:
                yield (parent["service"], span["service"]), parent


def _peer(span: Record) -> str:
    return str(span.get("attributes", {}).get("peer.service", ""))
