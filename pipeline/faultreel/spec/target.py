"""A target: the application that scenarios run on, described as data."""

import re
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, JsonValue, model_validator

from faultreel.errors import BadInput
from faultreel.paths import BUNDLED
from faultreel.spec.alerts import AlertRule
from faultreel.spec.fields import Model, Name, Text, suggestion
from faultreel.spec.patches import Patch, why_not_applied
from faultreel.spec.reading import read_model
from faultreel.spec.settings import DEPLOY_FOLDER, EntityKind, deployed_entities

_DEPLOY = Path(DEPLOY_FOLDER)
RESOLVER = "coredns"
SMALL_NODE = "reel-worker3"
"""The worker of kind-config.yaml that can be put under pressure."""


def _compiles(pattern: str) -> str:
    try:
        re.compile(pattern)
    except re.error as error:
        raise ValueError(f"'{pattern}' is not a regular expression ({error})") from None
    return pattern


def _stays_in_source(path: str) -> str:
    if Path(path).is_absolute() or ".." in Path(path).parts:
        raise ValueError(f"'{path}' is outside the source, so no recording would hold it; move it, or change 'source'")
    return path


Pattern = Annotated[str, AfterValidator(_compiles)]
InSource = Annotated[str, AfterValidator(_stays_in_source)]


class Chart(Model):
    """A Helm chart: a folder of the source, or a pinned release from a repository."""

    path: InSource | None = None
    repository: str | None = Field(None, pattern=r"^(https?|oci)://")
    name: str | None = Field(None, pattern=r"^\w[\w.-]*$")
    version: str | None = Field(None, pattern=r"^\w[\w.+-]*$")
    values: InSource | None = None
    """A values file, from the root of the source. Commits may change it."""

    @model_validator(mode="after")
    def _names_one_chart(self) -> Self:
        release = (self.repository, self.name, self.version)
        if any(release) if self.path else not all(release):
            raise ValueError("give either 'path', or all of 'repository', 'name' and 'version'")
        return self


class Build(Model):
    """How an entity's image is made from the source, so that a commit can change its code."""

    context: InSource = "."
    dockerfile: InSource | None = None
    """From the root of the source. By default, the context's Dockerfile."""
    args: dict[str, Text] = {}
    stage: str | None = None
    """The stage of a multi-stage Dockerfile to stop at."""

    @property
    def file(self) -> str:
        return self.dockerfile or Path(self.context, "Dockerfile").as_posix()


class FrontDoor(Model):
    entity: Name
    port: int = 8080
    """Its Service's port, on a cluster."""


class HarmlessFlag(Model):
    name: str
    service: Name
    """The entity that reads it."""
    value: JsonValue
    """A value, other than the default, that does no harm."""


class Flags(Model):
    entity: Name
    """The entity that serves flags."""
    api: Literal["http", "flagd"] = "http"
    harmless: list[HarmlessFlag] = []


class Tolerated(Model):
    """Trouble that callers carry on through, so that it alone can't page."""

    failure: list[Name] = []
    delay: list[Name] = []


class Rewrite(Model):
    pattern: Pattern
    to: str


class Scrub(Model):
    """What is removed from every task of this target. Patterns are regular expressions, and ignore case."""

    entities: list[Name] = []
    """Everything from and about these entities."""
    spans: list[Pattern] = []
    """Spans whose name or attributes match."""
    logs: list[Pattern] = []
    metrics: list[Pattern] = []
    attributes: list[Pattern] = []
    """Attribute keys and span event names."""
    files: list[Pattern] = []
    """Paths in the source, beside the load's and those of external entities and monitors, that no task shows."""
    rewrites: list[Rewrite] = []
    giveaways: list[Pattern] = []
    """What must not remain: a match fails the leak gate."""


class Target(Model):
    name: Name
    source: str = "."
    """The folder that becomes the first commit of the history, from this file's folder."""
    locustfile: InSource = "locustfile.py"
    """From the root of the source."""
    chart: Chart | None = None
    """How it is deployed. Without one, by the files under the source's deploy/ folder."""
    builds: dict[Name, Build] = {}
    """By entity. Each replaces the image that the chart gives it."""
    front_door: FrontDoor
    rate: float = Field(20, gt=0)
    """Arrivals a second, where a scenario gives none."""
    preload: list[str] = []
    """Third-party modules that the local runtime imports once for all services."""
    innocents: str | None = None
    """A folder of harmless patches, from this file's folder."""
    incidents: str | None = None
    """A file that lists second incidents, from this file's folder."""
    auditor: Name | None = None
    """The entity that holds the load's receipts against the records of those outside."""
    tolerated: Tolerated = Tolerated()
    flags: Flags | None = None
    alerts: list[AlertRule] = []
    scrub: Scrub = Scrub()
    entities: dict[Name, EntityKind] = {}
    """Entities that have no file under the source's deploy/ folder."""
    folder: Path = Field(Path(), exclude=True)
    """Where relative paths start. Left out of recordings, which hold no path of the machine that made them."""
    setup: list[Patch] = Field([], exclude=True)
    """A scenario's changes to the source. Left out of recordings, whose first commit has them."""

    @property
    def source_folder(self) -> Path:
        return (self.folder / self.source).resolve()

    @cached_property
    def entity_names(self) -> list[str]:
        added = [Path(file).stem for patch in self.setup for file in patch.files if Path(file).parent == _DEPLOY]
        return sorted({*(() if self.chart else deployed_entities(self.source_folder) + added), *self.entities})

    def why_not_applied(self, patches: Iterable[Patch]) -> str | None:
        return why_not_applied(self.source_folder, [*self.setup, *patches])

    @property
    def known_entities(self) -> list[str]:
        """What a scenario may name: the target's entities, and those of the cluster that can fail."""
        return [*self.entity_names, RESOLVER, SMALL_NODE]

    @property
    def needs(self) -> frozenset[str]:
        return frozenset({"kubernetes"} if self.chart else ())

    @model_validator(mode="after")
    def _lists_its_entities(self) -> Self:
        if self.chart and self.front_door.entity not in self.entities:
            raise ValueError(
                f"list the chart's workloads under 'entities', such as '{self.front_door.entity}: gateway'"
            )
        if self.builds and not self.chart:
            raise ValueError("'builds' needs a 'chart'; without one, services run from the source as it is")
        if unknown := min(self.builds.keys() - self.entities.keys(), default=None):
            raise ValueError(f"'builds' names '{unknown}', which is no entity; {suggestion(unknown, self.entities)}")
        return self


def load_target(name: str, folder: Path = Path()) -> Target:
    """A bundled target by its name, or a target file by its path from `folder`."""
    bundled = {path.stem: path for path in (BUNDLED / "targets").glob("*.yaml")}
    path = bundled.get(name.lower(), folder / name)
    if not path.is_file():
        raise BadInput(f"no target '{name}'; give the path of a target file, or a name: {suggestion(name, bundled)}")
    target = read_model(path, Target).model_copy(update={"folder": path.resolve().parent})
    files: dict[str, str | None] = {"locustfile": target.locustfile}
    if chart := target.chart:
        files |= {"chart.path": chart.path and f"{chart.path}/Chart.yaml", "chart.values": chart.values}
    files |= {f"builds.{entity}": build.file for entity, build in target.builds.items()}
    for key, file in files.items():
        if file and not (target.source_folder / file).is_file():
            raise BadInput(f"{path}: there is no {file} in {target.source_folder}; fix 'source' or '{key}'")
    return target
