"""The commands, and the reading of an action into one."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from faultreel.episodes.telemetry import views
from faultreel.episodes.telemetry.tape import View
from faultreel.errors import BadInput
from faultreel.spec.episode import DEFAULT_REPLICAS, FAULT_KINDS, MAX_REPLICAS
from faultreel.spec.fields import suggestion

MAX_NOTE = 2000
_QUOTED = 60


class Number(NamedTuple):
    name: str
    least: int
    most: int
    default: int | None = None


@dataclass(frozen=True)
class Command:
    name: str
    summary: str
    target: Literal["service", "optional service", "text", "none"] = "service"
    view: View | None = None
    number: Number | None = None
    reward: float = 0
    """Its step reward. A look at a guilty service, a move and a diagnosis have their own: see `scoring`."""
    parameters: frozenset[str] = field(init=False)

    def __post_init__(self) -> None:
        names = [self.number.name] if self.number else ["kind", "reason"] if self.name == "submit_root_cause" else []
        object.__setattr__(self, "parameters", frozenset(names))

    def schema(self) -> dict[str, Any]:
        """Its target and parameters as the arguments of a tool."""
        fields: dict[str, Any] = {}
        required = ["target"] if self.target in ("service", "text") else []
        if self.target != "none":
            fields["target"] = {"type": "string", "description": "The text" if self.target == "text" else "A service"}
        if number := self.number:
            fields[number.name] = {"type": "integer", "minimum": number.least, "maximum": number.most}
            required += [number.name] * (number.default is None)
        if "kind" in self.parameters:
            fields |= {"kind": {"type": "string", "enum": list(FAULT_KINDS)}, "reason": {"type": "string"}}
            required.append("kind")
        return {"type": "object", "properties": fields, "required": required}


_LINES = Number("lines", 1, 200, 50)
COMMANDS = {
    command.name: command
    for command in (
        Command("check_logs", "A service's latest log lines.", view=views.logs, number=_LINES, reward=0.01),
        Command("get_metrics", "A service's metrics, now and as usual.", view=views.metrics, reward=0.01),
        Command("get_traces", "Failed and slow traces.", "service", views.traces, Number("traces", 1, 5, 2), 0.01),
        Command("check_process_list", "A service's processes.", view=views.processes, reward=0.01),
        Command("check_network", "A service's connections.", view=views.network, reward=0.01),
        Command("list_alerts", "The alerts that are firing.", "none", reward=0.02),
        Command("list_events", "Starts, exits and rollouts.", "optional service", views.events, _LINES, 0.02),
        Command("list_changes", "Deploys, settings and flags.", "optional service", views.changes, _LINES, 0.02),
        Command("check_dependencies", "What a service calls, and its callers.", view=views.dependencies, reward=0.03),
        Command(
            "get_dependency_graph", "Every service's status, calls and PageRank.", "none", views.graph, reward=0.03
        ),
        Command("trace_failure", "The status of all above and below a service.", view=views.reach, reward=0.03),
        Command("restart_service", "Replace a service's instances.", reward=0.03),
        Command(
            "scale_up", "Run more instances.", number=Number("replicas", 2, MAX_REPLICAS, DEFAULT_REPLICAS), reward=0.01
        ),
        Command("rollback_deploy", "Undo a service's latest rollout.", reward=0.01),
        Command("kill_process", "Kill one process of a service.", number=Number("pid", 1, 2**22)),
        Command("add_note", "Keep a note.", "text"),
        Command("view_notes", "Read your notes.", "none"),
        Command("get_runbook", "The on-call procedure, and the kinds of fault.", "none"),
        Command("submit_root_cause", "Name the service at fault and the kind of fault. This ends the episode."),
    )
}


class Order(NamedTuple):
    """An action that was understood."""

    command: Command
    entity: str
    """The target's real name."""
    number: int
    text: str
    """A note, or a kind of fault."""


def read_order(name: object, target: object, parameters: object, entities: Mapping[str, str]) -> Order:
    """`entities` gives real names by the names that the agent knows."""
    command = COMMANDS.get(name.strip().lower()) if isinstance(name, str) else None
    if command is None:
        raise _unknown("command", name, COMMANDS)
    target, parameters = "" if target is None else target, {} if parameters is None else parameters
    if not (isinstance(target, str) and isinstance(parameters, dict)):
        raise BadInput("'target' must be a string, and 'parameters' an object")
    if parameters and (extra := parameters.keys() - command.parameters):
        raise _unknown(f"parameter of {command.name}", min(extra, key=str), command.parameters)
    if command.target == "text":
        if not 0 < len(target) <= MAX_NOTE:
            raise BadInput(f"give the note as 'target', in 1 to {MAX_NOTE} characters")
        return Order(command, "", 0, target.encode(errors="replace").decode())
    entity = entities.get(target.strip().lower(), "") if command.target != "none" else ""
    if not entity and (command.target == "service" or (target and command.target != "none")):
        raise _unknown("service", target, entities)
    number = _read_number(command.number, parameters) if command.number else 0
    return Order(command, entity, number, _read_kind(parameters) if "kind" in command.parameters else "")


def _read_number(number: Number, parameters: dict[str, Any]) -> int:
    value = parameters.get(number.name)
    if value is None:
        value = number.default
    elif isinstance(value, str) and len(value) < 10 and value.strip().isdecimal():
        value = int(value)
    if type(value) not in (int, float) or value is None or not number.least <= value <= number.most or value % 1:
        raise BadInput(f"give the parameter '{number.name}' as a whole number from {number.least} to {number.most}")
    return int(value)


def _read_kind(parameters: dict[str, Any]) -> str:
    given = parameters.get("kind")
    kind = given.strip().lower().replace("_", "-").replace(" ", "-") if isinstance(given, str) else ""
    if kind not in FAULT_KINDS:
        raise _unknown("'kind' of fault", given, FAULT_KINDS)
    return kind


def _unknown(what: str, given: object, known: Mapping[str, object] | frozenset[str]) -> BadInput:
    word = given[:_QUOTED] if isinstance(given, str) else ""
    return BadInput((f"unknown {what}: {word!a}; " if word else f"give a {what}; ") + suggestion(word, known))
