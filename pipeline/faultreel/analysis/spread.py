"""From a place where something went wrong to the chain that it explains."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from faultreel.analysis.chain import Chain, Edge, Evidence, Pair, reach
from faultreel.analysis.edges.calls import call_edges, load_edges, swallowed_edges
from faultreel.analysis.edges.data import data_edges
from faultreel.analysis.edges.queues import backlog_edges, lag_edges
from faultreel.analysis.edges.resources import resource_edges
from faultreel.analysis.observations import Observations
from faultreel.analysis.signals import CRASHES

SHARED = ("store", "queue", "gateway", "resolver", "node")
Finder = Callable[[Observations, str], Iterator[Edge]]
# The most direct evidence goes first, and so settles the direction between two entities that both suffer.
_FINDERS: tuple[Finder, ...] = (call_edges, lag_edges, resource_edges, backlog_edges, load_edges, data_edges)
_OWN_TROUBLE = 0.25


def explain(seen: Observations, places: Sequence[str]) -> Chain | None:
    """The chain that a fault at these places set off, or None if they came to no harm and did none."""
    if len(places) == 2 and (end := _failing_end(seen, *places) or _failing_end(seen, *places[::-1])):
        places = [end]
    chains = [through_resource(seen, place, seen.uses(place)) or spread(seen, place) for place in places]
    return _widest(chains)


def through_resource(seen: Observations, trigger: str, used: Iterable[str]) -> Chain | None:
    """The chain from a shared resource, if `trigger` uses one that clearly harms someone else."""
    if seen.kinds[trigger] in SHARED:
        return None
    chains = [spread(seen, resource, trigger) for resource in used if seen.kinds[resource] in SHARED]
    return _widest(chain for chain in chains if chain and any(edge.required for edge in chain.edges))


def spread(seen: Observations, origin: str, trigger: str | None = None) -> Chain | None:
    """Follow the evidence outward from an origin."""
    edges: dict[Pair, Edge] = {}
    _grow(seen, edges, origin, {origin, trigger})
    first_signal = _first_signal(seen, origin, [edge for edge in edges.values() if edge.required])
    if first_signal is None:
        return None
    if trigger:
        edges = {(trigger, origin): _trigger_edge(seen, trigger, origin), **edges}
        _grow(seen, edges, trigger, {origin, trigger})
    for member in sorted({origin, *(effect for _, effect in edges)}):
        for edge in swallowed_edges(seen, member):
            _add(seen, edges, edge, {origin, trigger})
    certain = reach([origin], [pair for pair, edge in edges.items() if edge.required])
    final = [edge.model_copy(update={"required": edge.required and edge.cause in certain}) for edge in edges.values()]
    return Chain(origin=origin, trigger=trigger, edges=final, first_signal=first_signal)


def _grow(seen: Observations, edges: dict[Pair, Edge], start: str, never_victims: set[str | None]) -> None:
    members = [start]
    asked: set[tuple[Finder, str]] = set()
    while step := next(((find, each) for find in _FINDERS for each in members if (find, each) not in asked), None):
        asked.add(step)
        for edge in step[0](seen, step[1]):
            if _add(seen, edges, edge, never_victims) and edge.effect not in members:
                members.append(edge.effect)


def _add(seen: Observations, edges: dict[Pair, Edge], edge: Edge, never_victims: set[str | None]) -> bool:
    known = edges.get(edge.pair)
    if edge.effect in never_victims or edge.cause in reach([edge.effect], edges):
        return False
    if known and (known.required or not edge.required):
        return False
    if edge.kind == "load" and any(effect == edge.effect and each.required for (_, effect), each in edges.items()):
        return False  # its trouble is explained already, and the added calls are retries
    if edge.kind == "load" and any(each.kind == "dns" and each.effect == edge.cause for each in edges.values()):
        return False  # its calls pile up behind slow lookups, which is also why the callee seems slow
    lookups = [each for each in edges.values() if each.kind == "dns" and each.effect == edge.effect]
    if edge.kind == "call" and lookups:
        # Time lost in finding a callee is the resolver's doing, whatever else ails the callee.
        inside = max((finding.inside for finding in seen.select("request", edge.effect, edge.cause)), default=0)
        if inside < _OWN_TROUBLE:
            return False
        needed = inside >= 2 * _OWN_TROUBLE and not lookups[0].required  # or the resolver explains it already
        edge = edge.model_copy(update={"required": edge.required and needed})
    edges[edge.pair] = edge
    return True


def _first_signal(seen: Observations, origin: str, edges: list[Edge]) -> Evidence | None:
    """The plainest sign of trouble at the origin: in its own requests, in calls to it, or in its events."""
    findings = [*seen.select("request", origin), *seen.select("call", source=origin)]
    findings += [*seen.select("message", origin), *seen.select("message", source=origin)]
    signals = [signal for signal in seen.signals_of(origin) if signal.name][:3]
    if findings:
        plainest = max(findings, key=lambda finding: finding.strong)
        return plainest.evidence(*(each.text for each in signals), signals=[each.name for each in signals])
    if signals and (edges or any(signal.name in CRASHES for signal in signals)):
        summary = "; ".join(signal.text for signal in signals)
        return Evidence(summary=summary, symptom="signal", signals=[signal.name for signal in signals])
    return edges[0].evidence if edges else None


def _trigger_edge(seen: Observations, trigger: str, origin: str) -> Edge:
    measured = (edge for find in (backlog_edges, load_edges) for edge in find(seen, trigger) if edge.effect == origin)
    evidence = next((edge.evidence for edge in measured), None)
    if evidence is None:
        notes = [*map(str, seen.select("call", trigger, origin)[:1]), *(s.text for s in seen.signals_of(trigger)[:2])]
        evidence = Evidence(summary="; ".join([f"{trigger} was changed, and uses {origin}", *notes]), symptom="signal")
    return Edge(cause=trigger, effect=origin, kind="trigger", required=False, evidence=evidence)


def _failing_end(seen: Observations, caller: str, callee: str) -> str | None:
    """A fault between two entities is the callee's, unless it serves its other callers well."""
    if (caller, callee) not in seen.call_rates:
        return None
    others = {user for (user, used), rate in seen.call_rates.items() if used == callee and rate.during} - {caller}
    troubled = seen.select("request", callee) or any(seen.select("call", other, callee) for other in others)
    return caller if others and not troubled else callee


def _widest(chains: Iterable[Chain | None]) -> Chain | None:
    found = [chain for chain in chains if chain]
    return max(found, key=lambda chain: (sum(each.required for each in chain.edges), len(chain.edges)), default=None)
