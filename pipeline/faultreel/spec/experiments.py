"""An experiment: the same scenario and seed, with some changes left out or some actions added."""

import re
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from faultreel.spec.actions import BaseAction, Deploy
from faultreel.spec.episode import Move
from faultreel.spec.remedies import Remedy
from faultreel.spec.scenario import Role, Scenario

INCIDENT, CONTROL, ONLY_SUSPECTS = "incident", "control", "only-suspects"
SETTLE_SECONDS = 16
"""The least that a run goes on for after a remedy or an episode's moves."""


@dataclass(frozen=True)
class Experiment:
    name: str = INCIDENT
    without: frozenset[str] = frozenset()
    """The names of the changes that are left out. A commit's rollout stays, with nothing in the commit."""
    remedy: Remedy | None = None
    moves: Sequence[Move] = ()
    """These and the remedy are made as the recovery phase begins, in place of reverting the faults."""
    phases: dict[str, float] = field(default_factory=dict)
    """Lengths that differ from the scenario's."""

    @property
    def is_shown(self) -> bool:
        """Whether a task or an episode is made of its telemetry. The others are judged by what customers met."""
        return self.name in (INCIDENT, CONTROL) or bool(self.moves)

    def remedy_name(self, scenario: Scenario) -> str:
        """The incident's own recovery is a remedy too, if it has a fault to revert."""
        reverts = self.name == INCIDENT and any(fault.lasts is None for fault in scenario.faults)
        return self.remedy.name if self.remedy else "reverting the faults" if reverts else ""

    def lengths(self, scenario: Scenario) -> dict[str, float]:
        return scenario.phases.over({}) | self.phases

    def steps(self, scenario: Scenario) -> dict[int, tuple[Role, BaseAction]]:
        """What is done, by its place in the scenario's timeline. The remedy's actions come after that."""
        steps: dict[int, tuple[Role, BaseAction]] = {}
        faults = {name for fault in scenario.faults for name in fault.names}
        for number, (role, action) in enumerate(scenario.timeline):
            # Noise on the same service as a fault has the same name by default, and stays in.
            is_namesake = role != "fault" and not isinstance(action, Deploy) and action.names[0] in faults
            if is_namesake or not action.names or not self.without.issuperset(action.names):
                steps[number] = role, action
            elif isinstance(action, Deploy):
                steps[number] = "change", action
        for number, action in enumerate(self._remedy_actions(scenario), len(scenario.timeline)):
            steps[number] = "remedy", action.model_copy(update={"at": self.lengths(scenario)["incident"] + action.at})
        return steps

    def _remedy_actions(self, scenario: Scenario) -> Iterator[BaseAction]:
        if not self.remedy:
            return
        undone = [patch for patch in reversed(scenario.patches) if patch.name in self.remedy.undo]
        for service in dict.fromkeys(patch.service for patch in undone):
            reverts = [patch.reverted() for patch in undone if patch.service == service]
            yield Deploy.model_validate({"service": service, "patch": reverts})
        yield from self.remedy.do


def leaving_out(names: frozenset[str], seconds: float) -> Experiment:
    """It ends once the harm has had time to show."""
    name = _run_name("without-" + "-and-".join(sorted(names)))
    return Experiment(name, names, phases={"incident": seconds, "recovery": 1})


def trying(remedy: Remedy, after: float, seconds: float) -> Experiment:
    phases = {"incident": after, "recovery": seconds}
    return Experiment(_run_name(f"remedy-{remedy.name}"), remedy=remedy, phases=phases)


def _run_name(wish: str) -> str:
    """It names a folder and a git branch too."""
    plain = re.sub(r"[^a-z0-9_-]+", "-", wish)[:100]
    return plain if plain == wish else f"{plain}-{zlib.crc32(wish.encode()):08x}"


def episode_branches(scenario: Scenario) -> list[Experiment]:
    if not scenario.episode:
        return []
    recovery = max(SETTLE_SECONDS, scenario.phases.over({})["recovery"])
    phases = {"incident": scenario.episode.respond_at, "recovery": recovery}
    return [Experiment(name, moves=moves, phases=phases) for name, moves in scenario.branches.items()]
