"""Edges along calls: up from a slow or failing callee, and down to one that is given too much work."""

from collections.abc import Iterator

import numpy as np

from faultreel.analysis.chain import Edge, Evidence
from faultreel.analysis.findings import Finding
from faultreel.analysis.observations import Observations

MORE_LOAD, _MUCH_MORE_LOAD = 1.5, 2.0
_LOAD_SHARE = 0.3
_RETRIES = 0.05


def call_edges(seen: Observations, callee: str) -> Iterator[Edge]:
    """To each caller whose added time or errors lie in its calls to `callee`."""
    for finding in [*seen.select("request"), *seen.borderline]:
        if finding.source == callee != finding.entity:
            yield Edge(
                cause=callee,
                effect=finding.entity,
                kind="backpressure" if seen.kinds[callee] == "queue" else "call",
                required=finding.strong,
                evidence=finding.evidence(_retries(seen, finding)),
            )


def swallowed_edges(seen: Observations, callee: str) -> Iterator[Edge]:
    """To each caller that hides its failed calls. It answers as usual, so the edge is never required."""
    for finding in seen.select("call", source=callee):
        if finding.symptom == "errors":
            evidence = finding.evidence(f"{finding.entity} answered all the same")
            yield Edge(cause=callee, effect=finding.entity, kind="swallowed", required=False, evidence=evidence)


def load_edges(seen: Observations, caller: str) -> Iterator[Edge]:
    """To each callee that `caller` calls much more often than before, and that suffers."""
    for (user, callee), rate in seen.call_rates.items():
        if user != caller or rate.during <= MORE_LOAD * rate.healthy:
            continue
        added = [max(each.during - each.healthy, 0) for (_, used), each in seen.call_rates.items() if used == callee]
        share = (rate.during - rate.healthy) / sum(added)
        trouble = [*seen.select("request", callee), *seen.select("call", source=callee)]
        # A caller that is short of CPU finds every callee a little slow, so another witness is worth more.
        trouble = [finding for finding in trouble if finding.strong or finding.entity != caller]
        if share < _LOAD_SHARE or not trouble:
            continue
        witnessed = [finding for finding in trouble if finding.strong and finding.entity != caller]
        signals = [signal for signal in seen.signals_of(callee) if signal.name][:2]
        much = rate.during >= _MUCH_MORE_LOAD * rate.healthy
        load = f"calls from {caller} to {callee} went {rate}, which is {share:.0%} of its added load"
        evidence = Evidence(
            summary="; ".join([load, *map(str, (witnessed or trouble)[:1]), *(signal.text for signal in signals)]),
            symptom="load",
            share=round(share, 3),
            traces=(witnessed or trouble)[0].traces,
            signals=[signal.name for signal in signals],
        )
        yield Edge(cause=caller, effect=callee, kind="load", required=much and bool(witnessed), evidence=evidence)


def _retries(seen: Observations, finding: Finding) -> str:
    requests, calls = seen.traffic.requests, seen.traffic.calls
    retries = calls.request[calls.retry & (calls.callee == seen.traffic.spans.entities.index(finding.source))]
    each = np.isin(requests.span[retries], finding.spans).sum() / len(finding.spans)
    return f"they retried {each:.1f} times each" if each >= _RETRIES else ""
