"""What a scenario must hold to, beyond its model, to run on its target."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import Any

from faultreel.spec.actions import BaseAction, Flag, Link, Surge
from faultreel.spec.fields import suggestion
from faultreel.spec.patches import Patch
from faultreel.spec.reading import Document, Problem, read_text
from faultreel.spec.scenario import Scenario
from faultreel.spec.settings import DEPLOY_FOLDER, deployed_entities, read_settings
from faultreel.spec.target import Target


@dataclass(frozen=True)
class ValueChecks:
    """Checks of single values, which run while the file is read so that one pass finds every problem."""

    target: Target
    phases: dict[str, float] | None
    apply_patches: bool

    def by_name(self) -> dict[str, Callable[[Any], None]]:
        return {"entity": self.entity, "patch": self.patch, "at": self.at, "action": self.action, "task": self.task}

    def entity(self, name: str) -> None:
        if name not in self.target.known_entities:
            raise ValueError(f"unknown service '{name}'; {suggestion(name, self.target.known_entities)}")

    def patch(self, patch: Patch) -> None:
        if (
            self.apply_patches
            and patch not in self.target.setup
            and (complaint := self.target.why_not_applied([patch]))
        ):
            raise ValueError(f"the patch does not apply ({complaint}); make it again with `git diff` in the source")

    def at(self, seconds: float) -> None:
        if self.phases and (complaint := _impossible_time(seconds, self.phases)):
            raise ValueError(complaint)

    def action(self, action: BaseAction) -> None:
        if isinstance(action, Surge) and action.service != (door := self.target.front_door.entity):
            raise ValueError(f"a surge only goes to the front door; use 'service: {door}'")
        if not isinstance(action, Flag):
            return
        if self.target.flags is None:
            raise ValueError(f"the target {self.target.name} has no flags; add 'flags' to its file")
        listed = [flag.name for flag in self.target.flags.harmless]
        if not action.service and action.name not in listed:
            raise ValueError(f"give the 'service' that reads '{action.name}', or {suggestion(action.name, listed)}")

    def task(self, name: str) -> None:
        locustfile = read_text(self.target.source_folder / self.target.locustfile)
        locustfile += "".join(patch.diff for patch in self.target.setup)
        tasks = re.findall(r"@(?:locust\.)?task\b[\s\S]*?def (\w+)", locustfile)
        if tasks and name not in tasks:  # where it only imports its users, the load generator checks
            raise ValueError(f"the locustfile has no task '{name}'; {suggestion(name, tasks)}")


def _impossible_time(seconds: float, phases: dict[str, float]) -> str | None:
    earliest, end = -phases["warmup"] - phases["baseline"], phases["incident"]
    if earliest <= seconds < end:
        return None
    return f"{seconds:g}s is outside the run; use {earliest:g}s up to {end:g}s from the onset, or lengthen the phases"


def problems_of_the_whole(
    document: Document, scenario: Scenario, target: Target, phases: dict[str, float]
) -> Iterator[Problem]:
    for key in ("faults", "changes", "noise"):
        for index, action in enumerate(getattr(scenario, key)):
            if complaint := _impossible_time(action.at, phases):
                yield document.problem((key, index, "at"), complaint)
            elif key == "faults" and action.at < 0:
                yield document.problem((key, index, "at"), "a fault can't come before the onset; use 0s or later")
            if isinstance(action, Link) and (complaint := _missing_link(scenario, target, action)):
                yield document.problem((key, index, "service"), complaint)
    for index, rule in enumerate(scenario.alerts):
        if rule.signal == "error_rate" and (rule.above or 0) >= 1:
            yield document.problem(("alerts", index, "above"), "an error rate never passes 1; write 5% or 0.05")
    added = [line for patch in scenario.patches for line in patch.diff.split("\n") if line.startswith("+")]
    for text in scenario.severity:
        if not any(text in line for line in added):
            yield document.problem(("severity", text), "no patch adds this text; copy it from a + line of the culprit")
    yield from _overlaps(document, scenario)
    if scenario.expect and not scenario.faults:
        yield document.problem(("expect",), "there is no fault to cause this; add 'faults' or remove 'expect'")
    if scenario.faults and not (scenario.alerts or target.alerts):
        yield document.problem(("faults",), "nothing could page; add 'alerts' here or to the target")


def _overlaps(document: Document, scenario: Scenario) -> Iterator[Problem]:
    """Two actions of one kind can't hold one place at once: undoing either would undo both."""
    keys = {"fault": "faults", "change": "changes", "noise": "noise"}
    for (role, first), (later_role, later) in combinations(scenario.timeline, 2):
        same = _held_by(first) == _held_by(later)
        overlap = first.lasts is None or later.at < first.at + first.lasts
        undone = "fault" in (role, later_role) or first.lasts is not None or later.lasts is not None
        if same and overlap and undone and first.kind not in ("deploy", "delete-pod"):
            place = (keys[later_role], getattr(scenario, keys[later_role]).index(later))
            yield document.problem(place, f"it overlaps another {first.kind} there; end the earlier one with 'for'")


def _held_by(action: BaseAction) -> tuple[str, list[str], str]:
    return action.kind, action.places, action.name if isinstance(action, Flag) else ""


def _missing_link(scenario: Scenario, target: Target, link: Link) -> str | None:
    """A link that nothing travels on could be degraded for a whole run, to no effect."""
    source = target.source_folder
    patched = any(f"{DEPLOY_FOLDER}/{link.caller}.yaml" in patch.files for patch in scenario.setup + scenario.patches)
    if target.chart or patched or link.caller not in deployed_entities(source):
        return None
    uses = read_settings(source, link.caller).uses
    if link.service in uses:
        return None
    return f"{link.caller} does not connect to {link.service}; {suggestion(link.service, uses)}"
