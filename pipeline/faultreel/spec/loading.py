"""Find a scenario, and check it against its target before anything starts."""

from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from faultreel.errors import BadInput
from faultreel.paths import BUNDLED
from faultreel.spec.branch import read_branch
from faultreel.spec.checks import ValueChecks, patch_problems, problems_of_the_whole
from faultreel.spec.fields import plain_key, suggestion
from faultreel.spec.needs import runtimes_for
from faultreel.spec.patches import Patch, PatchFile
from faultreel.spec.reading import Document, read_document
from faultreel.spec.scenario import Phases, Scenario, default_phases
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

    def fits(self, patch: Patch) -> bool:
        """Whether a patch applies both before and after the scenario's own."""
        near = [each for each in self.scenario.patches if each.files & patch.files]
        touched = near or any(each.files & patch.files for each in self.target.setup)
        orders = ([*near, patch], [patch, *near]) if touched else ()
        return not any(map(self.target.why_not_applied, orders))


def scenario_files() -> dict[str, Path]:
    """Scenarios by name. Those under ./faults hide bundled ones of the same name."""
    roots = (BUNDLED / "faults", Path("faults"))
    return dict(sorted({path.parent.name: path for root in roots for path in root.glob(f"*/{SCENARIO_FILE}")}.items()))


def find_scenario(name_or_path: str) -> Path:
    given = Path(name_or_path)
    for path in (given, given / SCENARIO_FILE):
        if path.is_file():
            return path
    if (name := name_or_path.lower()) in (known := scenario_files()):
        return known[name]
    raise BadInput(f"'{name_or_path}' is neither a scenario's name nor its path; {suggestion(given.name, known)}")


def load_spec(
    name_or_path: str, runtime: str | None = None, profile: str = "default", apply_patches: bool = True
) -> Spec:
    """Read and check a scenario. Times are checked for `runtime`, by default the first that can run it."""
    path = find_scenario(name_or_path)
    document = read_document(path)
    given = _given(document)
    if "name" not in given:
        document.data["name"] = path.resolve().parent.name if path.name == SCENARIO_FILE else path.stem
    target = target_of(document)
    if apply_patches and (complaint := target.why_not_applied([])):
        raise document.refusal([document.problem(("setup",), f"the patches do not apply ({complaint})")])

    context: dict[str, Any] = {"folder": path.parent}
    named: list[Patch] = []
    with suppress(ValidationError):  # reported below
        Scenario.model_validate(document.data, context=context | {"patch": named.append})
    # Kind's phases are the longest, so they refuse no time that some runtime allows.
    checks = ValueChecks(target, _phases(given.get("phases"), runtime or "kind", profile), apply_patches, named)
    scenario = document.validate(Scenario, context | checks.by_name())
    lengths = scenario.phases.over(default_phases(runtime or runtimes_for(Spec(scenario, target).needs)[0], profile))
    spec = Spec(_with_branch(document, scenario, replace(checks, phases=lengths, apply_patches=False)), target)
    problems = list(problems_of_the_whole(document, spec.scenario, target, lengths))
    problems += patch_problems(document, spec.scenario, target) if apply_patches else ()
    if problems:
        raise document.refusal(problems)
    return spec


def _with_branch(document: Document, scenario: Scenario, checks: ValueChecks) -> Scenario:
    if not scenario.branch:
        return scenario
    try:
        deploys, unreleased = read_branch(scenario.branch, checks.target, document.path.parent, checks.by_name())
    except BadInput as error:
        raise document.refusal([document.problem(("branch",), str(error))]) from None
    changes = {"changes": [*scenario.changes, *deploys], "unreleased": [*unreleased, *scenario.unreleased]}
    return scenario.model_copy(update=changes)


def target_of(document: Document) -> Target:
    """The target that a scenario names, which is needed before the rest of it can be checked."""
    given = _given(document)
    name = given.get("target", "shop")
    try:
        target = load_target(str(name), document.path.parent)
        target = target.model_copy(update={"setup": _setup(given.get("setup"), document.path.parent)})
        known = target.known_entities
        if (door := target.front_door.entity) not in known:
            raise BadInput(f"the front door of {name}, '{door}', is none of its entities; {suggestion(door, known)}")
    except BadInput as error:
        raise document.refusal([document.problem(("target",), str(error))]) from None
    return target


def _given(document: Document) -> dict[str, Any]:
    """The values that are needed before the file is validated, by their keys as the model spells them."""
    return {plain_key(key): value for key, value in document.data.items()}


def _setup(given: Any, folder: Path) -> list[Patch]:
    try:
        return TypeAdapter(list[PatchFile]).validate_python(given, context={"folder": folder}) if given else []
    except ValidationError:
        return []  # reported when the whole scenario is read


def _phases(given: Any, runtime: str, profile: str) -> dict[str, float] | None:
    try:
        return Phases.model_validate(given or {}).over(default_phases(runtime, profile))
    except ValidationError:
        return None  # reported when the whole scenario is read
