"""A task's service map as a graph, in every form that BlastRadiusBench writes it."""

from collections.abc import Iterable

import networkx as nx

from faultreel.grading.grader import Json

# Fields of a service that name something it relies on without calling it.
_PLACEMENT_FIELDS = ("node", "resolver", "egress_via", "kafka_cluster")
_STORE_KINDS = {"store", "queue"}


class ServiceMap:
    """`graph` has an edge from each entity to what it depends on."""

    def __init__(self, fields: Json, measured: Iterable[str]) -> None:
        """`measured` are the names in metrics.csv, whose spelling wins where the map has another."""
        self.services: dict[str, Json] = {}
        for service in fields["services"]:
            entry = service if isinstance(service, dict) else {"name": service}
            self.services[entry["name"]] = entry
        self.calls: dict[tuple[str, str], float] = {  # each caller and callee, with its rate
            (edge["from"], edge["to"]): float(edge.get("call_rate_rps", 0)) for edge in fields["edges"]
        }
        top_level = fields.get("datastores")
        self._stores_by_service = top_level if isinstance(top_level, dict) else {}

        measured = list(measured)
        self._spelling = {_bare(name): name for name in measured if ":" in name}
        self.graph: nx.DiGraph[str] = nx.DiGraph()
        self.graph.add_nodes_from([*map(self.spell, self.services), *measured])
        self.stores = {name for name, entry in self.services.items() if entry.get("kind") in _STORE_KINDS}
        relations = list(self.calls)
        for name, entry in self.services.items():
            self.stores.update(map(self.spell, self.stores_of(name)))
            relied_on = [*self.stores_of(name), *map(entry.get, _PLACEMENT_FIELDS), *entry.get("also_on", ())]
            relations += [(name, other) for other in relied_on if other]
        self.graph.add_edges_from((self.spell(user), self.spell(used)) for user, used in relations if user != used)

    def stores_of(self, service: str) -> list[str]:
        return list(self.services.get(service, {}).get("datastores") or self._stores_by_service.get(service, []))

    def callees_of(self, service: str) -> list[str]:
        return sorted(callee for caller, callee in self.calls if caller == service)

    def spell(self, name: str) -> str:
        return name if name in self.services else self._spelling.get(_bare(name), name)

    def mentioned_in(self, text: str) -> str:
        """The entity with the longest name in a text such as `pod/cart-5d9f`, or ""."""
        return max((name for name in self.graph if _bare(name) in text), key=lambda name: len(_bare(name)), default="")


def _bare(name: str) -> str:
    """`node:ip-1.us-east-1` is `ip-1`."""
    return name.rpartition(":")[2].partition(".")[0]
