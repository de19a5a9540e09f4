"""Which traces a task shows. The choice never sees the label, and reads only the spans' narrow columns.

A stratum is an operation, an outcome and a phase. Strata that grew at the onset weigh most, and their healthy
counterparts next. Traces are then picked one by one, each for what it adds to the strata that are still thin.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from faultreel.recording.schemas import MILLISECOND, MISSING, ROOT
from faultreel.redaction.scrubbed import ScrubbedRun
from faultreel.tasks.window import TaskWindow
from faultreel.telemetry.arrays import Floats, Ints, Mask, combined_key, group_count
from faultreel.telemetry.comparison import OK, outcomes
from faultreel.telemetry.thresholds import STRONG_LAG_MS

_WEIGHT = np.array([0.3, 0.05, 0.4, 0.8])  # of a stratum, by its outcome
_WEIGHT_OF_GROWTH = np.array([0.0, 3.0, 8.0, 8.0])
_CANDIDATES_PER_STRATUM = 100
_MOST_CANDIDATES = 6000
_MOST_PICKED = 300  # the strata are covered by then, and further traces come in seeded order
_MOMENTS = 20
_CROWDING = 0.7  # each pick makes its moment worth less, or one hiccup of the machine would fill the sample


@dataclass(frozen=True)
class TraceOrder:
    """Traces, most telling first, and how to find their spans."""

    traces: Ints
    sizes: Ints
    trace_of_row: Ints  # -1 for a span that no task shows
    waited_ms: dict[int, float]  # by row: how long a consumer's message lay in its queue

    def rows(self, first: int, last: int) -> Ints:
        return np.flatnonzero(np.isin(self.trace_of_row, self.traces[first:last]))


def order_traces(run: ScrubbedRun, window: TaskWindow, seed: int) -> TraceOrder:
    def column(name: str) -> NDArray[Any]:
        return np.asarray(run.arrow("spans", [name])[name])

    trace, parent, link, start, end = map(column, ("trace_no", "parent_row", "link_row", "start_ns", "end_ns"))
    operation, service_of = _operations(run, parent == ROOT)

    # A span that had not ended by the revert is left out, as it would be from a backend at that moment.
    shown = (start < window.end) & (end <= window.revert)
    unfit = (start < window.start) | (shown & (parent >= 0) & ~shown[parent.clip(0)])
    shown &= ~_any_by_trace(trace, unfit)[trace]
    sizes = np.bincount(trace[shown], minlength=trace.max(initial=0) + 1)

    linked = np.flatnonzero(link >= 0)
    waited = (start[linked] - end[link[linked]]).clip(0) / MILLISECOND
    took = ((end - start) / MILLISECOND).astype(np.float32)
    took[linked] += np.where(waited > STRONG_LAG_MS, waited, 0)
    during = start >= window.onset
    outcome = outcomes(operation, took, column("error"), shown & ~during)
    stratum = (operation * 8 + during * np.int32(4) + outcome)[shown]

    draw = np.random.default_rng(seed).random(len(sizes))
    # A trace with a missing parent is worth showing only where whole ones can't tell the same.
    cut = _any_by_trace(trace, parent == MISSING)
    cost = (sizes + 3) ** 0.75 * np.where(cut, 4, 1)
    began = np.full(len(sizes), window.end)
    np.minimum.at(began, trace, start)
    moment = (began - window.start) // ((window.end - window.start) // _MOMENTS + 1)
    picked = _pick(trace[shown], stratum, service_of, draw, cost, moment)
    rest = np.setdiff1d(np.flatnonzero(sizes), picked, assume_unique=True)
    order = np.concatenate([picked, rest[np.argsort(draw[rest] + cut[rest])]])
    waits = dict(zip(linked.tolist(), waited.tolist(), strict=True))
    return TraceOrder(order, sizes[order], np.where(shown, trace, -1), waits)


def _any_by_trace(trace: Ints, flagged: Mask) -> Mask:
    return np.bincount(trace[flagged], minlength=trace.max(initial=0) + 1) > 0


def _operations(run: ScrubbedRun, is_root: Mask) -> tuple[Ints, Ints]:
    """Each span's operation (service, peer, masked name, root or not), and each operation's service."""
    ends = run.frame("spans", ["service", "peer"], categorical=True)
    service, peer, name = pd.Categorical(ends["service"]), pd.Categorical(ends["peer"]), run.signatures("spans", "name")
    operation = pd.factorize(combined_key(service.codes, peer.codes, name.codes, is_root))[0].astype(
        np.int64, copy=False
    )
    service_of = np.zeros(group_count(operation), np.int64)
    service_of[operation] = service.codes
    return operation, service_of


def _weights(counts: Ints, service_of: Ints) -> Floats:
    """From the number of spans by operation, phase and outcome, to a weight for each."""
    totals = counts.sum(axis=2)
    shares = counts / totals.clip(1)[:, :, None]
    growth = (shares[:, 1] - shares[:, 0]).clip(0) * counts[:, 1] / (counts[:, 1] + 3)
    weights = np.tile(_WEIGHT, (len(counts), 2, 1))
    weights[:, 1] += _WEIGHT_OF_GROWTH * np.sqrt(growth)
    traffic = (totals + 5) / totals.sum(axis=0).clip(1)
    weights[:, 1, OK] += 2 * (traffic[:, 1] / traffic[:, 0] - 1.5).clip(0, 1)
    weights[:, 0, OK] += 0.25 * weights[:, 1].max(axis=1)
    # Having many operations must not earn a service more of the task.
    fair: Floats = weights / np.sqrt(np.bincount(service_of))[service_of, None, None]
    return fair.ravel()


def _pick(trace: Ints, stratum: Ints, service_of: Ints, draw: Floats, cost: Floats, moment: Ints) -> Ints:
    counts = np.bincount(stratum, minlength=len(service_of) * 8)
    weights = _weights(counts.reshape(-1, 2, 4), service_of)
    # A trace's random number times a stratum's size estimates its rank in that stratum, with no sort of all spans.
    rank = np.full(len(draw), np.inf)
    np.minimum.at(rank, trace, draw[trace] * (counts / np.sqrt(weights))[stratum])
    candidates = np.flatnonzero(rank < _CANDIDATES_PER_STRATUM)
    candidates = candidates[np.argsort(rank[candidates], kind="stable")[:_MOST_CANDIDATES]]

    place = np.full(len(draw), -1, np.int32)
    place[candidates] = np.arange(len(candidates))
    rows = np.flatnonzero(place[trace] >= 0)
    owner, part = np.divmod(np.unique(place[trace[rows]].astype(np.int64) * len(counts) + stratum[rows]), len(counts))

    worth, covered, picked = 1 / cost[candidates], np.zeros(len(counts)), []
    for _ in range(min(len(candidates), _MOST_PICKED)):
        gain = np.bincount(owner, weights[part] / (1 + covered[part]) ** 2, len(candidates))
        # Rounded, so that the last bits of a sum can't pick another trace on another machine.
        best = int(np.argmax((gain * worth).round(9)))
        covered[part[owner == best]] += 1
        worth[moment[candidates] == moment[candidates[best]]] *= _CROWDING
        worth[best] = -1
        picked.append(best)
    return candidates[picked]
