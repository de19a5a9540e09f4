"""A run's tables, read when first needed and looked up by time."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from faultreel.recording.schemas import SECOND
from faultreel.recording.series import levels
from faultreel.recording.store import Run

Row = dict[str, Any]
_SPAN_COLUMNS = ["end_ns", "start_ns", "service", "peer", "name", "error", "status_message", "trace_no", "parent_row"]


@dataclass(frozen=True)
class Traffic:
    """The requests that an entity served."""

    rate: float = 0
    error_share: float = 0
    mean_ms: float = 0
    p95_ms: float = 0


class Tables:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._read: dict[str, pa.Table] = {}

    def between(self, table: str, first: int, last: int) -> pa.Table:
        """Rows from one second of the epoch up to, and not including, another."""
        if table not in self._read:
            self._read[table] = self._load(table).sort_by("time_ns").combine_chunks()
        rows = self._read[table]
        start, end = np.searchsorted(rows["time_ns"].to_numpy(), [first * SECOND, last * SECOND])
        return rows.slice(start, end - start)

    def rows(self, table: str, first: int, last: int, entity: str = "", newest: int | None = None) -> list[Row]:
        found = self.between(table, first, last)
        if entity:
            found = found.filter(pc.equal(found["entity"], entity))
        rows: list[Row] = found.slice(max(0, found.num_rows - newest) if newest else 0).to_pylist()
        return rows

    def traffic(self, first: int, last: int) -> dict[str, Traffic]:
        served = defaultdict(list)
        for row in self.rows("aggregates", first, last):
            if row["side"] == "server" and row["count"]:
                served[row["entity"]].append(row)

        def combined(rows: list[Row]) -> Traffic:
            count = sum(row["count"] for row in rows)
            mean, p95 = (sum(row[name] * row["count"] for row in rows) / count for name in ("mean_ms", "p95_ms"))
            return Traffic(count / (last - first), sum(row["errors"] for row in rows) / count, mean, p95)

        return {entity: combined(rows) for entity, rows in served.items()}

    def _load(self, table: str) -> pa.Table:
        if table == "metrics":
            return pa.Table.from_pandas(levels(self._run), preserve_index=False)
        if table == "logs":
            logs = self._run.arrow("logs", ["time_ns", "service", "severity", "body"])
            return logs.rename_columns({"service": "entity"})
        if table == "spans":
            spans = self._run.arrow("spans", _SPAN_COLUMNS, categorical=True).rename_columns({"end_ns": "time_ns"})
            return spans.append_column("row", pa.array(np.arange(spans.num_rows, dtype=np.int32)))
        return self._run.arrow(table)
