"""A run's tables, read when first needed and looked up by entity and time."""

from functools import cache, cached_property, reduce
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from faultreel.recording.schemas import SECOND
from faultreel.redaction.scrubbed import ScrubbedRow, ScrubbedRun
from faultreel.telemetry.levels import levels
from faultreel.telemetry.series import traffic_series

Row = dict[str, Any]
_SPAN_COLUMNS = ["end_ns", "start_ns", "service", "peer", "name", "error", "status_message", "trace_no", "parent_row"]
_OWNERS = {"spans": ("service", "peer"), "logs": ("service",)}
_COLUMNS = {"spans": _SPAN_COLUMNS, "logs": ["time_ns", "service"]}


class Traffic(NamedTuple):
    """The requests that an entity served."""

    rate: float = 0
    error_share: float = 0
    mean_ms: float = 0
    p95_ms: float = 0


class Timeline:
    """Rows in order of time. A few are far quicker to take from here than from Arrow."""

    def __init__(self, records: NDArray[np.void]) -> None:
        self.records = records
        self._seconds = records["time_ns"] // SECOND

    def between(self, first: int, last: int) -> NDArray[np.void]:
        """From one second of the epoch up to, and not including, another."""
        return self.records[self._seconds.searchsorted(first) : self._seconds.searchsorted(last)]


def as_rows(records: NDArray[np.void]) -> list[Row]:
    names = records.dtype.names or ()
    return [dict(zip(names, values, strict=True)) for values in records.tolist()]


class Tables:
    def __init__(self, run: ScrubbedRun) -> None:
        self.run = run
        self._series = traffic_series(run)
        self.timeline = cache(self._timeline)
        self.trace = cache(self._trace)
        self._coded = cache(self._code)

    def traffic(self, first: int, last: int) -> dict[str, Traffic]:
        rows = self._served.between(first, last)
        names, entity = np.unique(rows["entity"], return_inverse=True)
        count, errors, mean_ms, p95_ms = self._series.merge(rows["index"], entity, len(names)).values()
        figures = np.column_stack([count / (last - first), errors / count, mean_ms, p95_ms])
        return dict(zip(names.tolist(), map(Traffic._make, figures.tolist()), strict=True))

    @cached_property
    def ready(self) -> Timeline:
        """Each entity's number of ready instances."""
        return self._having("metrics", ("name",), "instances.ready")

    @cached_property
    def log_lines(self) -> list[ScrubbedRow]:
        """By row."""
        return self.run.rows("logs", columns=["severity", "body"])

    @cached_property
    def _served(self) -> Timeline:
        return Timeline(_records(pa.table(self._series.served[["time_ns", "entity"]].reset_index())))

    def _timeline(self, table: str, entity: str) -> Timeline:
        """An entity's rows, or with "" all. Its spans include the calls to it."""
        if not entity:
            return Timeline(_records(self._read(table)))
        return self._having(table, _OWNERS.get(table, ("entity",)), entity)

    def _trace(self, number: int) -> Timeline:
        return self._having("spans", ("trace_no",), number)

    def _having(self, table: str, columns: tuple[str, ...], value: object) -> Timeline:
        """The rows that have the value in any of these columns."""
        places = (self._coded(table, column) for column in columns)
        found = reduce(np.logical_or, (codes == numbers.get(value, -1) for codes, numbers in places))
        return Timeline(self.timeline(table, "").records[np.flatnonzero(found)])

    def _code(self, table: str, column: str) -> tuple[NDArray[np.integer], dict[object, int]]:
        codes, values = pd.factorize(self.timeline(table, "").records[column])
        return codes.astype(np.int32), {value: number for number, value in enumerate(values.tolist())}

    def _read(self, table: str) -> pa.Table:
        if table == "metrics":
            return pa.Table.from_pandas(levels(self.run), preserve_index=False)
        rows = self.run.arrow(table, _COLUMNS.get(table))
        rows = rows.rename_columns({"end_ns": "time_ns"}) if table == "spans" else rows
        return rows.append_column("row", pa.array(np.arange(rows.num_rows, dtype=np.int32)))


def _records(table: pa.Table) -> NDArray[np.void]:
    order = np.argsort(table["time_ns"].to_numpy(), kind="stable")
    columns = {name: _values(table[name].combine_chunks())[order] for name in table.column_names}
    records = np.zeros(len(order), [(name, values.dtype) for name, values in columns.items()])
    for name, values in columns.items():
        records[name] = values
    return records


def _values(column: pa.Array) -> NDArray[Any]:
    if column.type not in (pa.string(), pa.large_string()):
        return np.asarray(column.to_numpy(zero_copy_only=False))
    coded = column.dictionary_encode()  # so that equal texts are one object
    return np.asarray(coded.dictionary.to_numpy(zero_copy_only=False)[coded.indices.to_numpy()])
