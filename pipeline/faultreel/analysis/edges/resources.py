"""Edges that no call shows: from a cache, a gateway, a resolver or a node to those that depend on it.

Each needs three things: a sign of trouble on the resource, a tie to the tenant, and trouble in the tenant that no
callee's own spans account for.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from faultreel.analysis.chain import Edge, EdgeKind, Evidence
from faultreel.analysis.edges.calls import MORE_LOAD
from faultreel.analysis.findings import Finding
from faultreel.analysis.observations import Observations
from faultreel.analysis.signals import CRASHES, Signal
from faultreel.telemetry.comparison import INCIDENT

_DATA_LOSS = re.compile(r"evict", re.IGNORECASE)
_NODE_PRESSURE = re.compile(r"pressure|insufficient|eviction|notready|oom", re.IGNORECASE)
_MERELY_BUSY = re.compile(r"usage|(?<!failed_)queries|requests", re.IGNORECASE)
_FAILED_LOOKUP = re.compile(
    r"\bdns|dnserror|name resolution|getaddrinfo|gaierror|no such host|not known|EAI_|ENOTFOUND|UnknownHost|resolv",
    re.IGNORECASE,
)
_MOST, _OFTEN = 0.5, 0.25
_WIDESPREAD = 3
_SILENT = ("store", "queue", "external")


def resource_edges(seen: Observations, resource: str) -> Iterator[Edge]:
    finder = {"store": _cache, "gateway": _gateway, "resolver": _resolver, "node": _node}.get(seen.kinds[resource])
    if finder and seen.findings:
        yield from finder(seen, resource)


def _cache(seen: Observations, store: str) -> Iterator[Edge]:
    """A store that evicts raises no error. Its tenants fail, or do the work again, in the requests that read it."""
    losses = [signal for signal in seen.signals_of(store) if _DATA_LOSS.search(signal.name)]
    for finding in seen.select("request") if losses else ():
        refill = seen.call_rates.get((finding.entity, finding.source))
        own = finding.source == finding.entity or (refill and refill.during > MORE_LOAD * refill.healthy)
        if own and (finding.entity, store) in seen.call_rates and (read := seen.touched(finding, store)) >= _MOST:
            yield _edge(store, finding, "shared", losses, f"{read:.0%} of them used {store}", finding.strong)


def _gateway(seen: Observations, gateway: str) -> Iterator[Edge]:
    """Calls to outside providers go wrong on the way, for those who connect through the gateway."""
    outbound = [
        finding
        for finding in _on_the_way(seen)
        if seen.kinds[finding.source] == "external" and (finding.entity, gateway) in seen.connections
    ]
    signals = seen.signals_of(gateway)
    if signals or len({finding.source for finding in outbound}) > 1:
        for finding in outbound:
            yield _edge(gateway, finding, "shared", signals, f"those calls go through {gateway}", finding.strong)


def _resolver(seen: Observations, resolver: str) -> Iterator[Edge]:
    """Calls go wrong before they reach callees that are running, and the resolver or the errors say why."""
    down = {signal.entity for signal in seen.signals if signal.name in {*CRASHES, "restarts"}}
    lost = [finding for finding in _on_the_way(seen) if finding.source not in {resolver, *down}]
    # Callers that reconnect look more names up, so a resolver that is merely busier may be innocent.
    signals = sorted(seen.signals_of(resolver), key=lambda signal: bool(_MERELY_BUSY.search(signal.name)))
    distressed = any(not _MERELY_BUSY.search(signal.name) for signal in signals)
    widespread = min(len({each.entity for each in lost}), len({each.source for each in lost})) >= _WIDESPREAD
    named = _failed_lookups(seen)
    if not (distressed or widespread or named or seen.select("call", source=resolver)):
        return
    for finding in lost:
        # A request that makes many calls loses a little before each, so its callees are judged together.
        alike = [each for each in lost if _symptom(each) == _symptom(finding)]
        # Where the callee sends no spans, its own slowness looks the same as a wait for its address.
        certain = finding.entity in named or any(seen.kinds[each.source] not in _SILENT for each in alike)
        share = min(sum(each.share * (1 - each.inside) for each in alike), 1)
        callees = ", ".join(sorted(each.source for each in alike))
        note = f"{share:.0%} of it all is lost on the way to {callees}, outside the callee's own spans"
        note += ", and the errors name a failed lookup" if finding.entity in named else ""
        # Nearly everyone is hit a little, and an answer need only name those that are hit often.
        often = finding.added >= _OFTEN * finding.total
        yield _edge(resolver, finding, "dns", signals, note, certain and often and replace(finding, share=share).strong)


def _symptom(finding: Finding) -> tuple[str, str, str]:
    return finding.entity, finding.operation, finding.symptom


def _node(seen: Observations, node: str) -> Iterator[Edge]:
    """A node under pressure evicts what runs on it, or starves it."""
    signals = seen.signals_of(node)
    pressure = [signal for signal in signals if _NODE_PRESSURE.search(signal.name)]
    starved: list[Finding] = []
    for tenant in sorted(entity for entity, place in seen.placements if place == node):
        trouble = seen.select("request", source=tenant)
        evicted = [each for each in seen.signals_of(tenant) if each.name == "Evicted" and each.node in (node, "")]
        if evicted:
            # It is down even where its callers hide that.
            trouble += seen.select("call", source=tenant)
            trouble.sort(key=lambda finding: not finding.strong)
            shown = [evicted[0], *pressure[:1]]
            summary = "; ".join([*(signal.text for signal in shown), *map(str, trouble[:1])])
            evidence = Evidence(summary=summary, symptom="signal", signals=[signal.name for signal in shown])
            required = any(finding.strong for finding in trouble)
            yield Edge(cause=node, effect=tenant, kind="placement", required=required, evidence=evidence)
        else:
            starved += [each for each in trouble if each.entity == tenant and each.share >= _MOST][:1]
    # One slow tenant on a busy node may as well be the reason that it is busy.
    together = sum(finding.strong for finding in starved) > 1
    for finding in starved if pressure or (signals and len(starved) > 1) else ():
        yield _edge(node, finding, "placement", pressure or signals, f"it runs on {node}", finding.strong and together)


def _on_the_way(seen: Observations) -> list[Finding]:
    return [each for each in seen.select("request") if each.source != each.entity and each.inside < 0.85]


def _failed_lookups(seen: Observations) -> set[str]:
    """The entities whose spans speak of name resolution in the incident, and hardly ever outside it."""
    spans, calls = seen.traffic.spans, seen.traffic.calls
    named = np.array([bool(_FAILED_LOOKUP.search(message)) for message in spans.messages])[spans.message[calls.span]]
    during = seen.blame.calls.period == INCIDENT
    mostly_during = (named & during).sum() > (named & ~during).sum()
    return {spans.entities[caller] for caller in np.unique(calls.caller[named & during & mostly_during])}


def _edge(resource: str, finding: Finding, kind: EdgeKind, signals: list[Signal], tie: str, required: bool) -> Edge:
    shown = signals[:2]
    names = [signal.name for signal in shown if signal.name]
    evidence = finding.evidence(tie, *(signal.text for signal in shown), signals=names)
    return Edge(cause=resource, effect=finding.entity, kind=kind, required=required, evidence=evidence)
