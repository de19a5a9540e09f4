"""From batches and rows to the tables of a run, in bounded memory.

Batches are decoded a piece at a time, and each piece waits on disk. Only the ids and a few narrow columns of the spans
stay in memory, for the work that needs the whole run: duplicates, parents, peers and aggregates.
"""

import hashlib
import shutil
import tempfile
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import pyarrow as pa
from google.protobuf.message import DecodeError

from faultreel.capture import outline
from faultreel.capture.aggregates import aggregate
from faultreel.capture.entities import Sightings
from faultreel.capture.joins import Joins, join_spans
from faultreel.capture.otlp.columns import encoded, numbers
from faultreel.capture.otlp.logs import decode_logs
from faultreel.capture.otlp.metrics import decode_metrics
from faultreel.capture.otlp.signals import SIGNALS
from faultreel.capture.otlp.spans import SpanIds, decode_spans
from faultreel.capture.outline import Coded, Outline
from faultreel.capture.peers import resolve_peers
from faultreel.capture.spool import Spool
from faultreel.errors import BadInput
from faultreel.recording.schemas import SCHEMAS, from_rows
from faultreel.recording.writing import write_table

PIECE_BYTES = 24 << 20
_WORKERS = 2
_SERIES = ["entity", "instance", "name", "kind", "resource", "scope", "identity"]


def build_run(spool_folder: Path, run_folder: Path) -> dict[str, int]:
    """Write every table of a run from its spool, and count their rows. A cut-off last record is left out."""
    spool = Spool(spool_folder)
    with RunBuilder(run_folder) as builder:
        for signal, payload, place in spool.batches():
            builder.add_batch(signal, payload, place)
        for table, rows in spool.rows():
            builder.add_rows(table, rows)
        return builder.finish()


@dataclass(frozen=True)
class _Piece:
    signal: str
    file: Path
    senders: pa.Table
    spans: tuple[pa.Table, SpanIds] | None


class RunBuilder:
    def __init__(self, run_folder: Path) -> None:
        self.repeated_spans = self.repeated_batches = 0
        self._folder = run_folder
        self._batches: dict[str, list[tuple[bytes, str]]] = defaultdict(list)
        self._batch_bytes: dict[str, int] = defaultdict(int)
        self._digests: set[bytes] = set()
        self._rows: dict[str, list[Mapping[str, Any]]] = defaultdict(list)
        self._decoding: deque[Future[_Piece]] = deque()
        self._files: dict[str, list[Path]] = defaultdict(list)
        self._outlines: list[pa.Table] = []
        self._ids: list[SpanIds] = []
        self._sightings = Sightings()

    def __enter__(self) -> Self:
        self._folder.mkdir(parents=True, exist_ok=True)
        self._scratch = Path(tempfile.mkdtemp(prefix=".pieces-", dir=self._folder))
        self._workers = ThreadPoolExecutor(_WORKERS)
        return self

    def __exit__(self, *_: object) -> None:
        self._workers.shutdown(cancel_futures=True)
        shutil.rmtree(self._scratch)

    def add_batch(self, signal: str, payload: bytes, place: str) -> None:
        """Take an OTLP export request. `place` says where it came from, should it be damaged."""
        if signal != "traces":  # logs and points have no ids, but a sender that retries sends the same bytes
            digest = hashlib.sha256(payload).digest()
            if digest in self._digests:
                self.repeated_batches += 1
                return
            self._digests.add(digest)
        self._batches[signal].append((payload, place))
        self._batch_bytes[signal] += len(payload)
        if self._batch_bytes[signal] >= PIECE_BYTES:
            self._submit(signal)

    def add_rows(self, table: str, rows: Sequence[Mapping[str, Any]]) -> None:
        if table in ("spans", "aggregates") or table not in SCHEMAS:
            raise ValueError(f"Rows can't be added to {table!r}")
        self._rows[table].extend(rows)

    def finish(self) -> dict[str, int]:
        for signal in list(self._batches):
            self._submit(signal)
        while self._decoding:
            self._collect()
        counts = self._write_spans()
        counts["logs"] = write_table(self._folder, "logs", self._with_rows("logs"))
        counts["metrics"] = write_table(self._folder, "metrics", _number_series(self._with_rows("metrics")))
        self._rows["entities"] = self._rows["entities"] or [*self._sightings.rows()]
        for table in SCHEMAS.keys() - counts.keys():
            rows = from_rows(table, self._rows[table])
            counts[table] = write_table(self._folder, table, [rows if table == "commits" else rows.sort_by("time_ns")])
        return {table: counts[table] for table in SCHEMAS}

    def _submit(self, signal: str) -> None:
        file = self._scratch / f"{signal}-{len(self._files[signal])}.arrow"
        self._files[signal].append(file)
        self._decoding.append(self._workers.submit(_decode_piece, signal, self._batches.pop(signal), file))
        self._batch_bytes[signal] = 0
        if len(self._decoding) > _WORKERS:
            self._collect()

    def _collect(self) -> None:
        piece = self._decoding.popleft().result()
        self._sightings.see_senders(piece.senders)
        if piece.spans and piece.spans[0].num_rows:
            self._outlines.append(piece.spans[0])
            self._ids.append(piece.spans[1])

    def _write_spans(self) -> dict[str, int]:
        if not self._ids:
            return {table: write_table(self._folder, table, []) for table in ("spans", "aggregates")}
        joins = join_spans(self._ids)
        self._ids.clear()
        self.repeated_spans = int((~joins.kept).sum())
        narrow = pa.concat_tables(self._outlines)
        self._outlines.clear()
        spans = Outline(narrow.filter(joins.kept) if self.repeated_spans else narrow, joins.columns["parent_row"])
        del narrow
        peer = resolve_peers(spans, {row["name"] for row in self._rows["entities"]})
        writing = self._workers.submit(write_table, self._folder, "spans", _joined(self._pieces("traces"), joins, peer))
        self._sightings.see_peers(spans, peer)
        jobs = [row["name"] for row in self._rows["entities"] if row.get("kind") == "job"]
        return {
            "aggregates": write_table(self._folder, "aggregates", [aggregate(spans, peer, jobs)]),
            "spans": writing.result(),
        }

    def _pieces(self, signal: str) -> Iterator[pa.Table]:
        for file in self._files[signal]:
            with pa.OSFile(str(file)) as source:
                piece = pa.ipc.open_stream(source).read_all()
            file.unlink()
            yield piece

    def _with_rows(self, table: str) -> Iterator[pa.Table]:
        """The pieces of logs or metrics, and then the rows that a runtime added, in one schema."""
        rows = self._rows[table]
        added = from_rows(table, rows)
        if table == "metrics":
            identities = [hash(frozenset(dict(row.get("attributes") or {}).items())) % 2**64 for row in rows]
            added = added.drop_columns("series").append_column("identity", pa.array(identities, pa.uint64()))
        schema = added.schema
        for name in ("resource", "envelope"):  # spelled out, these would be most of a piece
            schema = schema.set(
                schema.get_field_index(name), pa.field(name, pa.dictionary(pa.int32(), schema.field(name).type))
            )
        for piece in self._pieces(table):
            yield piece.select(schema.names).cast(schema)
        yield added.cast(schema)


def _decode_piece(signal: str, batches: list[tuple[bytes, str]], file: Path) -> _Piece:
    try:
        table, ids = _decode(signal, [payload for payload, _ in batches])
    except (ValueError, DecodeError):
        for payload, place in batches:
            try:
                _decode(signal, [payload])
            except (ValueError, DecodeError) as error:
                raise BadInput(f"{place}: this batch of {SIGNALS[signal].table} is damaged ({error}).") from error
        raise
    with pa.ipc.new_stream(str(file), table.schema) as stream:
        stream.write_table(table)
    senders = table.select(["resource", "start_ns" if ids else "time_ns"]).rename_columns(["resource", "time_ns"])
    return _Piece(signal, file, senders, (table.select(outline.COLUMNS), ids) if ids else None)


def _decode(signal: str, payloads: list[bytes]) -> tuple[pa.Table, SpanIds | None]:
    if signal == "traces":
        return decode_spans(payloads)
    return decode_logs(payloads) if signal == "logs" else decode_metrics(payloads), None


def _joined(pieces: Iterable[pa.Table], joins: Joins, peer: Coded) -> Iterator[pa.Table]:
    """The pieces of spans without duplicates, and with what the whole run says of each span."""
    received = written = 0
    for piece in pieces:
        kept = joins.kept[received : received + piece.num_rows]
        received += piece.num_rows
        spans = (piece if kept.all() else piece.filter(kept)).drop_columns("peer")
        rows = slice(written, written + spans.num_rows)
        written += spans.num_rows
        for name, column in joins.columns.items():
            spans = spans.append_column(name, pa.array(column[rows]))
        yield spans.append_column("peer", encoded(peer.labels, peer.codes[rows]))


def _number_series(pieces: Iterable[pa.Table]) -> Iterator[pa.Table]:
    known: dict[tuple[object, ...], int] = {}
    for piece in pieces:
        keys = piece.select(_SERIES).unify_dictionaries().append_column("row", pa.array(np.arange(piece.num_rows)))
        groups = keys.group_by(_SERIES, use_threads=False).aggregate([("row", "list")])
        found = [
            known.setdefault(key, len(known)) for key in zip(*(groups[c].to_pylist() for c in _SERIES), strict=True)
        ]
        rows = groups["row_list"].combine_chunks()
        series = np.zeros(piece.num_rows, np.int32)
        series[numbers(rows.flatten())] = np.repeat(found, numbers(rows.value_lengths()))
        yield piece.append_column("series", pa.array(series))
