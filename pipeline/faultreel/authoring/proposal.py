"""A scenario proposed from a target's deploy files: its fault, noise, alert rules and hypothesis."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from faultreel.analysis.chain import Pair, reach
from faultreel.errors import BadInput
from faultreel.spec.settings import Settings, read_settings
from faultreel.spec.target import Target

Fields = dict[str, Any]

CULPRIT_FILE = "culprit.patch"
FAULTS = {
    "pause": "{origin} freezes, and its callers time out.",
    "kill": "{origin} is killed whenever it starts.",
    "delay": "The network to {origin} gains a second.",
    "cut": "The network to {origin} is cut.",
    "commit": "A commit breaks {origin}.",
}
_SECOND_INCIDENTS = {"easy": 0, "medium": 2, "hard": 5}
DIFFICULTIES = tuple(_SECOND_INCIDENTS)
_LINK_SHAPES: dict[str, Fields] = {"delay": {"delay": "1s"}, "cut": {"cut": True}}


@dataclass(frozen=True)
class Proposal:
    faults: list[Fields]
    noise: list[Fields]
    alerts: list[Fields]
    edges: list[Pair]
    optional_edges: list[Pair]
    incidents: int = 0


class CallGraph:
    """Who uses whom, by the deploy files. Monitors are left out: no chain passes through one."""

    def __init__(self, target: Target) -> None:
        if target.chart:
            raise BadInput(f"{target.name} has no deploy files to tell who calls whom; copy a scenario of it instead")
        found = {name: read_settings(target.source_folder, name) for name in target.entity_names}
        self.settings: dict[str, Settings] = {name: each for name, each in found.items() if each.kind != "monitor"}
        self.target, self.front_door = target, target.front_door.entity
        self.upwards = [(used, name) for name, each in self.settings.items() for used in each.uses]

    def callers(self, entity: str) -> list[str]:
        return [caller for callee, caller in self.upwards if callee == entity]

    def tolerates(self, origin: str, fault: str) -> bool:
        failure, delay = self.target.tolerated.failure, self.target.tolerated.delay
        return origin in {"kill": failure, "cut": failure, "pause": delay, "delay": delay}.get(fault, [])

    @property
    def possible_origins(self) -> list[str]:
        """Entities whose trouble can reach the front door."""
        others = (name for name in self.settings if name != self.front_door)
        return [name for name in others if self.front_door in reach([name], self.upwards)]


def propose(graph: CallGraph, origin: str, fault: str, difficulty: str, services: Iterable[str] = ()) -> Proposal:
    """The hypothesis is that the fault reaches the listed callers of the origin, and can spread only to callers."""
    if origin not in graph.possible_origins:
        raise BadInput(f"no request depends on {origin}; choose an origin from {', '.join(graph.possible_origins)}")
    if graph.tolerates(origin, fault):
        harmful = ", ".join(each for each in FAULTS if not graph.tolerates(origin, each))
        raise BadInput(f"callers carry on through a {fault} of {origin}, so nothing would page; use --fault {harmful}")
    exposed, callers = reach([origin], graph.upwards), graph.callers(origin)
    required = [(origin, service) for service in services if service in callers]
    # On a hard one, the page comes from as far away as it can.
    nearby = [] if difficulty == "hard" else [name for name in callers if graph.settings[name].kind != "job"]
    return Proposal(
        faults=fault_actions(fault, origin, callers),
        noise=_noise(graph, exposed)[: DIFFICULTIES.index(difficulty)],
        alerts=[rule for pager in dict.fromkeys([*nearby, graph.front_door]) for rule in paging_rules(pager)],
        edges=required,
        optional_edges=[pair for pair in graph.upwards if pair[0] in exposed and pair not in required],
        incidents=_SECOND_INCIDENTS[difficulty] if graph.target.incidents else 0,
    )


def paging_rules(entity: str) -> list[Fields]:
    name = entity.title().replace("-", "")
    return [
        {"name": f"{name}Errors", "entity": entity, "signal": "error_rate", "above": "3%"},
        {"name": f"{name}Latency", "entity": entity, "signal": "p95_ms", "above": 900},
    ]


def fault_actions(fault: str, origin: str, callers: list[str]) -> list[Fields]:
    if fault == "commit":
        return [{"kind": "deploy", "service": origin, "patch": CULPRIT_FILE}]
    if shape := _LINK_SHAPES.get(fault):
        return [{"kind": "link", "caller": caller, "service": origin, **shape} for caller in callers]
    return [{"kind": fault, "service": origin}]


def _noise(graph: CallGraph, exposed: set[str]) -> list[Fields]:
    """Background trouble, then a second incident. Both are in a job that nothing waits for, so neither pages."""
    for name, settings in graph.settings.items():
        kinds = {graph.settings[used].kind for used in settings.uses}
        if settings.kind == "job" and name not in exposed and kinds == {"store"}:
            return [
                {
                    "kind": "link",
                    "caller": name,
                    "service": settings.uses[0],
                    "loss": "10%",
                    "at": "-20s",
                    "for": "16s",
                },
                {"kind": "link", "caller": name, "service": settings.uses[0], "cut": True, "at": "-2s"},
            ]
    return []
