"""Find a scenario, and check it against its target before anything starts."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from faultreel.errors import BadInput
from faultreel.paths import BUNDLED
from faultreel.spec.actions import BaseAction, Flag, Link
from faultreel.spec.fields import plain_key, suggestion
from faultreel.spec.needs import runtimes_for
from faultreel.spec.patches import Patch, why_not_applied
from faultreel.spec.reading import Document, Problem, read_document, read_text
from faultreel.spec.scenario import Phases, Scenario, default_phases
from faultreel.spec.settings import DEPLOY_FOLDER, deployed_entities, read_settings
from faultreel.spec.target import Target, load_target

SCENARIO_FILE = "scenario.yaml"


@dataclass(frozen=True)
class Spec:
    """A scenario with its target."""

    scenario: Scenario
    target: Target

    @property
    def needs(self) -> frozenset[str]:
        return self.scenario.all_needs | self.target.needs


def scenario_files() -> dict[str, Path]:
    """Scenarios by name. Those under ./faults hide bundled ones of the same name."""
    roots = (BUNDLED / "faults", Path("faults"))
    return dict(sorted({path.parent.name: path for root in roots for path in root.glob(f"*/{SCENARIO_FILE}")}.items()))


def find_scenario(name_or_path: str) -> Path:
    given = Path(name_or_path)
    known = scenario_files()
    for path in (given, given / SCENARIO_FILE, known.get(name_or_path.lower())):
        if path and path.is_file():
            return path
    raise BadInput(f"'{name_or_path}' is neither a scenario's name nor its path; {suggestion(given.name, known)}")


def load_spec(
    name_or_path: str, runtime: str | None = None, profile: str = "default", apply_patches: bool = True
) -> Spec:
    """Read and check a scenario. Times are checked for `runtime`, by default the first that can run it."""
    path = find_scenario(name_or_path)
    document = read_document(path)
    given = {plain_key(key): value for key, value in document.data.items()}
    if "name" not in given:
        document.data["name"] = path.resolve().parent.name if path.name == SCENARIO_FILE else path.stem
    target = target_of(document)

    # Kind's phases are the longest, so they refuse no time that some runtime allows.
    checks = _Checks(target, _phases(given.get("phases"), runtime or "kind", profile), apply_patches)
    spec = Spec(document.validate(Scenario, {"folder": path.parent, **checks.by_name()}), target)
    lengths = spec.scenario.phases.over(default_phases(runtime or runtimes_for(spec.needs)[0], profile))
    problems = list(_problems_of_the_whole(document, spec, lengths))
    patches = spec.scenario.patches
    if apply_patches and len(patches) > 1 and (complaint := why_not_applied(target.source_folder, patches)):
        problems.append(document.problem(("faults",), f"two patches conflict ({complaint}); change other lines"))
    if problems:
        raise document.refusal(problems)
    return spec


def target_of(document: Document) -> Target:
    """The target that a scenario names, which is needed before the rest of it can be checked."""
    name = next((value for key, value in document.data.items() if plain_key(key) == "target"), "shop")
    try:
        target = load_target(str(name), document.path.parent)
        known = target.known_entities
        if (door := target.front_door.entity) not in known:
            raise BadInput(f"the front door of {name}, '{door}', is none of its entities; {suggestion(door, known)}")
    except BadInput as error:
        raise document.refusal([document.problem(("target",), str(error))]) from None
    return target


def _phases(given: Any, runtime: str, profile: str) -> dict[str, float] | None:
    try:
        return Phases.model_validate(given or {}).over(default_phases(runtime, profile))
    except ValidationError:
        return None  # reported when the whole scenario is read


@dataclass(frozen=True)
class _Checks:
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
        if self.apply_patches and (complaint := why_not_applied(self.target.source_folder, [patch])):
            raise ValueError(f"the patch does not apply ({complaint}); make it again with `git diff` in the source")

    def at(self, seconds: float) -> None:
        if self.phases and (complaint := _impossible_time(seconds, self.phases)):
            raise ValueError(complaint)

    def action(self, action: BaseAction) -> None:
        if not isinstance(action, Flag):
            return
        if self.target.flags is None:
            raise ValueError(f"the target {self.target.name} has no flags; add 'flags' to its file")
        listed = [flag.name for flag in self.target.flags.harmless]
        if not action.service and action.name not in listed:
            raise ValueError(f"give the 'service' that reads '{action.name}', or {suggestion(action.name, listed)}")

    def task(self, name: str) -> None:
        locustfile = read_text(self.target.source_folder / self.target.locustfile)
        tasks = re.findall(r"@(?:locust\.)?task\b[\s\S]*?def (\w+)", locustfile)
        if name not in tasks:
            raise ValueError(f"the locustfile has no task '{name}'; {suggestion(name, tasks)}")


def _impossible_time(seconds: float, phases: dict[str, float]) -> str | None:
    earliest, end = -phases["warmup"] - phases["baseline"], phases["incident"]
    if earliest <= seconds < end:
        return None
    return f"{seconds:g}s is outside the run; use {earliest:g}s up to {end:g}s from the onset, or lengthen the phases"


def _problems_of_the_whole(document: Document, spec: Spec, phases: dict[str, float]) -> Iterator[Problem]:
    scenario = spec.scenario
    for key in ("faults", "changes", "noise"):
        for index, action in enumerate(getattr(scenario, key)):
            if complaint := _impossible_time(action.at, phases):
                yield document.problem((key, index, "at"), complaint)
            elif key == "faults" and action.at < 0:
                yield document.problem((key, index, "at"), "a fault can't come before the onset; use 0s or later")
            if isinstance(action, Link) and (complaint := _missing_link(spec, action)):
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
    if scenario.faults and not (scenario.alerts or spec.target.alerts):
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


def _missing_link(spec: Spec, link: Link) -> str | None:
    """A link that nothing travels on could be degraded for a whole run, to no effect."""
    source = spec.target.source_folder
    patched = any(f"{DEPLOY_FOLDER}/{link.caller}.yaml" in patch.files for patch in spec.scenario.patches)
    if spec.target.chart or patched or link.caller not in deployed_entities(source):
        return None
    uses = read_settings(source, link.caller).uses
    if link.service in uses:
        return None
    return f"{link.caller} does not connect to {link.service}; {suggestion(link.service, uses)}"
