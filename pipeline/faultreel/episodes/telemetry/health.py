"""Health from 5 to 100, the baseline: of the system by its paging rules, and of an entity by its requests."""

import math
from collections.abc import Iterable

from faultreel.episodes.telemetry.tables import Traffic
from faultreel.spec.alerts import AlertRule
from faultreel.telemetry.comparison import slow_above

FLOOR = 5.0
_TOLERATED = 0.5  # of the way from a rule's usual value to its threshold
_ERROR_SLACK = 0.02


def system_health(readings: Iterable[tuple[AlertRule, float, float]]) -> float:
    """From each rule's usual and present value. It is 80 at a threshold, and 50 at 2.5 times as far from the usual."""
    worst = 0.0
    for rule, usual, value in readings:
        side = 1 if rule.above is not None else -1
        start = 0 if math.isnan(usual) else usual
        if not math.isnan(value):
            worst = max(worst, side * (value - start) / max(side * (rule.threshold - start), 1e-9) - _TOLERATED)
    return round(max(FLOOR, 100 / (1 + float(worst) / 2)), 1)


def entity_health(usual: Traffic, now: Traffic) -> float:
    working = 1 - max(0, now.error_share - usual.error_share - _ERROR_SLACK)
    quick = min(1, slow_above(usual.mean_ms) / max(now.mean_ms, 1e-9))
    return round(max(FLOOR, 100 * working * quick))


def status(usual: Traffic, now: Traffic) -> str:
    if usual.rate >= 1 and not now.rate:
        return "idle"
    health = entity_health(usual, now)
    return "healthy" if health >= 95 else "degraded" if health >= 60 else "critical"
