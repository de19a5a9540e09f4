"""Trouble that no single span shows: stalls, events, metrics and error logs that only the incident has."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from faultreel.recording.store import Run
from faultreel.telemetry.arrays import Ints
from faultreel.telemetry.comparison import HEALTHY, INCIDENT, OTHER, period_of, tally
from faultreel.telemetry.levels import levels
from faultreel.telemetry.spans import Spans
from faultreel.telemetry.stalls import Stalls
from faultreel.telemetry.thresholds import ANOMALY_FACTOR, FEWEST_STALLS, MIN_ERROR_LOGS

CRASHES = frozenset({"Exited", "MemoryLimitExceeded", "OOMKilled", "Evicted", "BackOff", "CrashLoopBackOff", "Error"})
READY = "instances.ready"
_WARNINGS = r"Unhealthy|HealthCheckFailed|Restarting|Failed|Pressure$|Insufficient|Eviction|NotReady|OOM"


@dataclass(frozen=True)
class Anomaly:
    entity: str
    source: Literal["event", "metric", "log", "stall"]
    name: str  # an event's reason, or a metric's name
    text: str
    node: str = ""


def find_anomalies(runs: Sequence[Run]) -> list[Anomaly]:
    """Events first, since they say the most."""
    return [*_events(runs), *_metrics(runs), *_error_logs(runs)]


def stall_anomalies(stalls: Stalls, spans: Spans, period: Ints) -> list[Anomaly]:
    entity, when = spans.service[stalls.span], period[stalls.span]
    counts, ms = (tally(entity, when, len(spans.entities), weights) for weights in (None, stalls.ms))
    healthy = counts[:, HEALTHY].max(axis=1)
    found = []
    for code in np.flatnonzero(counts[:, INCIDENT] >= ANOMALY_FACTOR * healthy + FEWEST_STALLS):
        name, times = spans.entities[code], counts[code, INCIDENT]
        each = ms[code, INCIDENT] / times
        text = f"{name} stalled {times:.0f} times, against {healthy[code]:.0f}, for {each:,.0f} ms each"
        found.append(Anomaly(name, "stall", "", text))
    return found


def _by_period(runs: Sequence[Run], frames: list[pd.DataFrame]) -> pd.DataFrame:
    rows = pd.concat(
        frame.assign(period=period_of(runs, index, frame["time_ns"].to_numpy())) for index, frame in enumerate(frames)
    )
    return rows[rows["period"] != OTHER].reset_index(drop=True)


def _compared(values: "pd.Series[float] | pd.Series[int]") -> pd.DataFrame:
    """From values indexed by keys and period: the incident's, and the highest healthy one."""
    wide = values.unstack("period").reindex(columns=range(OTHER))
    return pd.DataFrame({"during": wide[INCIDENT], "healthy": wide[[*HEALTHY]].max(axis=1)})


def _events(runs: Sequence[Run]) -> list[Anomaly]:
    rows = _by_period(runs, [run.frame("events", ["time_ns", "entity", "reason", "node"]) for run in runs])
    rows = rows[rows["reason"].isin(CRASHES) | rows["reason"].str.contains(_WARNINGS)]
    counts = _compared(rows.groupby(["entity", "reason", "period"]).size()).fillna(0)
    nodes = rows[rows["period"] == INCIDENT].groupby(["entity", "reason"])["node"].first()
    risen = counts[counts["during"] > ANOMALY_FACTOR * counts["healthy"]].join(nodes).reset_index()
    return [
        Anomaly(entity, "event", reason, f"{entity} had {during:.0f} {reason} events, against {healthy:.0f}", node)
        for entity, reason, during, healthy, node in risen.itertuples(index=False)
    ]


def _metrics(runs: Sequence[Run]) -> list[Anomaly]:
    """Metrics that spent a quarter of the incident with nothing ready, or at twice their healthy peak."""
    rows = _by_period(runs, [levels(run) for run in runs if run.count("metrics")] or [levels(runs[0])])
    by_metric = rows.groupby(["entity", "name", "period"])["value"]
    values = _compared(by_metric.quantile(0.75)).assign(healthy=_compared(by_metric.quantile(0.95))["healthy"])
    risen = values[(values["during"] > ANOMALY_FACTOR * values["healthy"]) & (values["healthy"] >= 0)]
    risen = risen.iloc[np.argsort(risen["healthy"] / risen["during"], kind="stable")].reset_index()
    low = _compared(rows[rows["name"] == READY].groupby(["entity", "period"])["value"].quantile(0.25))
    gone = low.index[(low["during"] == 0) & (low["healthy"] > 0)]
    return [Anomaly(entity, "metric", READY, f"{entity} had no ready instance") for entity in gone] + [
        Anomaly(entity, "metric", name, f"{name} of {entity} rose from {healthy:.3g} to {during:.3g}")
        for entity, name, during, healthy in risen.itertuples(index=False)
    ]


def _error_logs(runs: Sequence[Run]) -> list[Anomaly]:
    frames = [run.frame("logs", ["time_ns", "service", "severity"], categorical=True) for run in runs]
    rows = _by_period(runs, [frame[frame["severity"] == "ERROR"].astype({"service": "str"}) for frame in frames])
    counts = _compared(rows.groupby(["service", "period"]).size()).fillna(0)
    baseline, incident = (runs[0].info.phases[phase].seconds for phase in ("baseline", "incident"))
    limit = ANOMALY_FACTOR * counts["healthy"] * max(1, incident / max(baseline, 1)) + MIN_ERROR_LOGS
    return [
        Anomaly(entity, "log", "", f"{entity} logged {during:.0f} errors, against {healthy:.0f}")
        for entity, during, healthy in counts[counts["during"] >= limit].reset_index().itertuples(index=False)
    ]
