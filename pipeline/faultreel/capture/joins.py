"""Which span is whose parent, worked out once so that nothing later has to join on ids."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from faultreel.capture.otlp.columns import Numbers, numbers
from faultreel.capture.otlp.spans import SpanIds
from faultreel.recording.schemas import MISSING, ROOT

_BLOCK_BITS = 12  # traces are searched 4,096 at a time, which keeps each hash table in the processor's cache


@dataclass(frozen=True)
class Joins:
    kept: Numbers  # for each span received, whether it is the first with its ids
    columns: dict[str, Numbers]  # of the spans that are kept


def join_spans(pieces: Sequence[SpanIds]) -> Joins:
    span, parent, linked, link_span = (
        np.concatenate([getattr(piece, name) for piece in pieces]) for name in ("span", "parent", "linked", "link_span")
    )
    traces = pa.chunked_array([_keys(each.trace) for each in pieces] + [_keys(each.link_trace) for each in pieces])
    trace_numbers = np.concatenate([numbers(chunk.indices) for chunk in traces.dictionary_encode().chunks])
    trace, link_trace = trace_numbers[: len(span)], trace_numbers[len(span) :]

    first, parent_row, link_target = _find(trace, span, [(trace, span), (trace, parent), (link_trace, link_span)])
    kept = (first == np.arange(len(span))) | (span == 0)
    link_row = np.full(len(span), ROOT, np.int32)
    link_row[linked] = link_target
    renumbered = np.cumsum(kept, dtype=np.int32) - 1
    parent_row = np.where(parent_row < 0, MISSING, renumbered[parent_row])
    parent_row[(parent == 0) | (parent == span)] = ROOT
    link_row = np.where(link_row < 0, ROOT, renumbered[link_row])
    return Joins(kept, {"trace_no": trace[kept], "parent_row": parent_row[kept], "link_row": link_row[kept]})


def _find(trace: Numbers, span: Numbers, questions: list[tuple[Numbers, Numbers]]) -> list[Numbers]:
    """For each pair of a trace number and a span id, the first row that has them, or -1."""
    count = (int(trace.max()) >> _BLOCK_BITS) + 1
    blocks = _blocks(trace, count)
    asked = [blocks if traces is trace else _blocks(traces, count) for traces, _ in questions]
    answers = [np.full(len(traces), -1, np.int32) for traces, _ in questions]
    for block, rows in enumerate(blocks):
        wanted = [_pairs(*question, each[block]) for question, each in zip(questions, asked, strict=True)]
        places = pc.index_in(pa.concat_arrays(wanted), _pairs(trace, span, rows)).fill_null(-1)
        found = np.split(np.append(rows, -1)[numbers(places)], np.cumsum([len(each) for each in wanted]))
        for answer, each, part in zip(answers, asked, found, strict=False):
            answer[each[block]] = part
    return answers


def _blocks(trace: Numbers, count: int) -> list[Numbers]:
    block = np.minimum(trace >> _BLOCK_BITS, count).astype(np.min_scalar_type(count))
    return np.split(np.argsort(block, kind="stable"), np.bincount(block, minlength=count).cumsum())[:count]


def _pairs(trace: Numbers, span: Numbers, rows: Numbers) -> pa.Array:
    return _keys(np.column_stack([trace[rows].astype(np.uint64), span[rows]]))


def _keys(words: Numbers) -> pa.Array:
    return pa.FixedSizeBinaryArray.from_buffers(pa.binary(16), len(words), [None, pa.py_buffer(words)])
