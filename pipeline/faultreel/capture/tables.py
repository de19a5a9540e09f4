"""From batches and rows to the tables of a run, in bounded memory.

Batches are decoded a piece at a time, and each piece waits on disk. Only the ids and a few narrow columns of the spans
stay in memory, for the work that needs the whole run: duplicates, parents, peers and aggregates.
"""

import hashlib
import shutil
import tempfile
from collections import defaultdict, deque
from collections.abc import Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any, Self

import pyarrow as pa

from faultreel.capture.aggregates import aggregate
from faultreel.capture.entities import Sightings
from faultreel.capture.joins import join_spans
from faultreel.capture.otlp.spans import SpanIds
from faultreel.capture.outline import Outline
from faultreel.capture.peers import resolve_peers
from faultreel.capture.pieces import Kept, final_logs, final_metrics, final_spans, save_piece
from faultreel.capture.spool import Spool
from faultreel.recording.schemas import SCHEMAS, from_rows
from faultreel.recording.writing import write_table

PIECE_BYTES = 12 << 20
_WORKERS = 2


def build_run(spool_folder: Path, run_folder: Path) -> dict[str, int]:
    """Write every table of a run from its spool, and count their rows. A cut-off last record is left out."""
    spool = Spool(spool_folder)
    with RunBuilder(run_folder) as builder:
        for signal, payload, place in spool.batches():
            builder.add_batch(signal, payload, place)
        for table, rows in spool.rows():
            builder.add_rows(table, rows)
        return builder.finish()


class RunBuilder:
    def __init__(self, run_folder: Path) -> None:
        self.repeated_spans = self.repeated_batches = 0
        self._folder = run_folder
        self._batches: dict[str, list[tuple[bytes, str]]] = defaultdict(list)
        self._batch_bytes: dict[str, int] = defaultdict(int)
        self._digests: set[bytes] = set()
        self._rows: dict[str, list[Mapping[str, Any]]] = defaultdict(list)
        self._decoding: deque[Future[Kept]] = deque()
        self._files: dict[str, list[Path]] = defaultdict(list)
        self._outlines: list[pa.Table] = []
        self._ids: list[SpanIds] = []
        self._sightings = Sightings()
        self._log_senders: set[str] = set()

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
        aliases = {} if self._rows["entities"] else self._sightings.aliases()
        logs = final_logs(self._files["logs"], self._unsent_output())
        metrics = final_metrics(self._files["metrics"], self._rows["metrics"], aliases)
        counts |= {
            "logs": write_table(self._folder, "logs", logs),
            "metrics": write_table(self._folder, "metrics", metrics),
        }
        self._rows["entities"] = self._rows["entities"] or [*self._sightings.rows()]
        for table in SCHEMAS.keys() - counts.keys():
            rows = from_rows(table, self._rows[table])
            counts[table] = write_table(self._folder, table, [rows if table == "commits" else rows.sort_by("time_ns")])
        return {table: counts[table] for table in SCHEMAS}

    def _unsent_output(self) -> list[Mapping[str, Any]]:
        """What a runtime saw processes print. A store or broker that sends its log too would have each line twice."""
        kinds = {row["name"]: row.get("kind") for row in self._rows["entities"]}
        twice = {name for name in self._log_senders if kinds.get(name) in ("store", "queue")}
        return [row for row in self._rows["logs"] if row["service"] not in twice or row["severity"] == "ERROR"]

    def _submit(self, signal: str) -> None:
        file = self._scratch / f"{signal}-{len(self._files[signal])}.arrow"
        self._files[signal].append(file)
        self._decoding.append(self._workers.submit(save_piece, signal, self._batches.pop(signal), file))
        self._batch_bytes[signal] = 0
        if len(self._decoding) > _WORKERS:
            self._collect()

    def _collect(self) -> None:
        piece = self._decoding.popleft().result()
        self._sightings.see_senders(piece.senders)
        self._log_senders |= piece.log_senders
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
        narrow = narrow.filter(joins.kept) if self.repeated_spans else narrow
        spans = Outline(narrow, joins.columns["parent_row"], joins.columns["link_row"])
        del narrow
        peer = resolve_peers(spans, {row["name"] for row in self._rows["entities"]})
        writing = self._workers.submit(
            write_table, self._folder, "spans", final_spans(self._files["traces"], joins, peer)
        )
        self._sightings.see_peers(spans, peer)
        jobs = [row["name"] for row in self._rows["entities"] if row.get("kind") == "job"]
        return {
            "aggregates": write_table(self._folder, "aggregates", [aggregate(spans, peer, jobs)]),
            "spans": writing.result(),
        }
