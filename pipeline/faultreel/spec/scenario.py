"""The model of scenario.yaml."""

from typing import Annotated, Any, Literal

from pydantic import Field

from faultreel.spec.actions import Action, BaseAction, Deploy
from faultreel.spec.alerts import AlertRule
from faultreel.spec.branch import Branch
from faultreel.spec.episode import Episode, Move, branch_name
from faultreel.spec.expect import Expect
from faultreel.spec.fields import Duration, Lower, Model, checked
from faultreel.spec.patches import Patch, PatchFile
from faultreel.spec.remedies import Remedy

PHASES = ("warmup", "baseline", "incident", "recovery")
Role = Literal["fault", "change", "noise", "remedy"]


class Load(Model):
    rate: float | None = Field(None, gt=0, le=2000)
    """Arrivals a second. Each runs one of the locustfile's tasks. By default, the target's rate."""
    weights: dict[Annotated[str, checked("task")], Annotated[float, Field(ge=0)]] = {}
    """Weights by task name, over the locustfile's own."""


class Phases(Model):
    """Lengths of the phases. One that is left out has the runtime's default."""

    warmup: Annotated[Duration, Field(ge=1)] | None = None
    baseline: Annotated[Duration, Field(ge=3)] | None = None
    incident: Annotated[Duration, Field(ge=3)] | None = None
    recovery: Annotated[Duration, Field(ge=1)] | None = None

    def over(self, defaults: dict[str, float]) -> dict[str, float]:
        """Seconds by phase, in order."""
        return defaults | self.model_dump(exclude_none=True)


DEFAULT_PHASES = {
    "local": dict(zip(PHASES, (10.0, 25.0, 35.0, 10.0), strict=True)),
    # The kubelet's figures refresh only every 10 to 15 s.
    "kind": dict(zip(PHASES, (15.0, 60.0, 90.0, 45.0), strict=True)),
}
LONG_PHASES = dict(zip(PHASES, (20.0, 240.0, 360.0, 30.0), strict=True))


def default_phases(runtime: str, profile: str) -> dict[str, float]:
    return LONG_PHASES if profile == "long" else DEFAULT_PHASES[runtime]


class Distractors(Model):
    """What else happens, drawn by seed from the target's pools."""

    commits: int = Field(12, ge=0)
    deploys: int = Field(9, ge=0)
    """How many of those commits are deployed: some at the onset, and one to the place of injection."""
    flags: int = Field(2, ge=0)
    incidents: int = Field(0, ge=0)
    """Second incidents: real trouble that begins near the onset, and doesn't explain the page."""


class Scenario(Model):
    name: Annotated[str, Field(pattern=r"^[a-z0-9][a-z0-9._-]{0,62}$"), Lower]
    """By default, the name of its folder."""
    description: str = ""
    target: str = "shop"
    """A bundled target's name, or the path of a target file."""
    needs: list[Annotated[Literal["kubernetes", "nodes", "dns", "local"], Lower]] = []
    """What the runtime must offer, beyond what the actions imply."""
    export: bool = True
    """Whether `export` takes its recordings without being given their names."""
    setup: list[PatchFile] = []
    """Changes to the target that belong to the first commit, and so are in place from the start."""
    load: Load = Load()
    phases: Phases = Phases()
    distractors: Distractors = Distractors()
    commits: list[PatchFile] = []
    """Commits with no deploy of their own, anywhere in the history."""
    branch: Branch | None = Field(None, exclude=True)
    """Commits and their deploys, from a git branch of the target. They join `changes`."""
    unreleased: list[PatchFile] = []
    """Commits that come after the last deploy."""
    faults: list[Action] = []
    """Done in the incident run only, from the onset on."""
    changes: list[Action] = []
    """Deploys and flag changes. Unless `expect.causes` names them, they are in the control too."""
    noise: list[Action] = []
    """Background trouble and second incidents, done in the control too."""
    severity: dict[str, list[Annotated[str, Field(pattern=r"^.*$")]]] = {}
    """For variants: text that the culprit adds, with other texts that may stand in its place."""
    alerts: list[AlertRule] = []
    """The rules that page. By default, the target's."""
    reported_by: Annotated[Literal["alert", "ticket", "nothing"], Lower] | None = None
    """How a `causes` task tells of the incident. By default by the alert that pages, or else by a customer's ticket."""
    remedies: list[Remedy] = []
    """What might be done about it. Each is tried in a run of its own."""
    expect: Expect | None = None
    episode: Episode | None = None
    """How it is played as an interactive episode."""

    @property
    def timeline(self) -> list[tuple[Role, BaseAction]]:
        """Every action with its role, in order of time."""
        by_role: dict[Role, list[Action]] = {"fault": self.faults, "change": self.changes, "noise": self.noise}
        steps: list[tuple[Role, BaseAction]] = [(role, each) for role, actions in by_role.items() for each in actions]
        return sorted(steps, key=lambda step: step[1].at)

    @property
    def all_actions(self) -> list[BaseAction]:
        """What any of its runs may do: the timeline, and then the remedies."""
        return [*(action for _, action in self.timeline), *(action for each in self.remedies for action in each.do)]

    @property
    def all_needs(self) -> frozenset[str]:
        return frozenset(self.needs).union(*(action.needs for action in self.all_actions))

    @property
    def patches(self) -> list[Patch]:
        """In an order in which each may build on those before it."""
        deployed = [patch for _, action in self.timeline if isinstance(action, Deploy) for patch in action.commits]
        return [*self.commits, *deployed, *self.unreleased]

    @property
    def change_names(self) -> set[str]:
        return {patch.name for patch in self.patches}.union(*(action.names for _, action in self.timeline))

    @property
    def tests_causes(self) -> bool:
        return bool(self.expect and self.expect.causes is not None and self.suspects)

    @property
    def suspects(self) -> list[list[str]]:
        """What the control leaves out: the expected causes and the faults. Members of an any-of group go together."""
        expected = self.expect.suspects if self.expect else []
        faults = dict.fromkeys(name for fault in self.faults for name in fault.names)
        return [*expected, *([name] for name in faults if not any(name in each for each in expected))]

    @property
    def injected_at(self) -> list[str]:
        return list(dict.fromkeys(place for fault in self.faults for place in fault.places))

    @property
    def rollback(self) -> Move | None:
        """The move that the recovery phase records, where the only fault is a deploy."""
        if len(self.faults) == 1 and isinstance(fault := self.faults[0], Deploy) and fault.lasts is None:
            return Move(command="rollback_deploy", service=fault.service)
        return None

    @property
    def branches(self) -> dict[str, list[Move]]:
        """The episode's responses that each need a run of their own."""
        responses = self.episode.responses if self.episode else []
        return {branch_name(moves): moves for _, moves in responses if moves != [self.rollback]}

    def lasting(self, **seconds: float) -> "Scenario":
        """A copy with these phases' lengths changed."""
        return self.model_copy(update={"phases": self.phases.model_copy(update=seconds)})


def json_schema() -> dict[str, Any]:
    schema = Scenario.model_json_schema()
    del schema["required"]  # the name, which a file may leave to its folder
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}
