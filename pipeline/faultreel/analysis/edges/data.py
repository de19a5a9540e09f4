"""Edges along which harm travels as data: a new version answers quickly and well, and those who read it then fail.

Deploys are common, so that one came shortly before some trouble is not enough. The trouble must begin with the reader's
first answer from the new version, last for as long as it gets answers from it, and have no nearer explanation.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from faultreel.analysis.anomalies import CRASHES
from faultreel.analysis.chain import Edge
from faultreel.analysis.findings import Finding
from faultreel.analysis.observations import Observations
from faultreel.recording.schemas import SECOND
from faultreel.telemetry.arrays import Ints
from faultreel.telemetry.comparison import BASELINE, INCIDENT
from faultreel.telemetry.thresholds import CALLEE_AT_FAULT, DATA_EARLY_SHARE, DATA_SECONDS, DATA_STILL_FAILING

_SOON = DATA_SECONDS * SECOND


@dataclass(frozen=True)
class _FailureAfterRead:
    """A reader began to fail once it had read from a new version."""

    reader: str
    failures: Finding
    read_ns: int


def data_edges(observed: Observations, supplier: str) -> Iterator[Edge]:
    readers = [user for user, used in observed.call_rates if used == supplier]
    readers_hit = [hit for reader in readers if (hit := _failure_after_read(observed, supplier, reader))]
    # A reader that was changed itself may have broken itself, so it takes another to speak against the supplier.
    if all(_was_changed(observed, hit) for hit in readers_hit):
        return
    for hit in readers_hit:
        after = max(hit.failures.since_ns - hit.read_ns, 0) / SECOND
        evidence = hit.failures.evidence(
            f"that began {after:.1f} s after {hit.reader} first read from a new version of {supplier}, "
            "and went on for as long as it did"
        )
        yield Edge(cause=supplier, effect=hit.reader, kind="data", required=hit.failures.strong, evidence=evidence)


def _failure_after_read(observed: Observations, supplier: str, reader: str) -> _FailureAfterRead | None:
    failures = _own_failures(observed, reader)
    crashed = any(anomaly.name in CRASHES for anomaly in observed.anomalies_of(reader))
    if failures is None or crashed or any(each.strong for each in observed.select("call", reader, supplier)):
        return None
    failed_ns = observed.traffic.spans.start[failures.spans]
    for read_ns in _reads_by_new_version(observed, supplier, reader):
        first, last = int(read_ns.min()), int(read_ns.max())
        follows = np.mean(failed_ns < first) <= DATA_EARLY_SHARE and failures.since_ns <= first + _SOON
        overall = _failing(observed, reader, first, int(failed_ns.max()))
        if follows and _failing(observed, reader, last - _SOON, last) >= DATA_STILL_FAILING * overall:
            return _FailureAfterRead(reader, failures, first)
    return None


def _own_failures(observed: Observations, reader: str) -> Finding | None:
    """Errors that no callee accounts for: in its own work, or in calls to it that it never gets to serve."""
    refused = [each for each in observed.select("call", source=reader) if each.callee_share < CALLEE_AT_FAULT]
    return next(
        (each for each in [*observed.select("request", reader, reader), *refused] if each.symptom == "errors"), None
    )


def _reads_by_new_version(observed: Observations, supplier: str, reader: str) -> list[Ints]:
    """When the reader got answers, for each version that answered it in the incident and not in the baseline."""
    spans, calls = observed.traffic.spans, observed.traffic.calls
    between = (calls.caller == spans.entities.index(reader)) & (calls.callee == spans.entities.index(supplier))
    rows = np.flatnonzero(between & (calls.answer >= 0) & ~calls.failed & (spans.run[calls.span] == 0))
    version, period = (
        spans.version[observed.traffic.requests.span[calls.answer[rows]]],
        observed.blame.calls.period[rows],
    )
    old = version[period == BASELINE]
    if not len(old):
        return []
    new = np.setdiff1d(version[period == INCIDENT], old)
    return [spans.start[calls.span[rows[version == each]]] for each in new]


def _failing(observed: Observations, reader: str, start_ns: int, end_ns: int) -> float:
    """Of the reader's requests and of the calls that it left unanswered, the share that failed."""
    spans, requests, calls = observed.traffic.spans, observed.traffic.requests, observed.traffic.calls
    code = spans.entities.index(reader)
    tries = np.concatenate(
        [requests.span[requests.entity == code], calls.span[(calls.callee == code) & (calls.answer < 0)]]
    )
    tries = tries[(spans.run[tries] == 0) & (spans.start[tries] >= start_ns) & (spans.start[tries] <= end_ns)]
    return float(spans.error[tries].sum() / max(len(tries), 1))


def _was_changed(observed: Observations, hit: _FailureAfterRead) -> bool:
    changes = observed.runs[0].frame("changes", ["time_ns", "entity"])
    own = changes.loc[changes["entity"] == hit.reader, "time_ns"]
    return bool(own.between(hit.read_ns - _SOON, hit.failures.since_ns).any())
