"""A smaller copy of a recording, for shipping: fewer traces, each of them whole, and everything else as it was."""

import shutil
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa

from faultreel.errors import BadInput
from faultreel.recording.schemas import ROOT
from faultreel.recording.store import Recording, Run, run_folder, write_manifest
from faultreel.recording.writing import new_folder, write_table

_LONGEST_LINK_CHAIN = 8


def thin(recording: Recording, out: Path, keep_share: float, seed: int = 0) -> Recording:
    """Keep about this share of the traces, chosen by the seed alone. Aggregates still count every span."""
    if not 0 < keep_share <= 1:
        raise BadInput(f"The share of traces to keep must be above 0 and at most 1, not {keep_share}.")
    recording.check()
    with new_folder(out) as folder:
        left_behind = shutil.ignore_patterns("spans.parquet", "task", ".*")
        shutil.copytree(recording.folder, folder, ignore=left_behind, copy_function=shutil.copyfile, dirs_exist_ok=True)
        for name, run in recording.runs.items():
            write_table(run_folder(folder, name), "spans", _kept_spans(run, keep_share, seed))
        share = keep_share * (recording.manifest.thinned or 1)
        write_manifest(folder, recording.manifest.model_copy(update={"thinned": share}))
    return Recording.open(out)


def _kept_spans(run: Run, keep_share: float, seed: int) -> Iterator[pa.Table]:
    joins = run.arrow("spans", ["trace_no", "link_row"])
    trace, link = joins["trace_no"].to_numpy(), joins["link_row"].to_numpy()
    chosen = np.random.default_rng(abs(seed)).random(trace.max(initial=-1) + 1) < keep_share
    for _ in range(_LONGEST_LINK_CHAIN):  # a consumer's trace goes with the trace that sent it the message
        chosen[trace[link >= 0]] = chosen[trace[link[link >= 0]]]
    kept = chosen[trace]
    new_trace = np.cumsum(chosen) - 1
    new_row = np.where(kept, np.cumsum(kept) - 1, ROOT)
    first = 0
    for batch in run.batches("spans"):
        spans = pa.Table.from_batches([batch]).filter(kept[first : first + batch.num_rows])
        first += batch.num_rows
        for name, renumbered in (("trace_no", new_trace), ("parent_row", new_row), ("link_row", new_row)):
            old = spans[name].to_numpy()
            new = pa.array(np.where(old < 0, old, renumbered[old.clip(0)]), pa.int32())
            spans = spans.set_column(spans.schema.get_field_index(name), name, new)
        yield spans
