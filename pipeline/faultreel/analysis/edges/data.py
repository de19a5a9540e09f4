"""Edges along which harm travels as data: a new version answers quickly and well, and those who read it then fail.

Deploys are common, so that one came shortly before some trouble is not enough. The trouble must begin with the reader's
first answer from the new version, last for as long as it gets answers from it, and have no nearer explanation.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from faultreel.analysis.chain import Edge
from faultreel.analysis.findings import Finding
from faultreel.analysis.observations import Observations
from faultreel.analysis.signals import CRASHES
from faultreel.recording.schemas import SECOND
from faultreel.telemetry.arrays import Ints
from faultreel.telemetry.comparison import BASELINE, INCIDENT

_SOON = 5 * SECOND
_EARLY = 0.05  # of a finding's failures, the most that may come before the first answer
_STILL_FAILING = 0.25  # of the incident's share of failures, the least at the time of the last answer


@dataclass(frozen=True)
class _Turn:
    """A reader began to fail once it had read from a new version."""

    reader: str
    failures: Finding
    read_ns: int


def data_edges(seen: Observations, supplier: str) -> Iterator[Edge]:
    readers = [user for user, used in seen.call_rates if used == supplier]
    turns = [turn for reader in readers if (turn := _turn(seen, supplier, reader))]
    # A reader that was changed itself may have broken itself, so it takes another to speak against the supplier.
    if all(_was_changed(seen, turn) for turn in turns):
        return
    for turn in turns:
        after = max(turn.failures.since_ns - turn.read_ns, 0) / SECOND
        evidence = turn.failures.evidence(
            f"that began {after:.1f} s after {turn.reader} first read from a new version of {supplier}, "
            "and went on for as long as it did"
        )
        yield Edge(cause=supplier, effect=turn.reader, kind="data", required=turn.failures.strong, evidence=evidence)


def _turn(seen: Observations, supplier: str, reader: str) -> _Turn | None:
    failures = _own_failures(seen, reader)
    crashed = any(signal.name in CRASHES for signal in seen.signals_of(reader))
    if failures is None or crashed or any(each.strong for each in seen.select("call", reader, supplier)):
        return None
    failed_ns = seen.traffic.spans.start[failures.spans]
    for read_ns in _reads_by_new_version(seen, supplier, reader):
        first, last = int(read_ns.min()), int(read_ns.max())
        follows = np.mean(failed_ns < first) <= _EARLY and failures.since_ns <= first + _SOON
        overall = _failing(seen, reader, first, int(failed_ns.max()))
        if follows and _failing(seen, reader, last - _SOON, last) >= _STILL_FAILING * overall:
            return _Turn(reader, failures, first)
    return None


def _own_failures(seen: Observations, reader: str) -> Finding | None:
    """Errors that no callee accounts for: in its own work, or in calls to it that it never gets to serve."""
    refused = [each for each in seen.select("call", source=reader) if each.inside < 0.5]
    return next(
        (each for each in [*seen.select("request", reader, reader), *refused] if each.symptom == "errors"), None
    )


def _reads_by_new_version(seen: Observations, supplier: str, reader: str) -> list[Ints]:
    """When the reader got answers, for each version that answered it in the incident and not in the baseline."""
    spans, calls = seen.traffic.spans, seen.traffic.calls
    between = (calls.caller == spans.entities.index(reader)) & (calls.callee == spans.entities.index(supplier))
    rows = np.flatnonzero(between & (calls.answer >= 0) & ~calls.failed & (spans.run[calls.span] == 0))
    version, period = spans.version[seen.traffic.requests.span[calls.answer[rows]]], seen.blame.calls.period[rows]
    old = version[period == BASELINE]
    if not len(old):
        return []
    new = np.setdiff1d(version[period == INCIDENT], old)
    return [spans.start[calls.span[rows[version == each]]] for each in new]


def _failing(seen: Observations, reader: str, start_ns: int, end_ns: int) -> float:
    """Of the reader's requests and of the calls that it left unanswered, the share that failed."""
    spans, requests, calls = seen.traffic.spans, seen.traffic.requests, seen.traffic.calls
    code = spans.entities.index(reader)
    tries = np.concatenate(
        [requests.span[requests.entity == code], calls.span[(calls.callee == code) & (calls.answer < 0)]]
    )
    tries = tries[(spans.run[tries] == 0) & (spans.start[tries] >= start_ns) & (spans.start[tries] <= end_ns)]
    return float(spans.error[tries].sum() / max(len(tries), 1))


def _was_changed(seen: Observations, turn: _Turn) -> bool:
    changes = seen.runs[0].frame("changes", ["time_ns", "entity"])
    own = changes.loc[changes["entity"] == turn.reader, "time_ns"]
    return bool(own.between(turn.read_ns - _SOON, turn.failures.since_ns).any())
