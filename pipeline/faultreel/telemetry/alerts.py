"""Alert rules, evaluated second by second on what was recorded."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd

from faultreel.recording.manifest import Window
from faultreel.recording.schemas import SECOND
from faultreel.recording.store import Recording, Run
from faultreel.spec.alerts import AlertRule
from faultreel.telemetry.arrays import Floats, Mask
from faultreel.telemetry.comparison import slow_above
from faultreel.telemetry.levels import levels
from faultreel.telemetry.series import traffic_series

_STALE_SECONDS = 60  # a metric keeps its last value for this long
_DERIVED_WINDOW = 15
_FEWEST_REQUESTS = 10  # in the baseline, for a threshold to be derived from them


@dataclass(frozen=True)
class Alert:
    rule: AlertRule
    fired_ns: int
    observed: float

    @property
    def entity(self) -> str:
        return self.rule.entity

    @property
    def metric(self) -> str:
        return self.rule.signal or self.rule.metric or ""

    @property
    def threshold(self) -> str:
        return threshold_text(self.rule)

    @property
    def observed_value(self) -> str:
        return value_text(self.rule, self.observed)

    @property
    def summary(self) -> str:
        return f"{self.entity} {self.metric} is {self.observed_value} ({self.threshold})"


@dataclass(frozen=True)
class Readings:
    """A rule's value at the end of each whole second of a window. NaN where there was nothing to measure."""

    rule: AlertRule
    first_ns: int
    values: Floats

    @property
    def breached(self) -> Mask:
        return self.values > self.rule.threshold if self.rule.above is not None else self.values < self.rule.threshold

    @property
    def worst(self) -> float:
        pick = np.fmax if self.rule.above is not None else np.fmin
        return float(pick.reduce(self.values, initial=np.nan))

    def alert(self) -> Alert | None:
        """The first moment at which the value has been past the threshold for the rule's `for`."""
        needed = self.rule.breaches_to_fire
        held = np.flatnonzero(pd.Series(self.breached).rolling(needed).sum() == needed)
        return Alert(self.rule, self.first_ns + int(held[0]) * SECOND, self.values[held[0]]) if len(held) else None


def value_text(rule: AlertRule, value: float) -> str:
    if np.isnan(value):
        return "no data"
    if rule.signal == "error_rate":
        return f"{value:.1%}"
    unit = "" if rule.signal is None else " ms" if rule.signal.endswith("_ms") else "/s"
    return f"{value:.0f}{unit}" if abs(value) >= 100 else f"{value:.3g}{unit}"


def threshold_text(rule: AlertRule) -> str:
    side = ">" if rule.above is not None else "<"
    return f"{side} {value_text(rule, rule.threshold)} for {rule.hold:g}s"


def paging_alert(recording: Recording) -> Alert | None:
    """The alert that pages: the first to fire in the incident, preferring one that is silent in the control."""
    alerts = [alert for rule in alert_rules(recording) if (alert := fired(recording.incident, rule, "incident"))]
    control = recording.control
    return min(
        alerts,
        key=lambda alert: (bool(control and fired(control, alert.rule, "incident")), alert.fired_ns),
        default=None,
    )


def alert_rules(recording: Recording) -> list[AlertRule]:
    """The scenario's rules, or else the target's, or else one that fits the data."""
    for source in (recording.manifest.spec, recording.manifest.target):
        if source and (rules := source.get("alerts")):
            return [recording.as_model(AlertRule, rule) for rule in (rules if isinstance(rules, list) else [rules])]
    return _derived_rules(recording.incident)


def fired(run: Run, rule: AlertRule, phase: str) -> Alert | None:
    return readings(run, rule, phase).alert()


def readings(run: Run, rule: AlertRule, phase: str) -> Readings:
    """The rule's values over one phase. Its window may reach back into the phase before, unless that is the warm-up."""
    window = run.info.phases.get(phase) or Window(start_ns=0, end_ns=0)
    first, last = -(-window.start_ns // SECOND), window.end_ns // SECOND
    width = int(rule.window)
    lead = 0 if phase == "baseline" else width - 1
    seconds = pd.RangeIndex(first - lead, max(first, last))
    if rule.signal is None:
        points = levels(run, [rule.metric or ""])
        points = points[points["entity"] == rule.entity]
        level = points.groupby(points["time_ns"] // SECOND)["value"].mean()
        values = level.reindex(seconds, method="ffill", tolerance=_STALE_SECONDS).rolling(width, min_periods=1).mean()
    else:
        values = _served_signal(run, rule.entity, rule.signal, seconds, width)
    return Readings(rule, (first + 1) * SECOND, values.to_numpy(np.float64)[lead:])


def _served_signal(run: Run, entity: str, signal: str, seconds: pd.RangeIndex, width: int) -> "pd.Series[float]":
    """At each of the seconds, over the requests of that one and of those before it, `width` in all."""
    series = traffic_series(run)
    rows = series.served_by(entity)
    place = series.rows["second"].to_numpy()[rows] - seconds.start
    rows, place = rows[place >= 0], place[place >= 0]
    windows = np.add.outer(place, np.arange(width)).ravel()
    inside = windows < len(seconds)
    percentile = signal if signal.startswith("p") else None
    merged = series.merge(np.repeat(rows, width)[inside], windows[inside], len(seconds), percentile)
    count = pd.Series(merged["count"])
    if signal == "request_rate":
        return count / np.minimum(count.index + 1, width)
    return pd.Series(merged["errors"] / count.where(count > 0) if signal == "error_rate" else merged[signal])


@lru_cache(maxsize=4)
def _derived_rules(run: Run) -> list[AlertRule]:
    """The rule that a team would have had: errors or latency at twice the usual, as near the front door as fires."""
    baseline, series = run.info.phases.get("baseline"), traffic_series(run)
    if baseline is None:
        return []
    called, served = set(series.rows["peer"]), series.served
    totals = series.merged(served[served["time_ns"].between(baseline.start_ns, baseline.end_ns - SECOND)], ["entity"])
    totals = totals[totals["count"] >= _FEWEST_REQUESTS]
    # A request's time includes that of its calls, so the busiest entity is the outermost.
    busy_ms = totals["count"] * totals["mean_ms"]
    for entity in sorted(totals.index, key=lambda name: (name in called, -busy_ms[name], name)):
        errors, p95 = totals["errors"][entity] / totals["count"][entity], totals["p95_ms"][entity]
        for name, signal, limit in (
            ("HighErrorRate", "error_rate", round(min(2 * errors + 0.02, (1 + errors) / 2), 3)),
            ("HighLatency", "p95_ms", round(slow_above(p95))),
        ):
            fields = {"name": name, "entity": entity, "signal": signal, "above": limit, "window": _DERIVED_WINDOW}
            rule = AlertRule.model_construct(**fields)
            if fired(run, rule, "incident") and not fired(run, rule, "baseline"):
                return [rule]
    return []
