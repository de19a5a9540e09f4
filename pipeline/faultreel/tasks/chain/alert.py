"""alert.json: the page that woke the engineer."""

import pandas as pd

from faultreel.redaction.scrubber import Scrubber
from faultreel.tasks.layout import document
from faultreel.tasks.window import TaskWindow, stamp
from faultreel.telemetry.alerts import Alert


def alert_file(alert: Alert | None, traffic: pd.DataFrame, window: TaskWindow, scrubber: Scrubber, seed: int) -> bytes:
    """Where no rule fired, as in some imports, the page says so, and names the front door."""
    text = scrubber.text
    return document(
        {
            "alert_id": f"PD-{1000 + seed % 9000}",
            "monitor": text(alert.rule.name) if alert else "ReportedByHand",
            "service": scrubber.name(alert.entity) if alert else _front_door(traffic),
            "metric": text(alert.metric) if alert else "none",
            "threshold": alert.threshold if alert else "none",
            "observed_value": alert.observed_value if alert else "none",
            "fired_at": stamp(alert.fired_ns if alert else window.end, "seconds"),
            "severity": alert.rule.severity if alert else "high",
            "summary": text(alert.summary) if alert else "An incident was reported. No alert rule fired.",
        }
    )


def _front_door(traffic: pd.DataFrame) -> str:
    """The busiest entity of those that nothing calls."""
    called = set(traffic["peer"])
    counts = traffic.groupby("entity")["count"].sum()
    return str(max(counts.index, key=lambda entity: (entity not in called, counts[entity]), default=""))
