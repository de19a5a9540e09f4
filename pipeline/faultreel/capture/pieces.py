"""A piece is some megabytes of one signal, decoded and waiting on disk until the whole run is known."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from google.protobuf.message import DecodeError

from faultreel.capture import outline
from faultreel.capture.joins import Joins
from faultreel.capture.otlp.columns import encoded, numbers
from faultreel.capture.otlp.logs import decode_logs
from faultreel.capture.otlp.metrics import decode_metrics
from faultreel.capture.otlp.signals import SIGNALS
from faultreel.capture.otlp.spans import SpanIds, decode_spans
from faultreel.errors import BadInput
from faultreel.recording.schemas import from_rows

_SERIES = ["entity", "instance", "name", "kind", "resource", "scope", "identity"]


@dataclass(frozen=True)
class Kept:
    """What stays in memory of a piece."""

    senders: pa.Table
    spans: tuple[pa.Table, SpanIds] | None
    log_senders: set[str]


def save_piece(signal: str, batches: Sequence[tuple[bytes, str]], file: Path) -> Kept:
    """Decode payloads, each given with its place, into a file."""
    try:
        table, ids = _decode(signal, [payload for payload, _ in batches])
    except (ValueError, DecodeError):
        for payload, place in batches:
            try:
                _decode(signal, [payload])
            except (ValueError, DecodeError) as error:
                damage = f"this batch of {SIGNALS[signal].table} is damaged ({error})"
                raise BadInput(f"{place}: {damage}. Mend or remove this record.") from error
        raise
    with pa.OSFile(str(file), "wb") as sink, pa.ipc.new_stream(sink, table.schema) as stream:
        stream.write_table(table)
    senders = table.select(["resource", "start_ns" if ids else "time_ns"]).rename_columns(["resource", "time_ns"])
    log_senders = set(table["service"].unique().to_pylist()) if signal == "logs" else set()
    return Kept(senders, (table.select(outline.COLUMNS), ids) if ids else None, log_senders)


def final_spans(files: Iterable[Path], joins: Joins, peer: outline.Coded) -> Iterator[pa.Table]:
    """Without duplicates, and with what the whole run says of each span."""
    received = written = 0
    for piece in _load(files):
        kept = joins.kept[received : received + piece.num_rows]
        received += piece.num_rows
        spans = (piece if kept.all() else piece.filter(kept)).drop_columns("peer")
        rows = slice(written, written + spans.num_rows)
        written += spans.num_rows
        for name, column in joins.columns.items():
            spans = spans.append_column(name, pa.array(column[rows]))
        yield spans.append_column("peer", encoded(peer.labels, peer.codes[rows]))


def final_logs(files: Iterable[Path], rows: Sequence[Mapping[str, Any]]) -> Iterator[pa.Table]:
    return _with_rows(files, from_rows("logs", rows))


def final_metrics(
    files: Iterable[Path], rows: Sequence[Mapping[str, Any]], aliases: Mapping[str, str]
) -> Iterator[pa.Table]:
    """With each series numbered, and each entity under its usual name."""
    identities = [hash(frozenset(dict(row.get("attributes") or {}).items())) % 2**64 for row in rows]
    added = from_rows("metrics", rows).drop_columns("series")
    known: dict[tuple[object, ...], int] = {}
    for piece in _with_rows(files, added.append_column("identity", pa.array(identities, pa.uint64()))):
        entities = piece["entity"].combine_chunks().dictionary_encode()
        names = [aliases.get(name, name) for name in entities.dictionary.to_pylist()]
        renamed = piece.drop_columns("entity").append_column("entity", encoded(names, entities.indices))
        yield renamed.append_column("series", _series(piece, known))


def _series(points: pa.Table, known: dict[tuple[object, ...], int]) -> pa.Array:
    keys = points.select(_SERIES).unify_dictionaries().append_column("row", pa.array(np.arange(points.num_rows)))
    groups = keys.group_by(_SERIES, use_threads=False).aggregate([("row", "list"), ("row", "min")])
    groups = groups.sort_by("row_min")  # identities differ between processes, and the numbering must not
    rows = groups["row_list"].combine_chunks()
    found = zip(*(groups[column].to_pylist() for column in _SERIES), strict=True)
    series = np.zeros(points.num_rows, np.int32)
    series[numbers(rows.flatten())] = np.repeat(
        [known.setdefault(key, len(known)) for key in found], numbers(rows.value_lengths())
    )
    return pa.array(series)


def _with_rows(files: Iterable[Path], added: pa.Table) -> Iterator[pa.Table]:
    """The pieces, and then the rows that a runtime added, in one schema."""
    schema = pa.schema(
        # Spelled out, these two would be most of a piece.
        field.with_type(pa.dictionary(pa.int32(), field.type)) if field.name in ("resource", "envelope") else field
        for field in added.schema
    )
    for piece in _load(files):
        yield piece.select(schema.names).cast(schema)
    yield added.cast(schema)


def _load(files: Iterable[Path]) -> Iterator[pa.Table]:
    for file in files:
        with pa.OSFile(str(file)) as source:
            piece = pa.ipc.open_stream(source).read_all()
        file.unlink()
        yield piece


def _decode(signal: str, payloads: list[bytes]) -> tuple[pa.Table, SpanIds | None]:
    if signal == "traces":
        return decode_spans(payloads)
    return decode_logs(payloads) if signal == "logs" else decode_metrics(payloads), None
