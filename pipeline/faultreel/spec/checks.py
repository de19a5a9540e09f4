"""What a scenario must hold to, beyond its model, to run on its target."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import combinations
from typing import Any

from faultreel.spec.actions import LONG_AGO_SECONDS, BaseAction, Deploy, Flag, Link, Surge
from faultreel.spec.fields import suggestion
from faultreel.spec.patches import Patch
from faultreel.spec.reading import Document, Problem, read_text
from faultreel.spec.scenario import Scenario
from faultreel.spec.settings import DEPLOY_FOLDER, deployed_entities, read_settings
from faultreel.spec.target import Target

_MOST_DAYS = 3650


@dataclass(frozen=True)
class ValueChecks:
    """Checks of single values, which run while the file is read so that one pass finds every problem."""

    target: Target
    phases: dict[str, float] | None
    apply_patches: bool
    patches: list[Patch]
    """All that the file names."""

    def by_name(self) -> dict[str, Callable[[Any], None]]:
        return {"entity": self.entity, "patch": self.patch, "at": self.at, "action": self.action, "task": self.task}

    def entity(self, name: str) -> None:
        if name not in self.target.known_entities:
            raise ValueError(f"unknown service '{name}'; {suggestion(name, self.target.known_entities)}")

    def patch(self, patch: Patch) -> None:
        """One that may build on another is checked later, when their order is known."""
        others = (each for each in self.patches if each != patch and each not in self.target.setup)
        alone = patch not in self.target.setup and not any(each.files & patch.files for each in others)
        if self.apply_patches and alone and (complaint := self.target.why_not_applied([patch])):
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
    if seconds < -_MOST_DAYS * 86_400:
        return f"a history goes back {_MOST_DAYS} days at most; use a later time"
    if earliest <= seconds < end or seconds <= -LONG_AGO_SECONDS:
        return None
    return (
        f"{seconds:g}s is outside the run; use {earliest:g}s up to {end:g}s from the onset, or lengthen the phases. "
        f"What is in place from the start has a minus sign, and is {LONG_AGO_SECONDS // 60}m or more before it"
    )


def problems_of_the_whole(
    document: Document, scenario: Scenario, target: Target, phases: dict[str, float]
) -> Iterator[Problem]:
    for key in ("faults", "changes", "noise"):
        for index, action in enumerate(getattr(scenario, key)):
            if complaint := _impossible_time(action.at, phases):
                yield document.problem((key, index, "at"), complaint)
            elif key == "faults" and action.at < 0:
                fix = "use 0s or later, or move it to 'changes' and name it under 'expect.causes'"
                yield document.problem((key, index, "at"), f"a fault can't come before the onset; {fix}")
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
    yield from _experiments(document, scenario)
    if scenario.expect and scenario.expect.origin and not scenario.suspects:
        yield document.problem(("expect",), "there is no fault to cause this; add 'faults' or remove 'expect'")
    must_page = scenario.reported_by == "alert" or not scenario.tests_causes
    if scenario.suspects and must_page and not (scenario.alerts or target.alerts):
        yield document.problem(("faults",), "nothing could page; add 'alerts' here or to the target")


def patch_problems(document: Document, scenario: Scenario, target: Target) -> Iterator[Problem]:
    """The first patch that doesn't apply after those before it, in the history and in each remedy."""
    remedies = (remedy.do for remedy in scenario.remedies if not remedy.undo)
    fixes = [[patch for each in actions if isinstance(each, Deploy) for patch in each.patches] for actions in remedies]
    for added in ([], *filter(None, fixes)):
        patches = [*scenario.patches, *added]
        if complaint := target.why_not_applied(patches):
            failing = bisect_left(range(len(patches)), True, key=partial(_fails, target, patches))
            key = "remedies" if added else "branch" if scenario.branch else "faults" if scenario.faults else "changes"
            message = f"'{patches[failing].subject}' does not apply after the commits before it ({complaint})"
            yield document.problem((key,), f"two patches conflict, or one is stale: {message}; make it again")
            return


def _fails(target: Target, patches: list[Patch], last: int) -> bool:
    return bool(target.why_not_applied(patches[: last + 1]))


def _experiments(document: Document, scenario: Scenario) -> Iterator[Problem]:
    known = scenario.change_names
    named: list[tuple[tuple[str | int, ...], str]] = [
        (("expect", "causes"), name) for suspect in scenario.suspects for name in suspect
    ]
    named += [(("remedies", index, "undo"), name) for index, each in enumerate(scenario.remedies) for name in each.undo]
    for place, name in named:
        if name not in known:
            yield document.problem(place, f"no change is called '{name}'; {suggestion(name, known)}")
        elif name in (patch.name for patch in scenario.unreleased):
            yield document.problem(place, f"'{name}' is never deployed; give it, or a later commit, a deploy")
        elif scenario.tests_causes and place[0] == "expect" and _namesakes(scenario, name) > 1:
            yield document.problem(place, f"several changes are called '{name}'; give each a name of its own")
    for index, remedy in enumerate(scenario.remedies):
        if remedy.name in (each.name for each in scenario.remedies[:index]):
            yield document.problem(("remedies", index, "name"), "another remedy has this name; choose another")
        for patch in scenario.patches:
            if patch.name in remedy.undo and not patch.service:
                yield document.problem(("remedies", index, "undo"), f"add a 'Service:' line to the patch {patch.name}")
    for key in ("remedies", "reported_by"):
        if getattr(scenario, key) and not (scenario.expect and scenario.expect.causes is not None):
            yield document.problem((key,), "it goes with a list of causes; add 'expect.causes'")


def _namesakes(scenario: Scenario, name: str) -> int:
    """Commits, and entities that are acted on. Each would be a cause of its own in an answer."""
    actions = (action for _, action in scenario.timeline if not isinstance(action, Deploy))
    return sum(patch.name == name for patch in scenario.patches) + len({a.service for a in actions if name in a.names})


def _overlaps(document: Document, scenario: Scenario) -> Iterator[Problem]:
    """Two actions of one kind can't hold one place at once: undoing either would undo both."""
    keys = {"fault": "faults", "change": "changes", "noise": "noise"}
    for (role, first), (later_role, later) in combinations(scenario.timeline, 2):
        same = _held_by(first) == _held_by(later)
        overlap = first.lasts is None or later.at < first.at + first.lasts
        undone = "fault" in (role, later_role) or first.lasts is not None or later.lasts is not None
        if same and overlap and undone and first.kind not in ("deploy", "delete-pod", "restart"):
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
