"""Edges that no call shows: from a cache, a gateway, a resolver or a node to those that depend on it.

Each needs three things: a sign of trouble on the resource, a tie to the tenant, and trouble in the tenant that no
callee's own spans account for.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from faultreel.analysis.anomalies import CRASHES, Anomaly
from faultreel.analysis.chain import Edge, EdgeKind, Evidence
from faultreel.analysis.findings import Finding
from faultreel.analysis.observations import Observations
from faultreel.telemetry import thresholds
from faultreel.telemetry.comparison import INCIDENT

_DATA_LOSS = re.compile(r"evict", re.IGNORECASE)
_NODE_PRESSURE = re.compile(r"pressure|insufficient|eviction|notready|oom", re.IGNORECASE)
_MERELY_BUSY = re.compile(r"usage|(?<!failed_)queries|requests", re.IGNORECASE)
_FAILED_LOOKUP = re.compile(
    r"\bdns|dnserror|name resolution|getaddrinfo|gaierror|no such host|not known|EAI_|ENOTFOUND|UnknownHost|resolv",
    re.IGNORECASE,
)
_SILENT = ("store", "queue", "external")


def resource_edges(observed: Observations, resource: str) -> Iterator[Edge]:
    finder = {"store": _cache, "gateway": _gateway, "resolver": _resolver, "node": _node}.get(observed.kinds[resource])
    if finder and observed.findings:
        yield from finder(observed, resource)


def _cache(observed: Observations, store: str) -> Iterator[Edge]:
    """A store that evicts raises no error. Its tenants fail, or do the work again, in the requests that read it."""
    losses = [anomaly for anomaly in observed.anomalies_of(store) if _DATA_LOSS.search(anomaly.name)]
    for finding in observed.select("request") if losses else ():
        refill = observed.call_rates.get((finding.entity, finding.source))
        own = finding.source == finding.entity or (refill and refill.during > thresholds.MORE_LOAD * refill.healthy)
        if (
            own
            and (finding.entity, store) in observed.call_rates
            and (read := observed.touched(finding, store)) >= thresholds.TENANT_SHARE
        ):
            yield _edge(store, finding, "shared", losses, f"{read:.0%} of them used {store}", finding.strong)


def _gateway(observed: Observations, gateway: str) -> Iterator[Edge]:
    """Calls to outside providers go wrong on the way, for those who connect through the gateway."""
    outbound = [
        finding
        for finding in _on_the_way(observed)
        if observed.kinds[finding.source] == "external" and (finding.entity, gateway) in observed.connections
    ]
    anomalies = observed.anomalies_of(gateway)
    if anomalies or len({finding.source for finding in outbound}) > 1:
        for finding in outbound:
            yield _edge(gateway, finding, "shared", anomalies, f"those calls go through {gateway}", finding.strong)


def _resolver(observed: Observations, resolver: str) -> Iterator[Edge]:
    """Calls go wrong before they reach callees that are running, and the resolver or the errors say why."""
    down = {anomaly.entity for anomaly in observed.anomalies if anomaly.name in {*CRASHES, "restarts"}}
    lost = [finding for finding in _on_the_way(observed) if finding.source not in {resolver, *down}]
    # Callers that reconnect look more names up, so a resolver that is merely busier may be innocent.
    anomalies = sorted(observed.anomalies_of(resolver), key=lambda anomaly: bool(_MERELY_BUSY.search(anomaly.name)))
    distressed = any(not _MERELY_BUSY.search(anomaly.name) for anomaly in anomalies)
    widespread = (
        min(len({each.entity for each in lost}), len({each.source for each in lost})) >= thresholds.DNS_WIDESPREAD
    )
    named = _failed_lookups(observed)
    if not (distressed or widespread or named or observed.select("call", source=resolver)):
        return
    for finding in lost:
        # A request that makes many calls loses a little before each, so its callees are judged together.
        alike = [each for each in lost if _symptom(each) == _symptom(finding)]
        # Where the callee sends no spans, its own slowness looks the same as a wait for its address.
        certain = finding.entity in named or any(observed.kinds[each.source] not in _SILENT for each in alike)
        share = min(sum(each.share * (1 - each.callee_share) for each in alike), 1)
        callees = ", ".join(sorted(each.source for each in alike))
        note = f"{share:.0%} of it all is lost on the way to {callees}, outside the callee's own spans"
        note += ", and the errors name a failed lookup" if finding.entity in named else ""
        # Nearly everyone is hit a little, and an answer need only name those that are hit often.
        often = finding.added >= thresholds.DNS_HIT_SHARE * finding.total
        yield _edge(
            resolver, finding, "dns", anomalies, note, certain and often and replace(finding, share=share).strong
        )


def beside_slow_lookups(observed: Observations, edge: Edge, known: Iterable[Edge]) -> Edge | None:
    """What is left of an edge, given the entities whose lookups are known to be slow."""
    lookups = {each.effect: each for each in reversed(list(known)) if each.kind == "dns"}
    if edge.kind == "load" and edge.cause in lookups:
        return None  # its calls pile up behind the lookups, which is also why the callee seems slow
    if edge.kind != "call" or edge.effect not in lookups:
        return edge
    # Time lost in finding a callee is the resolver's doing, whatever else ails the callee.
    callee_share = max(
        (finding.callee_share for finding in observed.select("request", edge.effect, edge.cause)), default=0
    )
    needed = (
        callee_share >= thresholds.CALLEE_AT_FAULT and not lookups[edge.effect].required
    )  # or the resolver explains it already
    return (
        edge.model_copy(update={"required": edge.required and needed})
        if callee_share >= thresholds.CALLEE_PARTLY_AT_FAULT
        else None
    )


def _symptom(finding: Finding) -> tuple[str, str, str]:
    return finding.entity, finding.operation, finding.symptom


def _node(observed: Observations, node: str) -> Iterator[Edge]:
    """A node under pressure evicts what runs on it, or starves it."""
    anomalies = observed.anomalies_of(node)
    pressure = [anomaly for anomaly in anomalies if _NODE_PRESSURE.search(anomaly.name)]
    starved: list[Finding] = []
    for tenant in sorted(entity for entity, place in observed.placements if place == node):
        trouble = observed.select("request", source=tenant)
        evicted = [each for each in observed.anomalies_of(tenant) if each.name == "Evicted" and each.node in (node, "")]
        if evicted:
            # It is down even where its callers hide that.
            trouble += observed.select("call", source=tenant)
            trouble.sort(key=lambda finding: not finding.strong)
            shown = [evicted[0], *pressure[:1]]
            summary = "; ".join([*(anomaly.text for anomaly in shown), *map(str, trouble[:1])])
            evidence = Evidence(summary=summary, symptom="signal", signals=[anomaly.name for anomaly in shown])
            required = any(finding.strong for finding in trouble)
            yield Edge(cause=node, effect=tenant, kind="placement", required=required, evidence=evidence)
        else:
            starved += [each for each in trouble if each.entity == tenant and each.share >= thresholds.TENANT_SHARE][:1]
    # One slow tenant on a busy node may as well be the reason that it is busy.
    together = sum(finding.strong for finding in starved) > 1
    for finding in starved if pressure or (anomalies and len(starved) > 1) else ():
        yield _edge(
            node, finding, "placement", pressure or anomalies, f"it runs on {node}", finding.strong and together
        )


def _on_the_way(observed: Observations) -> list[Finding]:
    return [
        each
        for each in observed.select("request")
        if each.source != each.entity and each.callee_share < thresholds.CALLEE_WHOLLY_AT_FAULT
    ]


def _failed_lookups(observed: Observations) -> set[str]:
    """The entities whose spans speak of name resolution in the incident, and hardly ever outside it."""
    spans, calls = observed.traffic.spans, observed.traffic.calls
    named = np.array([bool(_FAILED_LOOKUP.search(message)) for message in spans.messages])[spans.message[calls.span]]
    during = observed.blame.calls.period == INCIDENT
    mostly_during = (named & during).sum() > (named & ~during).sum()
    return {spans.entities[caller] for caller in np.unique(calls.caller[named & during & mostly_during])}


def _edge(resource: str, finding: Finding, kind: EdgeKind, anomalies: list[Anomaly], tie: str, required: bool) -> Edge:
    shown = anomalies[:2]
    names = [anomaly.name for anomaly in shown if anomaly.name]
    evidence = finding.evidence(tie, *(anomaly.text for anomaly in shown), signals=names)
    return Edge(cause=resource, effect=finding.entity, kind=kind, required=required, evidence=evidence)
