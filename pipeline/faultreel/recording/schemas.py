"""The columns of every table. docs/recording-format.md says what each one means."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

SECOND = 1_000_000_000
MILLISECOND = 1e6
NEVER = 2**63 - 1  # the latest time that a table can hold
ROOT = -1  # parent_row of a span that has no parent; link_row of one whose link leads nowhere
MISSING = -2  # parent_row of a span whose parent is not in the run

# In the order of OTLP's enums, so that a position is the number on the wire.
SPAN_KINDS = ("unspecified", "internal", "server", "client", "producer", "consumer")
TEMPORALITIES = ("", "delta", "cumulative")

_TEXT, _INT, _ROW, _FLOAT, _BOOL = pa.string(), pa.int64(), pa.int32(), pa.float64(), pa.bool_()


def _texts(names: str) -> dict[str, pa.DataType]:
    return dict.fromkeys(names.split(), _TEXT)


_ATTRIBUTES = {"attributes": pa.map_(_TEXT, _TEXT), "attribute_types": _TEXT, "dropped_attributes": pa.uint32()}
_COHORT = pa.map_(_TEXT, _TEXT)
_SOURCE = {"resource": _TEXT, "scope": _TEXT, "envelope": pa.binary()}
_EVENT = pa.struct({"time_ns": _INT, "name": _TEXT, **_ATTRIBUTES})
_LINK = pa.struct({**_texts("trace_id span_id trace_state"), "flags": pa.uint32(), **_ATTRIBUTES})

_COLUMNS: dict[str, dict[str, pa.DataType]] = {
    "spans": {
        **_texts("trace_id span_id parent_id"),
        "start_ns": _INT,
        "end_ns": _INT,
        **_texts("service instance version name kind"),
        "error": _BOOL,
        **_texts("status_message peer system"),
        **_ATTRIBUTES,
        "events": pa.list_(_EVENT),
        "links": pa.list_(_LINK),
        **_SOURCE,
        "status_code": pa.int32(),
        "trace_state": _TEXT,
        **dict.fromkeys(("flags", "dropped_events", "dropped_links"), pa.uint32()),
        **dict.fromkeys(("trace_no", "parent_row", "link_row"), _ROW),
    },
    "logs": {
        "time_ns": _INT,
        **_texts("service instance version severity body trace_id span_id"),
        **_ATTRIBUTES,
        **_SOURCE,
        **_texts("event_name body_type severity_text"),
        "severity_number": pa.int32(),
        "stated_ns": _INT,
        "observed_ns": _INT,
        "flags": pa.uint32(),
    },
    "metrics": {
        "time_ns": _INT,
        **_texts("entity instance name unit kind"),
        "value": _FLOAT,
        "attributes": _ATTRIBUTES["attributes"],
        "series": _ROW,
        "start_ns": _INT,
        "temporality": _TEXT,
        "monotonic": _BOOL,
        "count": _INT,
        **_SOURCE,
        "description": _TEXT,
        "metadata": pa.list_(pa.binary()),
        "point": pa.binary(),
        "continues": _BOOL,
    },
    "events": {"time_ns": _INT, **_texts("source entity type reason object message node namespace"), "count": _INT},
    "changes": {"time_ns": _INT, **_texts("kind entity commit key old new actor")},
    "commits": {
        "sha": _TEXT,
        "time_ns": _INT,
        **_texts("author service message"),
        "files": pa.list_(_TEXT),
        "diff": _TEXT,
    },
    "requests": {"time_ns": _INT, "name": _TEXT, "duration_ns": _INT, "status": _INT, "ok": _BOOL, "cohort": _COHORT},
    "promises": {"time_ns": _INT, **_texts("name outcome subject detail"), "cohort": _COHORT},
    "aggregates": {
        "time_ns": _INT,
        **_texts("entity side peer"),
        "count": _INT,
        "errors": _INT,
        **dict.fromkeys(("mean_ms", "p50_ms", "p95_ms", "p99_ms"), _FLOAT),
        "buckets": pa.list_(pa.int16()),
        "bucket_counts": pa.list_(pa.int32()),
    },
    "entities": {"time_ns": _INT, **_texts("name kind instance address node version")},
    "processes": {
        "time_ns": _INT,
        **_texts("entity instance"),
        "pid": _INT,
        "ppid": _INT,
        **_texts("name command"),
        "cpu_pct": _FLOAT,
        "memory_bytes": _INT,
        "threads": _INT,
    },
    "connections": {"time_ns": _INT, **_texts("entity instance"), "pid": _INT, **_texts("local remote peer state")},
}
SCHEMAS: dict[str, pa.Schema] = {table: pa.schema(columns) for table, columns in _COLUMNS.items()}

# Only a thinned run has this table: every span that it once had, in the columns that analysis reads.
OUTLINE = "outline"
_OUTLINED = (
    "trace_id start_ns end_ns service instance version name kind error status_message peer trace_no parent_row link_row"
)
ANY_SCHEMA = SCHEMAS | {OUTLINE: pa.schema({name: _COLUMNS["spans"][name] for name in _OUTLINED.split()})}

_BLANKS = {_TEXT: "", pa.binary(): b"", _BOOL: False, _FLOAT: float("nan")}


def _blank(kind: pa.DataType) -> object:
    return [] if pa.types.is_nested(kind) else _BLANKS.get(kind, 0)


def with_columns(table: str, stored: pa.Table, columns: Sequence[str] | None) -> pa.Table:
    """A stored table, with a blank for each of these columns that its format did not have yet."""
    wanted = list(ANY_SCHEMA[table].names if columns is None else columns)
    for field in (ANY_SCHEMA[table].field(name) for name in wanted if name not in stored.column_names):
        blanks = pa.array([_blank(field.type)], field.type).take(np.zeros(stored.num_rows, np.int32))
        stored = stored.append_column(field, blanks)
    return stored.select(wanted)


def renumbered(spans: pa.Table, **new_numbers: NDArray[np.integer]) -> pa.Table:
    """Each named column of row or trace numbers, looked up in its new numbering. Negative ones are marks, and stay."""
    for name, numbers in new_numbers.items():
        old = spans[name].to_numpy()
        new = pa.array(np.where(old < 0, old, numbers[old.clip(0)]), pa.int32())
        spans = spans.set_column(spans.schema.get_field_index(name), name, new)
    return spans


def from_rows(table: str, rows: Sequence[Mapping[str, Any]]) -> pa.Table:
    """Rows as a table. A column that a row lacks is "", 0, NaN, false or empty; a metric is a gauge."""
    schema = ANY_SCHEMA[table]
    if unknown := {key for row in rows for key in row} - set(schema.names):
        raise ValueError(f"The {table} table has no column {', '.join(sorted(unknown))}")
    columns = []
    for field in schema:
        blank = "gauge" if (table, field.name) == ("metrics", "kind") else _blank(field.type)
        values = (row.get(field.name) for row in rows)
        columns.append(pa.array([blank if value is None else value for value in values], field.type))
    return pa.Table.from_arrays(columns, schema=schema)
