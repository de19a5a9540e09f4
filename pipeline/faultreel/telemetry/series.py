"""Requests, errors and latency over any stretch of seconds, from aggregates that count every span."""

from collections.abc import Sequence
from functools import cached_property, lru_cache

import numpy as np
import pandas as pd

from faultreel.recording.histograms import middle_ms
from faultreel.recording.schemas import SECOND
from faultreel.recording.store import Run
from faultreel.telemetry.arrays import Floats, Ints, sums

_PERCENTILES = {"p50_ms": 50, "p95_ms": 95, "p99_ms": 99}
_BUCKET_BITS = 16


class TrafficSeries:
    def __init__(self, run: Run) -> None:
        table = run.arrow("aggregates")
        rows = table.drop_columns(["buckets", "bucket_counts"]).to_pandas()
        self.rows: pd.DataFrame = rows.assign(second=rows["time_ns"] // SECOND)
        """One for each second, entity, side and peer. Pick some, and hand them to `merged`."""
        self._columns = {name: rows[name].to_numpy() for name in ("count", "errors", "mean_ms", *_PERCENTILES)}
        buckets, counts = (table[name].combine_chunks() for name in ("buckets", "bucket_counts"))
        self._offsets = buckets.offsets.to_numpy().astype(np.int64)
        self._buckets, self._bucket_counts = buckets.values.to_numpy(), counts.values.to_numpy()

    @cached_property
    def served(self) -> pd.DataFrame:
        return self.rows[self.rows["side"] == "server"]

    def served_by(self, entity: str) -> Ints:
        return self._served_by.get(entity, np.zeros(0, np.int64))

    @cached_property
    def _served_by(self) -> dict[object, Ints]:
        return {entity: rows.to_numpy() for entity, rows in self.served.groupby("entity").groups.items()}

    def merged(self, rows: pd.DataFrame, by: Sequence[str]) -> pd.DataFrame:
        """The count, errors, mean_ms and p95_ms of some of `self.rows`, by these columns."""
        grouped = rows.groupby(list(by))
        index = grouped.size().index
        return pd.DataFrame(self.merge(rows.index.to_numpy(), np.asarray(grouped.ngroup()), len(index)), index)

    def merge(self, rows: Ints, groups: Ints, size: int, percentile: str | None = "p95_ms") -> dict[str, Floats]:
        """The same by row numbers, of which one may stand in several groups. An empty group's latency is NaN."""
        weights = self._columns["count"][rows]
        count = sums(groups, weights, size)

        def mean_of(column: str) -> Floats:
            return sums(groups, self._columns[column][rows] * weights, size) / np.where(count, count, np.nan)

        merged = {"count": count, "errors": sums(groups, self._columns["errors"][rows], size)}
        merged["mean_ms"] = mean_of("mean_ms")
        if percentile and len(self._buckets):
            merged[percentile] = self._percentile(rows, groups, size, percentile)
        elif percentile:  # format 1 has only each second's, which can't be merged
            merged[percentile] = mean_of(percentile)
        return merged

    def _percentile(self, rows: Ints, groups: Ints, size: int, name: str) -> Floats:
        """By nearest rank, in the sum of each group's histograms."""
        lengths = self._offsets[rows + 1] - self._offsets[rows]
        entries = np.repeat(self._offsets[rows] - (lengths.cumsum() - lengths), lengths) + np.arange(lengths.sum())
        group, bucket, count = np.repeat(groups, lengths), self._buckets[entries], self._bucket_counts[entries]
        order = np.argsort((group.astype(np.int64) << _BUCKET_BITS) + bucket)
        totals = sums(group, count, size)
        rank = totals.cumsum() - totals + np.ceil(totals * _PERCENTILES[name] / 100)
        found = np.full(size, np.nan)
        found[totals > 0] = middle_ms(bucket[order[np.searchsorted(count[order].cumsum(), rank[totals > 0])]])
        return found


@lru_cache(maxsize=8)
def traffic_series(run: Run) -> TrafficSeries:
    return TrafficSeries(run)
