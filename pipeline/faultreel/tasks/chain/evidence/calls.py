"""Which calls a task's traces show to be slow or failing. The sample favours bad traces, so one proves little."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from statistics import median

from faultreel.analysis.chain import Pair
from faultreel.recording.schemas import NEVER, OUTLINE, ROOT, SECOND, from_rows
from faultreel.tasks.chain.evidence.files import Row, TaskFiles
from faultreel.telemetry.calls import traffic_of
from faultreel.telemetry.spans import Spans, spans_of
from faultreel.telemetry.thresholds import BLAME_SHARE, SHOWN_DELAY_MS, SHOWN_LAG_MS, SHOWN_SLOW_FACTOR, SLOW_FLOOR_MS

_FEWEST_SECONDS = 3  # one stall hits many traces, and is one event

Timings = list[tuple[float, float]]  # when each began, and for how many milliseconds it held up the one who waited


@dataclass(frozen=True)
class _Call:
    """The calls of one name that a request made to one callee."""

    trace_id: str
    operation: tuple[int, int]  # the names of the request and of the calls
    start: float
    failed: bool
    longest_ms: float
    total_ms: float
    request_ms: float


class SampledCalls:
    """Sets of (caller, callee). `usual_ms` is each callee's latency, for a call of which no healthy one is shown.

    What is `down` failed throughout, as in an import with no healthy baseline: the failures it causes need not grow.
    """

    def __init__(self, files: TaskFiles, usual_ms: Mapping[str, float], down: set[str]) -> None:
        split, calls = files.baseline_end, _calls_by_pair(files)
        in_outage = {call.trace_id for pair in calls if pair[1] in down for call in calls[pair] if call.failed}
        outages = {
            pair: [(c.start, math.inf) for c in made if c.failed and c.trace_id in in_outage and c.start >= split]
            for pair, made in calls.items()
        }
        waits: dict[Pair, Timings] = defaultdict(list)
        for span in files.spans:
            if (waited := _attribute(span, "messaging.wait_ms")) != "":
                waits[span.entity, _attribute(span, "peer.service")].append((span.time, float(waited)))
        delays = {pair: list(_delays(made, split, usual_ms.get(pair[1]), median)) for pair, made in calls.items()}
        self.bad = {
            pair
            for pair, timings in delays.items()
            if any(ms > SLOW_FLOOR_MS for start, ms in timings if start >= split)
        }
        # Failures and a long tail that were there before the onset must not hide calls that are slower than ever.
        unprecedented = {
            pair: list(_delays([call for call in made if not call.failed], split, usual_ms.get(pair[1]), max))
            for pair, made in calls.items()
        }
        views = (*delays.items(), *unprecedented.items(), *outages.items())
        self.lastingly_bad = {pair for pair, timings in views if _lasts(timings, split, SHOWN_DELAY_MS)}
        self.late = {pair for pair, timings in waits.items() if _lasts(timings, split, SHOWN_LAG_MS)}


def _delays(
    calls: list[_Call], split: float, callee_ms: float | None, typical: Callable[[list[float]], float]
) -> Iterator[tuple[float, float]]:
    """Each call's start, and for how long it held up its caller: without end if it failed."""
    healthy = defaultdict(list)
    for call in calls:
        if call.start < split and not call.failed:
            healthy[call.operation].append(call)
    usual = {
        operation: (typical([call.longest_ms for call in like]), max(call.total_ms for call in like))
        for operation, like in healthy.items()
    }
    for call in calls:
        longest, total = usual.get(call.operation, (callee_ms or call.request_ms / 3, math.inf))
        added = max(call.longest_ms - SHOWN_SLOW_FACTOR * longest, call.total_ms - SHOWN_SLOW_FACTOR * total)
        yield call.start, math.inf if call.failed else added if added > BLAME_SHARE * call.request_ms else 0


def _lasts(timings: Timings, split: float, least_ms: float) -> bool:
    """Bad at several moments, in a good part of the examples, and far more often than before."""
    before, during = ([ms > least_ms for start, ms in timings if (start >= split) == phase] for phase in (False, True))
    seconds = {int(start) for start, ms in timings if ms > least_ms and start >= split}
    if len(seconds) < _FEWEST_SECONDS or max(seconds) - min(seconds) <= _FEWEST_SECONDS:
        return False
    return sum(during) / len(during) >= 0.25 + 3 * sum(before) / (len(before) + 1)


def _calls_by_pair(files: TaskFiles) -> dict[Pair, list[_Call]]:
    spans = _spans(files)
    traffic, trace_ids = traffic_of(spans), spans.trace_id.to_pylist()
    calls, requests = traffic.calls, traffic.requests
    alike, by_pair = defaultdict(list), defaultdict(list)
    for row, key in enumerate(zip(calls.request, calls.callee, spans.name[calls.span], strict=True)):
        alike[key].append(row)
    for (request, callee, name), rows in alike.items():
        entry, took = requests.span[request], calls.ms[rows].tolist()
        start, failed = files.spans[calls.span[rows[-1]]].time, any(calls.failed[rows])
        by_pair[spans.entities[requests.entity[request]], spans.entities[callee]].append(
            _Call(
                trace_ids[entry], (spans.name[entry], name), start, failed, max(took), sum(took), requests.ms[request]
            )
        )
    return by_pair


def _spans(files: TaskFiles) -> Spans:
    """As a recording would have them."""
    places = {key: row for row, key in enumerate((trace, id_) for trace in files.traces for id_ in files.traces[trace])}
    rows = [
        {
            "trace_id": str(trace),
            "start_ns": _nanoseconds(span.time),
            "end_ns": _nanoseconds(span.time + span.fields["duration_ms"] / 1000),
            "service": span.entity,
            "name": span.text,
            "kind": str(span.fields.get("kind")),
            "error": span.bad,
            "peer": _attribute(span, "peer.service"),
            "parent_row": places.get((trace, span.fields["parent_id"]), ROOT),
            "link_row": ROOT,
        }
        for trace, spans in files.traces.items()
        for span in spans.values()
    ]
    return spans_of([from_rows(OUTLINE, rows)])


def _nanoseconds(seconds: float) -> int:
    """Within what a table can hold, whatever a stranger's task says."""
    return int(min(seconds * SECOND, NEVER)) if seconds > 0 else 0


def _attribute(span: Row, key: str) -> str:
    return str((span.fields.get("attributes") or {}).get(key, ""))
