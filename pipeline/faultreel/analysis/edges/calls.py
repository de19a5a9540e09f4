"""Edges along calls: up from a slow or failing callee, and down to one that is given too much work."""

from collections.abc import Iterator

import numpy as np

from faultreel.analysis.anomalies import READY
from faultreel.analysis.chain import Edge, Evidence
from faultreel.analysis.findings import Finding
from faultreel.analysis.observations import Observations
from faultreel.telemetry.thresholds import LOAD_SHARE, MORE_LOAD, MUCH_MORE_LOAD, TENANT_SHARE

_RETRIES = 0.05


def call_edges(observed: Observations, callee: str) -> Iterator[Edge]:
    """To each caller whose added time or errors lie in its calls to `callee`."""
    for finding in [*observed.select("request"), *observed.borderline]:
        if finding.source == callee != finding.entity:
            yield Edge(
                cause=callee,
                effect=finding.entity,
                kind="backpressure" if observed.kinds[callee] == "queue" else "call",
                required=finding.strong,
                evidence=finding.evidence(_retries(observed, finding)),
            )


def unreachable_edges(observed: Observations, callee: str) -> Iterator[Edge]:
    """To each caller that fails by itself where it used to call `callee`, which is down.

    Many clients connect, or wait for a connection, before they open a span.
    """
    down = [anomaly for anomaly in observed.anomalies_of(callee) if anomaly.name == READY]
    for finding in observed.select("request") if down else ():
        rate = observed.call_rates.get((finding.entity, callee))
        if finding.source != finding.entity or not rate or observed.touched(finding, callee) >= TENANT_SHARE:
            continue
        if observed.usually_touched(finding, callee) >= TENANT_SHARE:
            evidence = finding.evidence(f"its calls to {callee} went {rate}", down[0].text, signals=[READY])
            yield Edge(
                cause=callee, effect=finding.entity, kind="unreachable", required=finding.strong, evidence=evidence
            )


def swallowed_edges(observed: Observations, callee: str) -> Iterator[Edge]:
    """To each caller that hides its failed calls. It answers as usual, so the edge is never required."""
    for finding in observed.select("call", source=callee):
        if finding.symptom == "errors":
            evidence = finding.evidence(f"{finding.entity} answered all the same")
            yield Edge(cause=callee, effect=finding.entity, kind="swallowed", required=False, evidence=evidence)


def small_edges(observed: Observations, callee: str) -> Iterator[Edge]:
    """To each caller whose calls got worse at all. A reader can see that, so an answer must not lose by naming it."""
    for finding in observed.small_effects:
        if finding.source == callee:
            yield Edge(cause=callee, effect=finding.entity, required=False, evidence=finding.evidence())


def load_edges(observed: Observations, caller: str) -> Iterator[Edge]:
    """To each callee that `caller` calls much more often than before, and that suffers."""
    for (user, callee), rate in observed.call_rates.items():
        if user != caller or rate.during <= MORE_LOAD * rate.healthy:
            continue
        added = [
            max(each.during - each.healthy, 0) for (_, used), each in observed.call_rates.items() if used == callee
        ]
        share = (rate.during - rate.healthy) / sum(added)
        trouble = [*observed.select("request", callee), *observed.select("call", source=callee)]
        # A caller that is short of CPU finds every callee a little slow, so another witness is worth more.
        trouble = [finding for finding in trouble if finding.strong or finding.entity != caller]
        if share < LOAD_SHARE or not trouble:
            continue
        witnessed = [finding for finding in trouble if finding.strong and finding.entity != caller]
        anomalies = [anomaly for anomaly in observed.anomalies_of(callee) if anomaly.name][:2]
        much = rate.during >= MUCH_MORE_LOAD * rate.healthy
        load = f"calls from {caller} to {callee} went {rate}, which is {share:.0%} of its added load"
        evidence = Evidence(
            summary="; ".join([load, *map(str, (witnessed or trouble)[:1]), *(anomaly.text for anomaly in anomalies)]),
            symptom="load",
            share=round(share, 3),
            traces=(witnessed or trouble)[0].traces,
            signals=[anomaly.name for anomaly in anomalies],
        )
        yield Edge(cause=caller, effect=callee, kind="load", required=much and bool(witnessed), evidence=evidence)


def _retries(observed: Observations, finding: Finding) -> str:
    requests, calls = observed.traffic.requests, observed.traffic.calls
    retries = calls.request[calls.retry & (calls.callee == observed.traffic.spans.entities.index(finding.source))]
    each = np.isin(requests.span[retries], finding.spans).sum() / len(finding.spans)
    return f"they retried {each:.1f} times each" if each >= _RETRIES else ""
