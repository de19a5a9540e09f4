"""An outage that was under way before the data begins, so that there is no healthy baseline to compare with."""

import numpy as np

from faultreel.analysis.chain import Chain, Edge, Evidence, reach
from faultreel.analysis.observations import Observations
from faultreel.telemetry.arrays import Ints, first_rows, group_codes, sums
from faultreel.telemetry.thresholds import CALLEE_AT_FAULT, DOWN_SHARE, STRONG_COUNT


def ongoing_outage(observed: Observations) -> Chain | None:
    """From the entity that fails nearly every call by itself, along the failed requests that are blamed on it."""
    calls, names = observed.traffic.calls, observed.traffic.spans.entities
    failed = observed.blame.requests.failed
    victim = observed.traffic.requests.entity[failed.row]
    asked, refused = np.bincount(calls.callee, minlength=len(names)), sums(calls.callee, calls.failed, len(names))
    begun = sums(failed.source, (failed.source == victim) | (failed.callee_share < CALLEE_AT_FAULT), len(names))
    begun *= (refused >= DOWN_SHARE * asked) & (refused >= STRONG_COUNT) & np.isin(names, observed.entities)
    if not begun.any():
        return None
    origin = int(begun.argmax())
    pair = group_codes(failed.source, victim)
    blamed = {(names[failed.source[row]], names[victim[row]]): pair == pair[row] for row in first_rows(pair)}
    edges: list[Edge] = []
    members = [names[origin]]
    for member in members:
        for (cause, effect), cases in blamed.items():
            if cause != member or effect not in observed.entities or cause in reach([effect], (e.pair for e in edges)):
                continue
            certain = reach(members[:1], (edge.pair for edge in edges if edge.required))
            said = f"{cases.sum()} requests in {effect} failed in calls to {cause}"
            evidence = _evidence(observed, said, observed.traffic.requests.span[failed.row[cases]])
            required = cases.sum() >= STRONG_COUNT and cause in certain
            edges.append(Edge(cause=cause, effect=effect, required=bool(required), evidence=evidence))
            members += [effect] * (effect not in members)
    said = f"{refused[origin]:.0f} of {asked[origin]} calls to {names[origin]} failed"
    first_signal = _evidence(observed, said, calls.span[calls.failed & (calls.callee == origin)])
    return Chain(origin=names[origin], edges=edges, first_signal=first_signal)


def _evidence(observed: Observations, said: str, spans: Ints) -> Evidence:
    traces = [observed.traffic.spans.trace_id[row].as_py() for row in spans[-3:]]
    summary = f"{said}, over the whole recording: there is no healthy baseline to compare with"
    return Evidence(summary=summary, symptom="errors", traces=list(dict.fromkeys(traces)))
