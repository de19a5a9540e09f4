"""The three stretches of time that are compared, and what is usual in the two healthy ones."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from faultreel.recording.store import Run
from faultreel.telemetry import thresholds
from faultreel.telemetry.arrays import Floats, Ints, Mask, group_count, quantiles

# CONTROL is the control run's incident phase: the same load and the same innocent changes, without the fault.
BASELINE, INCIDENT, CONTROL, OTHER = range(4)
HEALTHY = (BASELINE, CONTROL)
OK, SLOW, STALLED, FAILED = range(4)
Level = TypeVar("Level", float, Floats)
_NEW_OPERATION_MS = 50.0
_ENOUGH_HEALTHY = 300_000


def period_of(runs: Sequence[Run], run: Ints | int, time_ns: Ints) -> Ints:
    """The period of each moment. `runs` is the incident run and then its control, and `run` indexes it."""
    period = np.full(len(time_ns), OTHER)
    for code, index, phase in ((BASELINE, 0, "baseline"), (INCIDENT, 0, "incident"), (CONTROL, 1, "incident")):
        if index < len(runs) and (window := runs[index].info.phases.get(phase)):
            period[(run == index) & (time_ns >= window.start_ns) & (time_ns < window.end_ns)] = code
    return period


def tally(groups: Ints, period: Ints, size: int, weights: Floats | Mask | None = None) -> Floats:
    """Counts, or sums of weights: a row for each group, a column for each period."""
    return np.bincount(groups * 4 + period, weights, size * 4).reshape(size, 4).astype(np.float64)


def slow_above(usual_ms: Level) -> Level:
    """The limit past which a mean or a percentile of latency has become slow."""
    return thresholds.SLOW_FACTOR * usual_ms + thresholds.SLOW_FLOOR_MS


def outcomes(operation: Ints, took_ms: Floats, failed: Mask, healthy: Mask) -> NDArray[np.int8]:
    """Each span's outcome against its operation's healthy 90th percentile. It is quick enough for millions."""
    rows = np.flatnonzero(healthy & ~failed)
    rows = rows[:: len(rows) // _ENOUGH_HEALTHY + 1]
    measured = pd.Series(took_ms[rows]).groupby(operation[rows]).quantile(0.9)
    p90 = np.asarray(measured.reindex(range(group_count(operation)), fill_value=_NEW_OPERATION_MS), np.float64)
    stalled = took_ms > (thresholds.STALLED_FACTOR * p90 + thresholds.STALLED_FLOOR_MS)[operation]
    slow = took_ms > slow_above(p90)[operation]
    return np.select([failed, stalled, slow], [np.int8(FAILED), np.int8(STALLED), np.int8(SLOW)], np.int8(OK))


@dataclass(frozen=True)
class Usual:
    """For each row, the median and 90th percentile of its kind, in whichever healthy period they are higher."""

    median: Floats
    p90: Floats

    def slow_limits(self, floor_ms: float) -> tuple[Floats, Floats]:
        """Two limits for "slow": one that catches a longer tail, and a lower one that catches a shift of the whole."""
        least = self.median + floor_ms
        shift = np.clip(
            self.p90 + 2 * (self.p90 - self.median),
            thresholds.SHIFT_FACTOR_MIN * self.median,
            thresholds.SHIFT_FACTOR_MAX * self.median,
        )
        return np.maximum(thresholds.SLOW_FACTOR * self.p90, least), np.maximum(shift, least)


def usual(values: Floats, period: Ints, sound: Mask, *groupings: Ints) -> Usual:
    """Judge each row by the first grouping that has enough sound, healthy rows like it.

    What healthy traffic never did is judged by itself, so that it looks new rather than slow.
    """
    found = np.full((2, len(values)), np.nan)
    for groups, periods in [*((groups, HEALTHY) for groups in groupings), (groupings[-1], (INCIDENT,))]:
        if not np.isnan(found[0, period != OTHER]).any():
            break
        chosen = (sound & (period == each) for each in periods)
        levels = [
            quantiles(groups[rows], values[rows], group_count(groups), (0.5, 0.9), thresholds.MIN_HEALTHY_SAMPLES)
            for rows in chosen
        ]
        found = np.where(np.isnan(found), np.fmax.reduce(levels)[:, groups], found)
    return Usual(*np.where(np.isnan(found), values, found))
