"""The spans of one or more runs as numpy columns, with names as integer codes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from faultreel.recording.schemas import MISSING, SPAN_KINDS
from faultreel.recording.store import Run
from faultreel.telemetry.arrays import Ints, Mask, as_dictionary
from faultreel.telemetry.thresholds import MAX_SPANS

UNSPECIFIED, _INTERNAL, SERVER, CLIENT, PRODUCER, CONSUMER = range(len(SPAN_KINDS))
NOBODY = 0  # the code of the empty name
_COLUMNS = ["trace_id", "start_ns", "end_ns", "service", "name", "kind", "error", "peer", "status_message"]
_COLUMNS += ["version", "instance"]
_JOINS = ["parent_row", "link_row"]
_SCATTER = 2_654_435_761  # Knuth's multiplier, so that a sample doesn't beat in step with periodic traffic


@dataclass(frozen=True)
class Spans:
    entities: list[str]  # what `service` and `peer` index
    names: list[str]  # what `name` indexes
    messages: list[str]  # what `message` indexes
    trace_id: pa.ChunkedArray
    run: Ints
    start: Ints
    end: Ints
    service: Ints
    peer: Ints
    name: Ints
    message: Ints
    version: Ints  # equal codes are equal versions
    instance: Ints  # likewise
    kind: Ints
    error: Mask
    parent: Ints  # a row, or below 0
    link: Ints

    def __len__(self) -> int:
        return len(self.run)


def read_spans(runs: Sequence[Run]) -> Spans:
    share = min(1.0, MAX_SPANS / max(1, *(run.count(run.all_spans) for run in runs)))
    return spans_of([_sample(run, share) for run in runs])


def spans_of(tables: Sequence[pa.Table]) -> Spans:
    """From a table for each run, with the columns of an outline."""
    table = pa.concat_tables(tables)
    sizes = [part.num_rows for part in tables]
    run = np.repeat(np.arange(len(tables)), sizes)
    offset = (np.cumsum(sizes) - sizes)[run]
    parent, link = (np.where(rows >= 0, rows + offset, rows) for rows in (table[name].to_numpy() for name in _JOINS))
    entities, (service, peer) = _encode(table["service"], table["peer"])
    names, (name,) = _encode(table["name"])
    messages, (message,) = _encode(table["status_message"])
    kinds, (kind,) = _encode(table["kind"])
    _, (version,) = _encode(table["version"])
    _, (instance,) = _encode(table["instance"])
    kind = np.array([SPAN_KINDS.index(text) if text in SPAN_KINDS else UNSPECIFIED for text in kinds])[kind]
    end = np.maximum(table["start_ns"].to_numpy(), table["end_ns"].to_numpy())
    return Spans(
        entities=entities,
        names=names,
        messages=messages,
        trace_id=table["trace_id"],
        run=run,
        start=work_starts(table["start_ns"].to_numpy(), end, link, kind == CONSUMER),
        end=end,
        service=service,
        peer=peer,
        name=name,
        message=message,
        version=version,
        instance=instance,
        kind=kind,
        error=table["error"].to_numpy(),
        parent=parent,
        link=link,
    )


def work_starts(start: Ints, end: Ints, link: Ints, is_consumer: Mask) -> Ints:
    """Some consumers open their span as they begin to wait. The time before the message was sent is idle, not work."""
    rows = np.flatnonzero(is_consumer & (link >= 0))
    starts = start.copy()
    starts[rows] = np.maximum(start[rows], np.minimum(start[link[rows]], end[rows]))
    return starts


def _sample(run: Run, share: float) -> pa.Table:
    if share == 1:
        return run.arrow(run.all_spans, _COLUMNS + _JOINS, categorical=True)
    pieces, kept = [], []
    for batch in run.batches(run.all_spans, [*_COLUMNS, *_JOINS, "trace_no"], categorical=True):
        kept.append(batch["trace_no"].to_numpy().astype(np.uint32) * np.uint32(_SCATTER) < share * 2**32)
        pieces.append(batch.filter(kept[-1]))
    table = pa.Table.from_batches(pieces)
    keep = np.concatenate(kept)
    new_row = np.where(keep, np.cumsum(keep, dtype=np.int32) - 1, np.int32(MISSING))
    sample = table.select(_COLUMNS)
    for name in _JOINS:
        rows = table[name].to_numpy()
        sample = sample.append_column(name, pa.array(np.where(rows >= 0, new_row[rows], rows)))
    return sample


def _encode(*columns: pa.ChunkedArray) -> tuple[list[str], list[Ints]]:
    """The sorted texts of the columns, "" first, and each column as indexes into them."""
    arrays = [as_dictionary(column) for column in columns]
    texts = sorted({"", *(text for array in arrays for text in array.dictionary.to_pylist())})
    code = {text: index for index, text in enumerate(texts)}
    return texts, [
        np.array([code[text] for text in array.dictionary.to_pylist()], np.int64)[array.indices.to_numpy()]
        for array in arrays
    ]
