"""metrics.csv, from the whole recording. Entities of one kind (and stores of one engine) have the same metrics."""

import csv
import io
import math
import re
from itertools import pairwise

import numpy as np
import pandas as pd

from faultreel.recording.schemas import SECOND
from faultreel.recording.store import Run
from faultreel.tasks.window import TaskWindow, stamp
from faultreel.telemetry.levels import levels
from faultreel.telemetry.series import traffic_series
from faultreel.telemetry.topology import Entity
from faultreel.templating import render

_ESSENTIAL = ("error_rate_pct", "mean_latency_ms", "request_rate_rps")
# What the spans say already, and what an SDK says of itself.
_REDUNDANT = re.compile(r"(http|rpc)\.server\..*duration|traces[._]span|otel\.sdk\.")
_SHARES = {"cpu.usage": "cpu_pct", "cpu.throttled": "cpu_throttled_pct"}
_UNITS = {"s": ("_ms", 1000.0), "ms": ("_ms", 1.0), "By": ("_mb", 1e-6), "bytes": ("_mb", 1e-6), "%": ("_pct", 1.0)}
_SILENCE_SECONDS = 60  # with no request anywhere for this long, the recording has a gap
_MOST_STEPS = 3600
_ROW_BYTES = len("2000-01-01T00:00:00Z,,,12.3\n")


class Metrics:
    def __init__(self, run: Run, entities: dict[str, Entity], traffic: pd.DataFrame, window: TaskWindow) -> None:
        self._window = window
        self._series = traffic_series(run)
        self._seconds = _recorded_seconds(traffic["time_ns"], window)
        self._group = {name: f"{entity.kind}/{entity.engine}" for name, entity in entities.items()}
        served = traffic[traffic["side"] == "server"]
        # What sends no spans, such as an outside provider or a dead service, is measured by its callers.
        silent = traffic[traffic["peer"].isin(entities.keys() - set(served["entity"]))]
        self._served = pd.concat([served, silent.assign(entity=silent["peer"])])
        self._levels = self._shared_levels(levels(run))

    def within(self, allowance: float) -> bytes:
        """More bytes buy shorter steps, and one more metric for all groups at once, so row counts tell nothing."""
        steps = max(round(math.sqrt(allowance) / 40), 2) if allowance < math.inf else _MOST_STEPS
        table = self._table(self._starts(min(steps, _MOST_STEPS)))
        if table.empty:
            return _csv(table)
        table["bytes"] = table["entity"].map(len) + table["metric"].map(len) + _ROW_BYTES
        table["priority"] = self._priorities(table)
        metrics = table.groupby(["group", "metric"]).agg({"priority": "max", "bytes": "sum"})
        metrics = metrics.sort_values("priority", ascending=False, kind="stable")
        turn = metrics.groupby("group").cumcount()
        fits = metrics["bytes"].groupby(turn).sum().cumsum() + len(_csv(table[:0])) <= allowance
        shown = table.set_index(["group", "metric"]).index.isin(metrics.index[turn < fits.sum()])
        return _csv(table[shown].sort_values(["start", "entity", "metric"]))

    def _shared_levels(self, points: pd.DataFrame) -> pd.DataFrame:
        """The metrics that all entities of a group report, named with their unit."""
        points = points[points["entity"].isin(self._group) & (points["time_ns"] < self._window.end)]
        reported = points[["name", "unit"]].drop_duplicates().itertuples(index=False)
        shown = [(name, unit, *_named(name, unit)) for name, unit in reported if not _REDUNDANT.match(name)]
        names = pd.DataFrame(shown, columns=["name", "unit", "metric", "scale"])
        points = points.merge(names.astype({"name": "str", "unit": "str", "metric": "str", "scale": float}))
        group = points["entity"].map(self._group)
        members = group.map(pd.Series(self._group).value_counts())
        by_all = points.groupby([group, "metric"])["entity"].transform("nunique") == members
        points = points.assign(value=points["value"] * points["scale"])
        return points.loc[by_all & ~points["metric"].isin(_ESSENTIAL), ["time_ns", "entity", "metric", "value"]]

    def _starts(self, steps: int) -> list[int]:
        """Steps of about equal length, none of which lies across the split or a gap."""
        seconds = self._seconds
        breaks = np.flatnonzero((np.diff(seconds) > 1) | (seconds[1:] == self._window.split // SECOND)) + 1
        length = max(len(seconds) / steps, 1)
        return [
            int(part[0]) * SECOND
            for stretch in np.split(seconds, breaks)
            for part in np.array_split(stretch, max(round(len(stretch) / length), 1))
            if len(part)
        ]

    def _table(self, starts: list[int]) -> pd.DataFrame:
        def step(rows: pd.DataFrame) -> "pd.Series[int]":
            places = (np.searchsorted(starts, rows["time_ns"], side="right") - 1).clip(0)
            return pd.Series(np.array(starts)[places], rows.index, name="start")

        # A reading from before the window stands in only for a series that has none in the first step.
        points = self._levels
        early = points["time_ns"] < self._window.start
        inside = points[~early].groupby(["entity", "metric", step(points[~early])])["value"].mean()
        before = points[early].groupby(["entity", "metric", step(points[early])])["value"].last()
        gauges = inside.combine_first(before).unstack("start").reindex(columns=starts).ffill(axis="columns")
        wide = pd.concat([self._requests(step(self._served), starts), gauges]).rename_axis(columns="start")
        table = wide.melt(ignore_index=False).dropna().reset_index()
        return table.assign(group=table["entity"].map(self._group))

    def _requests(self, step: "pd.Series[int]", starts: list[int]) -> pd.DataFrame:
        """For every entity of a group in which any serves requests; 0 where there were none."""
        served = self._served
        serving = {self._group[entity] for entity in served["entity"].unique()}
        entities = [entity for entity, group in self._group.items() if group in serving]
        totals = self._series.merged(served.assign(start=step), ["entity", "start"])
        totals = totals.reindex(pd.MultiIndex.from_product([entities, starts], names=["entity", "start"]), fill_value=0)
        bounds = np.searchsorted(self._seconds * SECOND, [*starts, self._window.end])
        lengths = np.tile([later - earlier for earlier, later in pairwise(bounds)], len(entities))
        measures = {
            "error_rate_pct": 100 * totals["errors"] / totals["count"].clip(lower=1),
            "mean_latency_ms": totals["mean_ms"],
            "p95_latency_ms": totals["p95_ms"],
            "request_rate_rps": totals["count"] / lengths,
        }
        return pd.DataFrame(pd.concat(measures, names=["metric"]).unstack("start").swaplevel())

    def _priorities(self, table: pd.DataFrame) -> "pd.Series[float]":
        """How far each row's series moved, from 0 to 1 on its metric's scale. The essential ones go first."""
        before, series = table["start"] < self._window.split, [table["entity"], table["metric"]]
        usual, later = (
            table["value"].where(steps).groupby(series).transform("mean").fillna(0) for steps in (before, ~before)
        )
        scale = usual.abs() + usual.abs().groupby([table["group"], table["metric"]]).transform("mean")
        change = (later - usual).abs()
        return change / (change + scale / 4 + 0.3) + table["metric"].isin(_ESSENTIAL)


def _recorded_seconds(times: "pd.Series[int]", window: TaskWindow) -> np.ndarray:
    seconds = np.unique(np.append(times // SECOND, [window.start // SECOND, window.end // SECOND - 1]))
    stretches = np.split(seconds, np.flatnonzero(np.diff(seconds) > _SILENCE_SECONDS) + 1)
    return np.concatenate([np.arange(stretch[0], stretch[-1] + 1) for stretch in stretches])


def _named(name: str, unit: str) -> tuple[str, float]:
    if name in _SHARES:
        return _SHARES[name], 100.0
    base, per, _ = unit.partition("/")
    suffix, scale = _UNITS.get(base, ("", 1.0))
    words = re.sub(r"[^a-z0-9]+", "_", name[:80].lower()).strip("_")
    return words.removesuffix(suffix) + suffix + ("_per_s" if per else ""), scale


def _csv(table: pd.DataFrame) -> bytes:
    stamps = {start: stamp(start, "seconds") for start in table["start"].unique()}
    values = (
        np.format_float_positional(float(f"{value:.3g}" if abs(value) < 1000 else round(value)), 3, trim="-")
        for value in table["value"]
    )
    rows = io.StringIO()
    csv.writer(rows, lineterminator="\n").writerows(
        zip(table["start"].map(stamps), table["entity"], table["metric"], values, strict=True)
    )
    return render("task/chain/workdir/metrics.csv.j2", rows=rows.getvalue()).encode()
