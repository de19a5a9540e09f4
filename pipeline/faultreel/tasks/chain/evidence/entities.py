"""Which entities a task's files show in trouble. A hiccup, a change in traffic and background errors are none."""

import csv
import io
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from statistics import median

from faultreel.analysis.chain import Pair
from faultreel.tasks.chain.evidence.calls import SampledCalls
from faultreel.tasks.layout import Record
from faultreel.telemetry.thresholds import ANOMALY_FACTOR, DOWN_SHARE, MIN_ERROR_LOGS, SLOW_FLOOR_MS

_BUSIER = 1.25
_PROBES = ("Unhealthy", "HealthCheckFailed")  # they fail in any rollout; what follows from it has its own event
_READY = "instances_ready"
_TRAFFIC = ("_rps", "_qps")
_HARM = re.compile(r"error|fail|evict|reject|drop|timeout|restart|pressure|throttl|wait|pending|lag|depth|miss")
_RESOURCE = re.compile(r"latency|duration|cpu|memory|disk|active|queue|pool")
# The first that a metric's name matches says how much it must add, beyond doubling.
_LEAST_RISE = {
    "^error_rate": 1.0,
    "restart|pressure": 0.4,
    r"p9\d.*_ms|_ms_p9\d": 100.0,
    "_ms$": SLOW_FLOOR_MS,
    "_pct$": 20.0,
    "_mb$": 50.0,
    "": 3.0,
}


@dataclass
class _Series:
    before: list[float] = field(default_factory=list)
    during: list[float] = field(default_factory=list)

    @property
    def usual(self) -> float:
        return median(self.before or self.during[:1])

    @property
    def falls_silent(self) -> bool:
        return len(self.during) > 1 and self.usual >= 1 and not any(self.during[len(self.during) // 2 :])

    def stays_above(self, level: float) -> bool:
        """For a third of the steps, and never for just one among three or more, nor only early on."""
        above, steps = [value > level for value in self.during], len(self.during)
        return sum(above) >= max(steps / 3, 2 if steps > 2 else 1) and any(above[steps // 2 :])


class TaskEvidence:
    def __init__(self, files: Mapping[str, bytes], origin: str) -> None:
        service_map, patterns = json.loads(files["service_map.json"]), json.loads(files["patterns.json"])
        split: str = patterns["baseline_window"].partition("..")[2].removesuffix("Z")
        self.entities = {entity["name"] for entity in service_map["services"]}
        self.uses = {(edge["from"], edge["to"]) for edge in service_map["edges"]} | {
            (entity["name"], node)
            for entity in service_map["services"]
            for node in (entity.get("node"), *entity.get("also_on", ()))
        }
        deploys = json.loads(files["context/deploys.json"])["deploys"]
        self.deployed = {each["service"] for each in deploys if each["timestamp"] >= split}
        series = _read_series(files["metrics.csv"], split)
        self.busier = {
            entity
            for (entity, metric), values in series.items()
            if metric.endswith(_TRAFFIC) and values.stays_above(_BUSIER * values.usual + 1)
        }
        usual_ms = {
            entity: values.usual
            for (entity, metric), values in series.items()
            if metric == "mean_latency_ms" and any(values.before)
        }
        down = {
            entity
            for (entity, metric), values in series.items()
            if (entity, metric) == (origin, "error_rate_pct") and values.usual > 100 * DOWN_SHARE
        }
        self.calls = SampledCalls(json.loads(files["traces.json"])["traces"], split, usual_ms, down)
        self.troubled = {
            *(entity for (entity, metric), values in series.items() if _worsened(metric, values)),
            *(entity for (entity, metric), values in series.items() if metric == _READY and values.falls_silent),
            *(pattern["service"] for pattern in patterns["patterns"] if _grew(pattern)),
            *_warned_about(json.loads(files["events.json"])["events"], split),
            *(end for pair in self.calls.lastingly_bad | self.calls.late for end in pair),
            *(callee for _, callee in self.calls.bad if series[callee, "request_rate_rps"].falls_silent),
        }


def _read_series(metrics: bytes, split: str) -> dict[Pair, _Series]:
    series: dict[Pair, _Series] = defaultdict(_Series)
    for row in csv.DictReader(io.StringIO(metrics.decode())):
        values = series[row["service"], row["metric"]]
        (values.during if row["timestamp"] >= split else values.before).append(float(row["value"]))
    return series


def _worsened(metric: str, values: _Series) -> bool:
    if not (_HARM.search(metric) or _RESOURCE.search(metric)) or "limit" in metric:
        return False
    least = next(amount for name, amount in _LEAST_RISE.items() if re.search(name, metric))
    return values.stays_above(ANOMALY_FACTOR * values.usual + least)


def _grew(pattern: Record) -> bool:
    added = int(pattern["delta_vs_baseline"])
    expected = pattern["count"] - added
    return bool(pattern["sentiment"] == "negative" and added >= ANOMALY_FACTOR * expected + MIN_ERROR_LOGS)


def _warned_about(events: Iterable[Record], split: str) -> Iterator[str]:
    for event in events:
        if event["type"] != "Normal" and event["timestamp"] >= split and event.get("reason") not in _PROBES:
            yield event["service"]
            if event.get("reason") == "Evicted":
                yield event.get("node", "")
