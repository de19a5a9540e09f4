"""Which entities a task's files show in trouble. A hiccup, a change in traffic and background errors are none."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from statistics import median

from faultreel.analysis.chain import Pair
from faultreel.tasks.chain.evidence.calls import SampledCalls
from faultreel.tasks.chain.evidence.files import Row, TaskFiles
from faultreel.telemetry.thresholds import ANOMALY_FACTOR, DOWN_SHARE, MIN_ERROR_LOGS, SHOWN_MORE_LOAD, SLOW_FLOOR_MS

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
    def __init__(self, files: TaskFiles, origin: str) -> None:
        split = files.baseline_end
        self.entities, self.uses = files.map.entities, files.map.uses
        self.deployed = {deploy.entity for deploy in files.deploys if deploy.time >= split}
        series: dict[Pair, _Series] = defaultdict(_Series)
        for key, points in files.series.items():
            for time, value in points:
                (series[key].during if time >= split else series[key].before).append(value)
        self.busier = {
            entity
            for (entity, metric), values in series.items()
            if metric.endswith(_TRAFFIC) and values.stays_above(SHOWN_MORE_LOAD * values.usual + 1)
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
        self.calls = SampledCalls(files, usual_ms, down)
        self.troubled = {
            *(entity for (entity, metric), values in series.items() if _worsened(metric, values)),
            *(entity for (entity, metric), values in series.items() if metric == _READY and values.falls_silent),
            *(pattern.entity for pattern in files.patterns if _grew(pattern)),
            *_warned_about(files),
            *(end for pair in self.calls.lastingly_bad | self.calls.late for end in pair),
            *(callee for _, callee in self.calls.bad if series[callee, "request_rate_rps"].falls_silent),
        }


def _worsened(metric: str, values: _Series) -> bool:
    if not (_HARM.search(metric) or _RESOURCE.search(metric)) or "limit" in metric:
        return False
    least = next(amount for name, amount in _LEAST_RISE.items() if re.search(name, metric))
    return values.stays_above(ANOMALY_FACTOR * values.usual + least)


def _grew(pattern: Row) -> bool:
    added = pattern.fields["growth"]
    return pattern.bad and bool(added >= ANOMALY_FACTOR * (pattern.fields["count"] - added) + MIN_ERROR_LOGS)


def _warned_about(files: TaskFiles) -> Iterator[str]:
    for event in files.events:
        if event.bad and event.time >= files.baseline_end and event.fields["reason"] not in _PROBES:
            yield event.entity
            if event.fields["reason"] == "Evicted":
                yield event.fields.get("node", "")
