"""manifest.json: what was run, when each phase began, and what was done to the system."""

from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, Field, model_validator

FORMAT_VERSION = 2
LONGEST_DAYS = 60  # of a run: analysis keeps a number for each of its seconds
_CROWDED = 0.95
Time = Annotated[int, Field(ge=0, lt=2**63)]  # nanoseconds since 1970, as the tables hold them


class Window(BaseModel):
    """From start_ns up to, and not including, end_ns."""

    start_ns: Time
    end_ns: Time

    @property
    def seconds(self) -> float:
        return (self.end_ns - self.start_ns) / 1e9


class Action(BaseModel):
    """Something done to the running system. It is never shown to an agent."""

    role: Literal["fault", "change", "noise", "remedy"]
    kind: str
    entity: str
    started_ns: Time
    finished_ns: Time
    took_effect: bool | None = None
    reverted_ns: Time | None = None
    revert_ok: bool | None = None
    detail: str = ""


class Pace(BaseModel):
    """How closely the load generator kept to its plan."""

    planned: int
    sent: int
    late_p99_ms: float

    @property
    def kept(self) -> bool:
        return self.sent >= 0.95 * self.planned and self.late_p99_ms <= 500


class Image(BaseModel):
    """A container image that ran."""

    id: str
    description: str = ""  # its own, from its OCI label


class RunInfo(BaseModel):
    """One run. The incident phase starts at the onset and ends before any revert."""

    without: list[str] = []  # the names of the changes that were left out
    dependents: list[str] = []  # of the commits that could not stay in without those
    remedy: str = ""  # the name of the one that began the recovery phase
    phases: dict[str, Window] = {}
    actions: list[Action] = []
    pace: Pace | None = None
    machine_busy: float | None = None
    alone: bool = True
    images: dict[str, Image] = {}  # by workload and container
    gaps: list[str] = []  # where the runtime could not observe for a while

    @model_validator(mode="after")
    def _is_of_a_likely_length(self) -> Self:
        if any(each.seconds < 0 for each in self.phases.values()) or self.extent.seconds > LONGEST_DAYS * 86_400:
            raise ValueError(f"its phases must run forwards, and span at most {LONGEST_DAYS} days")
        return self

    @property
    def was_crowded(self) -> bool:
        """Whether it and the runs beside it left the machine next to no idle time."""
        return not self.alone and (self.machine_busy or 0) > _CROWDED

    @property
    def extent(self) -> Window:
        """All its phases together. Empty if none began."""
        windows = self.phases.values()
        return Window(
            start_ns=min((each.start_ns for each in windows), default=0),
            end_ns=max((each.end_ns for each in windows), default=0),
        )


class Manifest(BaseModel):
    format_version: int = FORMAT_VERSION
    scenario: str
    source: Literal["recorded", "imported"] = "recorded"
    runtime: str = ""
    profile: str = ""
    seed: int = 0
    complete: bool = True
    problems: list[str] = []
    notes: list[str] = []  # what anyone who uses the recording, or a task of it, should know
    versions: dict[str, str] = {}
    spec: dict[str, Any] | None = None
    target: dict[str, Any] | None = None
    culprit: str | None = None
    injected_at: list[str] = []
    changes: dict[str, list[str]] = {}  # by name, as an answer spells them: a sha, flag:NAME or condition:NAME
    suspects: list[list[str]] = []  # where causes were tested: the names of what was left out at a time
    background: list[str] = []  # the names of the noise, which is in every run
    onset_proposed: bool = False
    thinned: float | None = None
    checksums: dict[str, str] = {}
    runs: dict[Annotated[str, Field(pattern=r"^\w[\w.-]*$")], RunInfo]  # a name is a folder's too
