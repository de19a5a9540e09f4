"""Whether a rendered task still shows a chain. This reads the task's files alone, as an agent would."""

import csv
import io
import json
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from statistics import median

from faultreel.analysis.chain import Chain, Edge, Pair
from faultreel.tasks.layout import Record
from faultreel.tasks.scrubbing.host import plain_name

_SEEN_IN_CALLS = ("call", "swallowed", "backpressure")
_SEEN_ALONG_A_LINK = ("load", "lag", "backlog", "placement")
_MOVED = 1.5  # times the usual
_SLOWER_MS = 10
_LATE_MS = 500
_LEAST_MOVE = {"_ms": 5.0, "_pct": 2.0, "_rps": 1.0, "_mb": 1.0}


@dataclass(frozen=True)
class _Calls:
    """The calls from one entity to another in one trace."""

    during: bool
    failed: bool
    longest_ms: float
    total_ms: float
    share: float  # of the trace's longest span


def missing_evidence(files: Mapping[str, bytes], chain: Chain) -> list[str]:
    """What the files fail to show of the origin's first signal and of each required edge."""
    task = _Task(files)
    required = [edge for edge in chain.edges if edge.required]
    named = dict.fromkeys([chain.origin, *(end for edge in required for end in edge.pair)])
    if unlisted := [name for name in named if plain_name(name) not in task.entities]:
        return [f"{name} is not in the service map" for name in unlisted]
    missing = [] if task.shows_trouble(plain_name(chain.origin)) else [f"nothing shows trouble in {chain.origin}"]
    return missing + [f"{edge}: {gap}" for edge in required if (gap := _gap(task, edge))]


def _gap(task: "_Task", edge: Edge) -> str | None:
    cause, effect = map(plain_name, edge.pair)
    if task.shows_bad_call(effect, cause):
        return None
    # An edge that a person added has no measurement to say where its evidence lies.
    if edge.kind in _SEEN_IN_CALLS and edge.evidence:
        return f"no trace has a slow or failed call from {effect} to {cause}"
    if edge.kind in _SEEN_IN_CALLS + _SEEN_ALONG_A_LINK and not {(cause, effect), (effect, cause)} & task.links:
        return "the service map doesn't join them"
    return None if task.shows_trouble(effect) else f"nothing shows trouble in {effect}"


class _Task:
    def __init__(self, files: Mapping[str, bytes]) -> None:
        service_map, patterns = json.loads(files["service_map.json"]), json.loads(files["patterns.json"])
        self._split: str = patterns["baseline_window"].partition("..")[2].removesuffix("Z")
        self.entities = {entity["name"] for entity in service_map["services"]}
        self.links = {(edge["from"], edge["to"]) for edge in service_map["edges"]}
        self.links |= {
            (entity["name"], node)
            for entity in service_map["services"]
            for node in (entity.get("node"), *entity.get("also_on", ()))
        }
        self._series: dict[Pair, tuple[list[float], list[float]]] = defaultdict(lambda: ([], []))
        for row in csv.DictReader(io.StringIO(files["metrics.csv"].decode())):
            self._series[row["service"], row["metric"]][self._is_during(row["timestamp"])].append(float(row["value"]))

        self._troubled = {entity for (entity, metric), values in self._series.items() if _moved(metric, *values)}
        self._troubled |= {
            pattern["service"]
            for pattern in patterns["patterns"]
            if pattern["sentiment"] == "negative" and int(pattern["delta_vs_baseline"]) > 0
        }
        for event in json.loads(files["events.json"])["events"]:
            if event["type"] != "Normal" and self._is_during(event["timestamp"]):
                self._troubled |= {event["service"], event.get("node")}
        self._calls: dict[Pair, list[_Calls]] = defaultdict(list)
        for trace in json.loads(files["traces.json"])["traces"]:
            self._read_trace(trace["spans"])

    def shows_trouble(self, entity: str) -> bool:
        callers = [caller for caller, callee in self._calls if callee == entity]
        return entity in self._troubled or any(self.shows_bad_call(caller, entity) for caller in callers)

    def shows_bad_call(self, caller: str, callee: str) -> bool:
        """A call failed, or took much longer than the task says is usual."""
        calls = self._calls.get((caller, callee), [])
        healthy = [call for call in calls if not call.during and not call.failed]
        usual = [median(call.longest_ms for call in healthy)] if healthy else []
        usual += [median(before)] if any(before := self._series[callee, "mean_latency_ms"][0]) else []
        usual_total = max((call.total_ms for call in healthy), default=float("inf"))

        def is_slow(call: _Calls) -> bool:
            if not usual:
                return call.share >= 0.5
            return (
                call.longest_ms > _MOVED * min(usual) + _SLOWER_MS or call.total_ms > _MOVED * usual_total + _SLOWER_MS
            )

        return any(call.during and (call.failed or is_slow(call)) for call in calls)

    def _read_trace(self, spans: list[Record]) -> None:
        by_pair = defaultdict(list)
        for pair, span in _calls_in(spans):
            by_pair[pair].append(span)
        whole = max(span["duration_ms"] for span in spans) or 1
        for pair, calls in by_pair.items():
            took = [span["duration_ms"] for span in calls]
            failed = any(span["status"] == "ERROR" for span in calls)
            during = self._is_during(calls[-1]["start"])
            self._calls[pair].append(_Calls(during, failed, max(took), sum(took), max(took) / whole))
        for span in spans:
            attributes = span.get("attributes", {})
            late = attributes.get("messaging.wait_ms", 0) > _LATE_MS
            if self._is_during(span["start"]) and (late or span["status"] == "ERROR"):
                self._troubled |= {span["service"], attributes.get("peer.service", "") if late else ""}

    def _is_during(self, timestamp: str) -> bool:
        return timestamp >= self._split


def _calls_in(spans: list[Record]) -> Iterator[tuple[Pair, Record]]:
    """Each (caller, callee), with a span that times the call: the caller's own, or else the callee's."""
    by_id = {span["span_id"]: span for span in spans}
    for span in spans:
        if peer := span.get("attributes", {}).get("peer.service"):
            yield (span["service"], peer), span
        parent = by_id.get(span["parent_id"])
        if parent and parent["service"] != span["service"]:
            timed = parent.get("attributes", {}).get("peer.service") == span["service"]
            if not timed or span["status"] != parent["status"]:
                yield (parent["service"], span["service"]), span
            # Without span kinds, a span whose only child is the callee's stands for the call.
            if not timed and sum(other["parent_id"] == parent["span_id"] for other in spans) == 1:
                yield (parent["service"], span["service"]), parent


def _moved(metric: str, before: list[float], during: list[float]) -> bool:
    if not during:
        return False
    least = next((amount for unit, amount in _LEAST_MOVE.items() if metric.endswith(unit)), 0.1)
    usual = median(before or during[:1])
    return max(during) > _MOVED * usual + least or min(during) < usual / _MOVED - least
