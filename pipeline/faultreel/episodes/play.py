"""One episode, from the page to its score."""

from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

from faultreel.episodes import scoring
from faultreel.episodes.aliases import Aliases
from faultreel.episodes.commands import COMMANDS, Order, read_order
from faultreel.episodes.consequences import Consequences
from faultreel.episodes.incident import Incident
from faultreel.episodes.runbook import runbook
from faultreel.episodes.sources.base import STEP_SECONDS, Source
from faultreel.episodes.telemetry.health import FLOOR
from faultreel.errors import BadInput, MachineError
from faultreel.spec.episode import DEFAULT_REPLICAS, PARS, STEP_LIMITS, Move

DECAY, DECAYS_AFTER, ESCALATES_AFTER = 1.5, 2, 4
"""Health lost for each step that a page stays open; the steps before that begins, and before alerts turn critical."""
_ALL_COMMANDS = tuple(COMMANDS)
_MOVES = {"restart_service": "restart", "scale_up": "scaling", "rollback_deploy": "rollback", "kill_process": "kill"}
_LOOKS = ("check_logs", "get_metrics", "get_traces", "check_process_list", "check_network")


@dataclass(slots=True)
class Observation:
    output: str
    alerts: list[dict[str, str]]
    system_health: float
    step_count: int
    max_steps: int
    reward: float
    done: bool
    score: float
    available_commands: tuple[str, ...]
    error: str | None


class Entry(NamedTuple):
    """A step in the timeline."""

    command: str
    target: str
    health: float
    step_reward: float
    destructive: bool


class _Result(NamedTuple):
    output: str
    reward: float
    destructive: bool = False


class Play:
    def __init__(self, incident: Incident, source: Source, aliases: Aliases, dense: bool) -> None:
        self.incident, self.source, self.aliases, self._dense = incident, source, aliases, dense
        self.max_steps = STEP_LIMITS[incident.episode.tier]
        self.initial_health = source.frame.health
        self.timeline: list[Entry] = []
        self.notes: list[str] = []
        self.grade: scoring.Grade | None = None
        self.commands = _ALL_COMMANDS
        self._consequences = Consequences(incident)
        self._rewarded: set[tuple[str, str]] = set()
        self._paid = 0.0
        self._paging_steps = 0
        self._diagnosis: Order | None = None

    def opening(self) -> Observation:
        output = (
            f"You are on call, and have been paged.\n{self._alert_lines()}\n"
            f"Services: {', '.join(sorted(self.aliases.entities))}.\n"
            f"Repair the system, then name the cause with submit_root_cause. You have {self.max_steps} steps, "
            f"of {STEP_SECONDS} s each."
        )
        return self._observe(output + self._enforce_lockdown(), 0.0, None)

    def step(self, command: object, target: object, parameters: object) -> Observation:
        """Every action costs a step, even one that is refused."""
        if self.grade:
            error = "the episode is over; reset to begin another"
            return self._observe(f"Error: {error}", 0.0, error)
        try:
            order, result, refusal = self._attempt(command, target, parameters)
            self._record(order, result)
            output = result.output
            if self._diagnosis or len(self.timeline) == self.max_steps:
                self.source.settle()
                return self._finish(output, refusal)
        except MachineError as error:
            return self._finish(f"Error: {error}", str(error))
        return self._observe(output + self._enforce_lockdown(), self.timeline[-1].step_reward * self._dense, refusal)

    @property
    def health(self) -> float:
        frame = self.source.frame
        overdue = max(0, self._paging_steps - DECAYS_AFTER) if frame.is_paging else 0
        return round(max(FLOOR, frame.health - DECAY * overdue), 1) if overdue else frame.health

    def alerts(self) -> list[dict[str, str]]:
        show, escalated = self.aliases.show, self._paging_steps > ESCALATES_AFTER
        return [
            {
                "service": show(service),
                "alert_type": show(name),
                "severity": "critical" if escalated and severity == "high" else severity,
                "message": show(message),
            }
            for service, name, message, severity in self.source.frame.alerts
        ]

    def postmortem(self) -> dict[str, Any]:
        """It holds the answer, so there is none until the episode is over."""
        if self.grade is None:
            raise BadInput("the episode is not over; submit a root cause first")
        name, episode, submitted = self.aliases.name, self.incident.episode, self._diagnosis
        return asdict(self.grade) | {
            "scenario": self.incident.scenario.name,
            "description": self.aliases.show(self.source.frame.layout.marker.text(self.incident.scenario.description)),
            "root_cause": {"services": [*map(name, self.incident.guilty)], "kinds": episode.kind},
            "submitted": {"service": name(submitted.entity), "kind": submitted.text} if submitted else None,
            "remedies": [
                " and ".join(f"{move.command} {name(move.service)} {move.process}".strip() for move in moves)
                for moves in episode.remedies
            ],
            "initial_health": self.initial_health,
            "final_health": self.health,
            "timeline": [entry._asdict() for entry in self.timeline],
            "notes": self.notes,
        }

    def _attempt(self, command: object, target: object, parameters: object) -> tuple[Order | None, _Result, str | None]:
        try:
            order = read_order(command, target, parameters, self.aliases.entities)
            if order.command.name not in self.commands:
                raise BadInput(f"{order.command.name} is revoked by the lockdown; see available_commands")
            moved = self._move(order) if order.command.name in _MOVES else None
        except BadInput as error:
            self._advance()
            return None, _Result(f"Error: {error}", 0.0), str(error)
        self._advance()
        return order, moved or self._answer(order), None

    def _advance(self) -> None:
        self.source.advance()
        self._paging_steps = self._paging_steps + 1 if self.source.frame.is_paging else 0

    def _answer(self, order: Order) -> _Result:
        command, frame = order.command, self.source.frame
        if command.view:
            page = frame.tape.page(command.view, frame, order.entity, order.number)
            guilty = command.name in _LOOKS and order.entity in self.incident.guilty
            return _Result(self.aliases.show(page), scoring.LOOKED_AT_GUILTY if guilty else command.reward)
        if command.name == "submit_root_cause":
            self._diagnosis = order
            return _Result("Submitted.", scoring.RIGHT_DIAGNOSIS if self._is_diagnosed() else scoring.WRONG_DIAGNOSIS)
        if command.name == "add_note":
            self.notes.append(order.text)
            return _Result("Noted.", command.reward)
        if command.name == "view_notes":
            return _Result("\n".join(self.notes) or "There are no notes.", command.reward)
        return _Result(self._alert_lines() if command.name == "list_alerts" else runbook(), command.reward)

    def _move(self, order: Order) -> _Result:
        """Its output is the same whether or not it will help."""
        name, shown, pid, process = order.command.name, self.aliases.name(order.entity), None, ""
        if name == "kill_process":
            running = self.source.frame.snapshot("processes", order.entity)
            row = next((row for row in running if self.aliases.pid(row["pid"]) == order.number), None)
            if row is None:
                raise BadInput(f"{shown} has no process {order.number}; see check_process_list")
            pid, process = row["pid"], row["command"] or row["name"]
        replicas = order.number if name == "scale_up" else DEFAULT_REPLICAS
        move = Move.model_validate({"command": name, "service": order.entity, "process": process, "replicas": replicas})
        destructive, helps, completes = self._consequences.of(move)
        self.source.make(move, pid, completes)
        reward = scoring.DESTRUCTIVE if destructive else scoring.REMEDY if helps else order.command.reward
        return _Result(f"The {_MOVES[name]} was requested for {shown}.", reward, destructive)

    def _record(self, order: Order | None, result: _Result) -> None:
        """A command earns its reward once for each target. A penalty is charged every time."""
        key = (order.command.name, order.entity) if order else ("refused", "")
        reward = min(result.reward, 0.0) if key in self._rewarded else result.reward
        self._rewarded.add(key)
        self.timeline.append(
            Entry(key[0], key[1] and self.aliases.name(key[1]), self.health, reward, result.destructive)
        )

    def _is_diagnosed(self) -> bool:
        answer = self._diagnosis
        return bool(answer and answer.entity in self.incident.guilty and answer.text in self.incident.episode.kind)

    def _finish(self, output: str, error: str | None) -> Observation:
        """The last reward makes the sum of all rewards equal to the score."""
        episode = self.incident.episode
        recovered = scoring.recovery(self.initial_health, self.health) if self.source.touched else 0.0
        self.grade = scoring.grade(
            self._is_diagnosed(),
            recovered if episode.remedies else None,
            len(self.timeline),
            PARS[episode.tier],
            sum(entry.destructive for entry in self.timeline),
        )
        self.commands = ()
        self.source.close()
        output += f"\nThe episode is over, with a score of {self.grade.score}."
        return self._observe(output, round(self.grade.score - self._paid, 6), error)

    def _enforce_lockdown(self) -> str:
        lockdown = self.incident.episode.lockdown
        if lockdown is None or len(self.timeline) + 1 != lockdown.step:
            return ""
        self.commands = tuple(name for name in self.commands if name not in lockdown.revokes)
        return f"\nA security lockdown has begun, and revokes {', '.join(lockdown.revokes)}."

    def _alert_lines(self) -> str:
        lines = [f"{each['severity']}: {each['alert_type']}: {each['message']}" for each in self.alerts()]
        return "\n".join(lines) or "No alert is firing."

    def _observe(self, output: str, reward: float, error: str | None) -> Observation:
        if reward:
            self._paid = round(self._paid + reward, 6)
        steps, done = len(self.timeline), self.grade is not None
        return Observation(
            output,
            self.alerts(),
            self.health,
            steps,
            self.max_steps,
            reward or 0.0,
            done,
            self._paid,
            self.commands,
            error,
        )
