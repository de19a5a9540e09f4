"""From a script's suspects to whole answers: ways to pick the origin, and ways to draw a path on the service map."""

from collections.abc import Iterable
from itertools import pairwise

import networkx as nx

from faultreel.datasets.audit.critical_paths import critical_paths, edges_above
from faultreel.datasets.audit.symptoms import Symptoms
from faultreel.grading.grader import Edge, Json

PLAIN_PICK = "top"


def answer(origin: str, edges: Iterable[Edge]) -> Json:
    edges = sorted(edges)
    return {
        "origin_service": origin,
        "propagation_path": [{"from": cause, "to": effect} for cause, effect in edges],
        "root_cause": "",
        "blast_radius": sorted({name for edge in edges for name in edge} - {origin}),
    }


def pick_origins(symptoms: Symptoms, suspects: list[str]) -> dict[str, str]:
    """The origin by each way of picking. All pass over the pager, which any script knows to be innocent."""
    suspects = [entity for entity in suspects if entity != symptoms.pager]
    top = next(iter(suspects), symptoms.pager)
    stores = sorted(symptoms.workdir.map.stores.intersection(symptoms.graph[top]))
    return {
        PLAIN_PICK: top,
        "below-pager": next((entity for entity in suspects if entity in symptoms.depth), top),
        "unwell": next((entity for entity in suspects if entity in symptoms.unwell), top),
        "its-store": next((store for store in stores if store in symptoms.unwell), top),
    }


def draw_paths(symptoms: Symptoms, origin: str) -> dict[str, set[Edge]]:
    """The edges from cause to effect by each way of drawing."""
    harms = symptoms.graph.reverse(copy=False)
    upstream = set(nx.edge_bfs(harms, origin))
    upstream = {(cause, effect) for cause, effect in upstream if effect != origin}
    direct = {edge for edge in upstream if edge[0] == origin}
    to_pager = {edge for edge in upstream if edge[1] in symptoms.depth}
    # Not a subgraph view, whose order follows a set's and would break ties differently on each run.
    sick = harms.copy()
    sick.remove_nodes_from(set(harms) - symptoms.unwell - {origin})
    shortest = _route(origin, symptoms.pager, harms, harms.to_undirected(as_view=True))
    sick_upstream = upstream & set(nx.edge_bfs(sick, origin))
    busiest = _busiest_callers(symptoms)
    star = {(origin, entity) for entity in harms if entity != origin}
    bad_calls = upstream & set(nx.edge_bfs(nx.DiGraph(symptoms.bad_calls), [origin]))
    traced = edges_above(critical_paths(symptoms), origin)
    return {
        "shortest-to-pager": shortest,
        "shortest-unwell-to-pager": _route(origin, symptoms.pager, sick, sick.to_undirected(as_view=True)),
        "all-to-pager": to_pager or shortest,
        "pager-and-busiest-callers": shortest | set(pairwise(busiest)),
        "pager-and-front-door": shortest | _route(symptoms.pager, busiest[-1], harms),
        "dependents": direct,
        "dependents-and-pager": direct | shortest,
        "upstream": upstream,
        "unwell-upstream": sick_upstream or shortest,
        "unwell-to-pager": sick_upstream & to_pager or shortest,
        "unwell-outward": sick_upstream | {e for e in _outward(sick, origin) if e[::-1] not in sick_upstream},
        "unwell-star": {edge for edge in star if edge[1] in symptoms.unwell},
        "bad-calls": bad_calls or shortest,
        "critical-paths": traced or shortest,
        "critical-paths-and-bad-calls": traced | bad_calls or shortest,
        # The last two bet that wrong edges cost nothing.
        "everything-upstream": star | {edge for edge in harms.edges if edge[1] != origin},
        "everything-outward": star | upstream | {e for e in _outward(harms, origin) if e[::-1] not in upstream},
    }


def _route(start: str, end: str, *graphs: "nx.Graph[str]") -> set[Edge]:
    """The shortest path in the first graph that has one, or else a single edge."""
    routes = (nx.shortest_path(graph, start, end) for graph in graphs if nx.has_path(graph, start, end))
    return set(pairwise(next(routes, [start, end])))


def _busiest_callers(symptoms: Symptoms) -> list[str]:
    """From the pager out to the front door, where the traffic falls to under a fifth of the last hop's."""
    rates = symptoms.workdir.map.calls
    route, last_rate = [symptoms.pager], 0.0
    while callers := {caller: rate for (caller, callee), rate in rates.items() if callee == route[-1]}:
        busiest = max(callers, key=callers.__getitem__)
        if busiest in route or callers[busiest] < 0.2 * last_rate:
            break
        route.append(busiest)
        last_rate = callers[busiest]
    return [symptoms.workdir.map.spell(name) for name in route]


def _outward(graph: "nx.DiGraph[str]", origin: str) -> set[Edge]:
    """Every edge that leads away from the origin, whichever way its calls go."""
    neighbours = graph.to_undirected(as_view=True)
    distance = nx.single_source_shortest_path_length(neighbours, origin)
    return {(near, far) for near in distance for far in neighbours[near] if distance[far] > distance[near]}
