"""Metric points as levels to compare over time: gauges as they are, counters as rates, histograms as means."""

from collections.abc import Collection
from functools import lru_cache

import numpy as np
import pandas as pd

from faultreel.recording.schemas import SECOND
from faultreel.recording.store import Run

_NAME = ["entity", "name", "unit"]
_COLUMNS = [*_NAME, "time_ns", "start_ns", "series", "kind", "temporality", "monotonic", "value", "count"]
_AVERAGED_NAMES = r"utilization|throttled$|ratio$|rate$|percent|p\d\d|latency|duration|load_average"


def levels(run: Run, names: Collection[str] | None = None) -> pd.DataFrame:
    """One row for each second, entity and metric that has a point: time_ns, entity, name, unit, value.

    Instances and attribute sets are combined: amounts and rates are added, shares and durations averaged. A series
    that reports at another moment than its siblings holds its last level until its own next point, or until it ends.
    """
    return _levels(run, None if names is None else frozenset(names)).copy(deep=False)


@lru_cache(maxsize=4)
def _levels(run: Run, names: frozenset[str] | None) -> pd.DataFrame:
    points = run.frame("metrics", _COLUMNS, categorical=True)
    wanted = points["value"].abs().lt(np.inf) & points["time_ns"].gt(0)
    points = points[wanted if names is None else wanted & points["name"].isin(names)]
    points = points.sort_values(["series", "time_ns"]).drop_duplicates(["series", "time_ns"], keep="last")
    combined = _combine(_level_and_weight(points).dropna(subset="level"))
    combined = combined.astype(dict.fromkeys(_NAME, "str"))
    return combined.sort_values(["time_ns", *_NAME], ignore_index=True)[["time_ns", *_NAME, "value"]]


def _level_and_weight(points: pd.DataFrame) -> pd.DataFrame:
    """Each point's level. The weight is 0 where levels are added, and otherwise its weight in a mean."""
    histogram = ~points["kind"].isin(["gauge", "sum"])
    delta = points["temporality"].eq("delta")
    counter = points["kind"].eq("sum") & (points["monotonic"] | delta)
    known = points["series"].eq(points["series"].shift())
    before = points[["time_ns", "start_ns", "value", "count"]].shift(fill_value=0)
    fell = points["count"].lt(before["count"]).where(histogram, points["value"].lt(before["value"]))
    restarted = known & (fell | points["start_ns"].ge(before["time_ns"]))
    born_here = ~known & points["start_ns"].gt(points["time_ns"].min())
    whole = delta | restarted | born_here  # the point's value is all of the increase
    usable = whole | known
    increase = points["value"].where(whole, points["value"] - before["value"]).where(usable)
    observations = points["count"].where(whole, points["count"] - before["count"])

    has_start = whole & points["start_ns"].gt(before["time_ns"].where(known, 0))
    since = points["start_ns"].where(has_start, before["time_ns"])
    seconds = ((points["time_ns"] - since) / SECOND).where(has_start | known)
    level = points["value"].mask(counter, increase / seconds.where(seconds > 0))
    level = level.mask(histogram, increase / observations.where(observations > 0))

    share = points["name"].str.contains(_AVERAGED_NAMES, case=False) | points["unit"].isin(["%", "ms", "s"])
    weight = observations.where(histogram, (share & ~counter).astype("int64"))
    return points[[*_NAME, "time_ns", "series"]].assign(level=level, weight=weight, held=~histogram)


def _combine(points: pd.DataFrame) -> pd.DataFrame:
    """Add up the series of each metric, by adding up their steps: up at a point, and down again when it lapses."""
    points = points.assign(second=points["time_ns"] // SECOND)
    points = points[~(points["held"] & points.duplicated(["series", "second"], keep="last"))]
    by_series = points.groupby("series")["second"]
    following = by_series.shift(-1).fillna(points["second"] + by_series.diff().fillna(1))
    lapses = following.where(points["held"], points["second"] + 1).astype("int64")
    steps = pd.DataFrame({"total": points["level"] * points["weight"].clip(lower=1), "weight": points["weight"]})
    up = steps.assign(**points[[*_NAME, "second", "time_ns"]], nonzero=points["level"].ne(0).astype("int64"))
    down = up.assign(total=-up["total"], weight=-up["weight"], nonzero=-up["nonzero"], second=lapses, time_ns=0)
    seconds = (
        pd.concat([up, down])
        .groupby([*_NAME, "second"], observed=True)
        .agg({"total": "sum", "weight": "sum", "nonzero": "sum", "time_ns": "max"})
    )
    running = seconds[["total", "weight", "nonzero"]].groupby(_NAME, observed=True).cumsum()
    # Steps that cancel leave rounding dust, which must not turn an idle metric into a moving one.
    value = (running["total"] / running["weight"].clip(lower=1)).where(running["nonzero"] > 0, 0.0)
    return seconds.assign(value=value)[seconds["time_ns"] > 0].reset_index()
