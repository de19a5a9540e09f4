"""A smaller copy of a recording: fewer traces, each of them whole. The choice never sees the label."""

import shutil
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from faultreel.errors import BadInput
from faultreel.recording.schemas import ANY_SCHEMA, MILLISECOND, OUTLINE, ROOT, renumbered
from faultreel.recording.store import Recording, Run, run_folder, write_manifest
from faultreel.recording.writing import new_folder, write_table
from faultreel.telemetry.arrays import Ints, Mask
from faultreel.telemetry.comparison import SLOW, outcomes

_LONGEST_LINK_CHAIN = 8
# How much tasks, reports and episodes look at each phase's traces. In the phases listed they need every log line too.
_USE = {
    "incident": {"baseline": 0.6, "incident": 1.0, "recovery": 0.5},
    "control": {},
    "branch": {"incident": 0.2, "recovery": 0.6},
}
_LITTLE_USE = 0.02
# An experiment is judged by its requests and promises, and keeps none of these.
_TELEMETRY = ("spans", "logs", "metrics", "aggregates", "processes", "connections")


def thin(recording: Recording, out: Path, keep_share: float, seed: int = 0) -> Recording:
    """Keep about this share of the incident run's spans, and less of the other runs'. Analysis loses nothing."""
    if not 0 < keep_share <= 1:
        raise BadInput(f"The share of traces to keep must be above 0 and at most 1, not {keep_share}.")
    recording.check()
    with new_folder(out) as folder:
        left_behind = shutil.ignore_patterns("spans.parquet", "logs.parquet", "report.html", "task", ".*")
        shutil.copytree(recording.folder, folder, ignore=left_behind, copy_function=shutil.copyfile, dirs_exist_ok=True)
        orders = {
            name: _StratifiedOrder(run, _USE.get(name, _USE["branch"]), seed) for name, run in recording.runs.items()
        }
        spans_per_use = keep_share * recording.incident.count("spans") / (orders["incident"].use or 1)
        chosen = {name: each.first(spans_per_use * each.use) for name, each in orders.items()}
        for name, run in recording.runs.items():
            if name in recording.branches and (run.info.without or run.info.remedy):
                for table in _TELEMETRY:
                    write_table(run_folder(folder, name), table, [])
                continue
            write_table(run_folder(folder, name), "spans", _kept_spans(run, chosen[name]))
            write_table(run_folder(folder, name), "logs", _kept_logs(run, chosen[name], orders[name].phases))
            if name in ("incident", "control") and not recording.manifest.thinned:
                outline = run.batches("spans", ANY_SCHEMA[OUTLINE].names)
                write_table(run_folder(folder, name), OUTLINE, (pa.Table.from_batches([each]) for each in outline))
        share = chosen["incident"].mean() if len(chosen["incident"]) else 1
        thinned = float(share) * (recording.manifest.thinned or 1)
        write_manifest(folder, recording.manifest.model_copy(update={"thinned": thinned}))
    return Recording.open(out)


class _StratifiedOrder:
    """A run's traces in the order in which they are kept.

    A stratum is an operation, an outcome and a phase. Each keeps spans in proportion to the square root of its number,
    so that rare operations and failures survive, and common ones stay the more common.
    """

    def __init__(self, run: Run, use_by_phase: dict[str, float], seed: int) -> None:
        self.phases = use_by_phase.keys() & run.info.phases.keys()
        columns = ["trace_no", "link_row", "start_ns", "end_ns", "service", "peer", "name", "error"]
        spans = run.frame("spans", columns, categorical=True)
        trace = spans["trace_no"].to_numpy()
        self._sender = _senders(trace, spans["link_row"].to_numpy())
        group = self._sender[trace]
        use = np.full(len(spans), _LITTLE_USE)
        for phase in self.phases:
            use[_in_phase(run, phase, spans["start_ns"].to_numpy())] = use_by_phase[phase]
        draw = pd.Series(np.random.default_rng(abs(seed)).random(len(self._sender))[group])
        strata = draw.groupby([*_operation_and_outcome(run, spans), use])
        priority = (strata.rank(method="dense") - 1 + draw) / np.sqrt(strata.transform("nunique")) / use
        self._priority = np.full(len(self._sender), np.inf)
        np.minimum.at(self._priority, group, priority.to_numpy())
        self._sizes = np.bincount(group, minlength=len(self._sender))
        self.use = float(use.sum())

    def first(self, span_count: float) -> Mask:
        """By trace number, whether it is among the first that together hold this many spans."""
        order = np.argsort(self._priority, kind="stable")
        chosen = np.zeros(len(order), bool)
        chosen[order] = self._sizes[order].cumsum() - self._sizes[order] < span_count
        return chosen[self._sender]


def _senders(trace: Ints, link: Ints) -> Ints:
    """For each trace, the one that it goes with: its own number, or that of the trace that sent it a message."""
    sender = np.arange(trace.max(initial=-1) + 1)
    for _ in range(_LONGEST_LINK_CHAIN):
        sender[trace[link >= 0]] = sender[trace[link[link >= 0]]]
    return sender


def _operation_and_outcome(run: Run, spans: pd.DataFrame) -> tuple[Ints, Ints]:
    names, start = spans["name"].cat, spans["start_ns"].to_numpy()
    shape = pd.factorize(names.categories.str.replace(r"\w*\d\w*", "", regex=True))[0][names.codes.to_numpy()]
    operation = np.asarray(spans.groupby(["service", "peer", shape], observed=True).ngroup())
    healthy = _in_phase(run, "baseline", start) if "baseline" in run.info.phases else np.ones(len(spans), bool)
    outcome = outcomes(
        operation, (spans["end_ns"].to_numpy() - start) / MILLISECOND, spans["error"].to_numpy(), healthy
    )
    return operation, np.maximum(outcome, SLOW)  # what is merely slow is common enough to survive


def _in_phase(run: Run, phase: str, times: Ints) -> Mask:
    window = run.info.phases[phase]
    return (times >= window.start_ns) & (times < window.end_ns)


def _kept_spans(run: Run, chosen: Mask) -> Iterator[pa.Table]:
    kept = chosen[run.arrow("spans", ["trace_no"])["trace_no"].to_numpy()]
    new_trace, new_row = np.cumsum(chosen) - 1, np.where(kept, np.cumsum(kept) - 1, ROOT)
    for batch in run.batches("spans"):
        spans = pa.Table.from_batches([batch]).filter(chosen[batch["trace_no"].to_numpy()])
        yield renumbered(spans, trace_no=new_trace, parent_row=new_row, link_row=new_row)


def _kept_logs(run: Run, chosen: Mask, whole_phases: set[str]) -> Iterator[pa.Table]:
    """Outside the phases whose lines are counted or shown, a line goes with its trace. Analysis counts errors."""
    ids = run.arrow("spans", ["trace_id", "trace_no"])
    dropped = ids["trace_id"].filter(~chosen[ids["trace_no"].to_numpy()]).unique()
    for batch in run.batches("logs"):
        kept = ~np.asarray(pc.is_in(batch["trace_id"], dropped)) | np.asarray(pc.equal(batch["severity"], "ERROR"))
        for phase in whole_phases:
            kept |= _in_phase(run, phase, batch["time_ns"].to_numpy())
        yield pa.Table.from_batches([batch]).filter(kept)
