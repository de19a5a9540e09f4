"""A task's service map, in every form that BlastRadiusBench writes it."""

from collections.abc import Iterable

from faultreel.grading.grader import Json
from faultreel.telemetry.topology import HOLDS_DATA

# Fields of a service that name something it relies on without calling it.
_PLACEMENT_FIELDS = ("node", "resolver", "egress_via", "kafka_cluster")


class ServiceMap:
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
        self.stores = {name for name, entry in self.services.items() if entry.get("kind") in HOLDS_DATA}
        relations = list(self.calls)
        for name, entry in self.services.items():
            self.stores.update(map(self.spell, self.stores_of(name)))
            relied_on = [*self.stores_of(name), *map(entry.get, _PLACEMENT_FIELDS), *entry.get("also_on", ())]
            relations += [(name, other) for other in relied_on if other]
        self.uses = [(self.spell(user), self.spell(used)) for user, used in relations if user != used]
        """Each entity with each that it depends on."""
        named = [*map(self.spell, self.services), *measured, *(end for pair in self.uses for end in pair)]
        self.entities = list(dict.fromkeys(named))

    def stores_of(self, service: str) -> list[str]:
        return list(self.services.get(service, {}).get("datastores") or self._stores_by_service.get(service, []))

    def callees_of(self, service: str) -> list[str]:
        return sorted(callee for caller, callee in self.calls if caller == service)

    def spell(self, name: str) -> str:
        return name if name in self.services else self._spelling.get(_bare(name), name)

    def mentioned_in(self, text: str) -> str:
        """The entity with the longest name in a text such as `pod/cart-5d9f`, or ""."""
        found = (name for name in self.entities if _bare(name) in text)
        return max(found, key=lambda name: len(_bare(name)), default="")


def _bare(name: str) -> str:
    """`node:ip-1.us-east-1` is `ip-1`."""
    return name.rpartition(":")[2].partition(".")[0]
