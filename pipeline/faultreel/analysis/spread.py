"""From a place where something went wrong to the chain that it explains."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from faultreel.analysis.anomalies import CRASHES
from faultreel.analysis.chain import Chain, Edge, Evidence, Pair, reach
from faultreel.analysis.edges.calls import call_edges, load_edges, small_edges, swallowed_edges, unreachable_edges
from faultreel.analysis.edges.data import data_edges
from faultreel.analysis.edges.queues import backlog_edges, lag_edges
from faultreel.analysis.edges.resources import beside_slow_lookups, resource_edges
from faultreel.analysis.observations import Observations

SHARED = ("store", "queue", "gateway", "resolver", "node")
Finder = Callable[[Observations, str], Iterator[Edge]]
# The most direct evidence goes first, and so settles the direction between two entities that both suffer.
_FINDERS: tuple[Finder, ...] = (
    call_edges,
    unreachable_edges,
    lag_edges,
    resource_edges,
    backlog_edges,
    load_edges,
    data_edges,
)


def explain(observed: Observations, places: Sequence[str]) -> Chain | None:
    """The chain that a fault at these places set off, or None if they came to no harm and did none."""
    if len(places) == 2 and (end := _failing_end(observed, *places) or _failing_end(observed, *places[::-1])):
        places = [end]
    chains = [through_resource(observed, place, observed.uses(place)) or spread(observed, place) for place in places]
    return _widest(chains)


def through_resource(observed: Observations, trigger: str, used: Iterable[str]) -> Chain | None:
    """The chain from a shared resource, if `trigger` uses one that clearly harms someone else."""
    if observed.kinds[trigger] in SHARED:
        return None
    chains = [spread(observed, resource, trigger) for resource in used if observed.kinds[resource] in SHARED]
    return _widest(chain for chain in chains if chain and any(edge.required for edge in chain.edges))


def spread(observed: Observations, origin: str, trigger: str | None = None) -> Chain | None:
    """Follow the evidence outward from an origin."""
    edges: dict[Pair, Edge] = {}
    _grow(observed, edges, origin, {origin, trigger})
    first_signal = _first_signal(observed, origin, [edge for edge in edges.values() if edge.required])
    if first_signal is None:
        return None
    if trigger:
        edges = {(trigger, origin): _trigger_edge(observed, trigger, origin), **edges}
        _grow(observed, edges, trigger, {origin, trigger})
    for member in sorted({origin, *(effect for _, effect in edges)}):
        for edge in swallowed_edges(observed, member):
            _add(observed, edges, edge, {origin, trigger})
    certain = reach([origin], [pair for pair, edge in edges.items() if edge.required])
    final = [edge.model_copy(update={"required": edge.required and edge.cause in certain}) for edge in edges.values()]
    return Chain(origin=origin, trigger=trigger, edges=final, first_signal=first_signal)


def with_small_effects(observed: Observations, chain: Chain) -> Chain:
    """The chain with an optional edge for every other harm to callers that the control shows to be real."""
    edges = {edge.pair: edge for edge in chain.edges}
    sources = [name for name in (chain.origin, chain.trigger) if name]
    members = [*sources, *(victim.entity for victim in chain.victims)]
    for member in members:
        for edge in small_edges(observed, member):
            if edge.effect not in sources and edges.keys().isdisjoint([edge.pair, edge.pair[::-1]]):
                edges[edge.pair] = edge
                members += [edge.effect] * (edge.effect not in members)
    return chain.model_copy(update={"edges": list(edges.values())})


def _grow(observed: Observations, edges: dict[Pair, Edge], start: str, never_victims: set[str | None]) -> None:
    members = [start]
    asked: set[tuple[Finder, str]] = set()
    while step := next(((find, each) for find in _FINDERS for each in members if (find, each) not in asked), None):
        asked.add(step)
        for edge in step[0](observed, step[1]):
            if _add(observed, edges, edge, never_victims) and edge.effect not in members:
                members.append(edge.effect)


def _add(observed: Observations, edges: dict[Pair, Edge], edge: Edge, never_victims: set[str | None]) -> bool:
    known = edges.get(edge.pair)
    if edge.effect in never_victims or edge.cause in reach([edge.effect], edges):
        return False
    if known and (known.required or not edge.required):
        return False
    if edge.kind == "load" and any(effect == edge.effect and each.required for (_, effect), each in edges.items()):
        return False  # its trouble is explained already, and the added calls are retries
    if left := beside_slow_lookups(observed, edge, edges.values()):
        edges[edge.pair] = left
    return left is not None


def _first_signal(observed: Observations, origin: str, edges: list[Edge]) -> Evidence | None:
    """The plainest sign of trouble at the origin: in its own requests, in calls to it, or in its events."""
    findings = [*observed.select("request", origin), *observed.select("call", source=origin)]
    findings += [*observed.select("message", origin), *observed.select("message", source=origin)]
    anomalies = [anomaly for anomaly in observed.anomalies_of(origin) if anomaly.name][:3]
    if findings:
        plainest = max(findings, key=lambda finding: finding.strong)
        stalls = [anomaly for anomaly in observed.anomalies_of(origin) if anomaly.source == "stall"]
        return plainest.evidence(
            *(each.text for each in (*stalls, *anomalies)), signals=[each.name for each in anomalies]
        )
    if anomalies and (edges or any(anomaly.name in CRASHES for anomaly in anomalies)):
        summary = "; ".join(anomaly.text for anomaly in anomalies)
        return Evidence(summary=summary, symptom="signal", signals=[anomaly.name for anomaly in anomalies])
    return edges[0].evidence if edges else None


def _trigger_edge(observed: Observations, trigger: str, origin: str) -> Edge:
    measured = (
        edge for find in (backlog_edges, load_edges) for edge in find(observed, trigger) if edge.effect == origin
    )
    evidence = next((edge.evidence for edge in measured), None)
    if evidence is None:
        notes = [
            *map(str, observed.select("call", trigger, origin)[:1]),
            *(s.text for s in observed.anomalies_of(trigger)[:2]),
        ]
        evidence = Evidence(summary="; ".join([f"{trigger} was changed, and uses {origin}", *notes]), symptom="signal")
    return Edge(cause=trigger, effect=origin, kind="trigger", required=False, evidence=evidence)


def _failing_end(observed: Observations, caller: str, callee: str) -> str | None:
    """A fault between two entities is the callee's, unless it serves its other callers well."""
    if (caller, callee) not in observed.call_rates:
        return None
    others = {user for (user, used), rate in observed.call_rates.items() if used == callee and rate.during} - {caller}
    troubled = observed.select("request", callee) or any(observed.select("call", other, callee) for other in others)
    return caller if others and not troubled else callee


def _widest(chains: Iterable[Chain | None]) -> Chain | None:
    found = [chain for chain in chains if chain]
    return max(found, key=lambda chain: (sum(each.required for each in chain.edges), len(chain.edges)), default=None)
