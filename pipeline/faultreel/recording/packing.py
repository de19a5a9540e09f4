"""A small recording's tables in the fewest bytes. Every value stays as it is, and the files are plain Parquet."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from faultreel.recording.schemas import ANY_SCHEMA, OUTLINE, SCHEMAS, renumbered
from faultreel.recording.store import Recording, write_manifest
from faultreel.recording.writing import leaves

# Like rows go together. The other tables are smallest, or must stay, in the order that they have.
_ORDERS = {
    "spans": ("service", "name", "start_ns"),
    OUTLINE: ("trace_no", "start_ns"),
    "logs": ("service", "time_ns"),
    "metrics": ("series", "time_ns"),
    "connections": ("entity", "pid", "local", "remote", "time_ns"),
}
_DICTIONARY = "dictionary"
_TRIAL, _FINAL = ("zstd", 5), ("brotli", 10)


def pack(recording: Recording) -> Recording:
    """Rewrite its tables in place. Each must fit in memory."""
    for run in recording.runs.values():
        for name in {*SCHEMAS, run.all_spans}:
            schema = ANY_SCHEMA[name]
            table = _sorted(name, run.arrow(name).cast(schema))
            encodings = {field.name: _best_encoding(table.select([field.name])) for field in schema}
            _write(table, run.folder / f"{name}.parquet", encodings, *_FINAL)
    write_manifest(recording.folder, recording.manifest)
    return Recording.open(recording.folder)


def _sorted(name: str, table: pa.Table) -> pa.Table:
    if name not in _ORDERS:
        return table
    keys = table.select(_ORDERS[name])
    if name == "metrics":  # points that came as one metric stay together, behind the first
        keys = keys.take(np.maximum.accumulate(np.where(table["continues"], 0, np.arange(table.num_rows))))
        keys = keys.append_column("row", pa.array(np.arange(table.num_rows)))
    order = pc.sort_indices(keys, [(column, "ascending") for column in keys.column_names]).to_numpy()
    if name not in ("spans", OUTLINE):
        return table.take(order)
    new_row = np.argsort(order)
    return renumbered(table.take(order), parent_row=new_row, link_row=new_row)


def _best_encoding(column: pa.Table) -> str:
    (field,) = column.schema
    if pa.types.is_boolean(field.type):
        return "PLAIN"
    encodings = [_DICTIONARY, "PLAIN"]
    if pa.types.is_integer(field.type):
        encodings += ["DELTA_BINARY_PACKED", "BYTE_STREAM_SPLIT"]
    elif pa.types.is_floating(field.type):
        encodings += ["BYTE_STREAM_SPLIT"]

    def size(encoding: str) -> int:
        sink = pa.MockOutputStream()
        _write(column, sink, {field.name: encoding}, *_TRIAL)
        return int(sink.size())

    # Text that is read as a dictionary must be stored as one, or plain.
    if field.name.endswith(("_id", "point")):
        encodings += ["DELTA_LENGTH_BYTE_ARRAY", "DELTA_BYTE_ARRAY"]
    return min(encodings, key=size)


def _write(table: pa.Table, where: Path | pa.NativeFile, encodings: dict[str, str], codec: str, level: int) -> None:
    by_leaf = {leaf: encodings[field.name] for field in table.schema for leaf in leaves(field.name, field.type)}
    pq.write_table(
        table,
        where,
        compression=codec,
        compression_level=level,
        store_schema=False,
        write_statistics=False,
        use_dictionary=[leaf for leaf, encoding in by_leaf.items() if encoding == _DICTIONARY],
        column_encoding={leaf: encoding for leaf, encoding in by_leaf.items() if encoding != _DICTIONARY},
        data_page_size=64 << 20,
        max_rows_per_page=1 << 20,
        dictionary_pagesize_limit=64 << 20,
    )
