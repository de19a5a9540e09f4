"""A target: the application that scenarios run on, described as data."""

from functools import cached_property
from pathlib import Path
from typing import Literal

from pydantic import Field, JsonValue

from faultreel.errors import BadInput
from faultreel.paths import BUNDLED
from faultreel.spec.alerts import AlertRule
from faultreel.spec.fields import Model, Name, suggestion
from faultreel.spec.reading import read_model
from faultreel.spec.settings import EntityKind, deployed_entities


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


class Rewrite(Model):
    pattern: str
    to: str


class Scrub(Model):
    """What is removed from every task of this target. Patterns are regular expressions, and ignore case."""

    entities: list[Name] = []
    """Everything from and about these entities."""
    spans: list[str] = []
    """Spans whose name or attributes match."""
    logs: list[str] = []
    metrics: list[str] = []
    attributes: list[str] = []
    """Attribute keys and span event names."""
    rewrites: list[Rewrite] = []
    giveaways: list[str] = []
    """What must not remain: a match fails the leak gate."""


class Target(Model):
    name: Name
    source: str = "."
    """The folder that becomes the first commit of the history, from this file's folder."""
    locustfile: str = "locustfile.py"
    """From the root of the source."""
    front_door: FrontDoor
    rate: float = Field(20, gt=0)
    """Arrivals a second, where a scenario gives none."""
    preload: list[str] = []
    """Third-party modules that the local runtime imports once for all services."""
    innocents: str | None = None
    """A folder of harmless patches, from this file's folder."""
    flags: Flags | None = None
    alerts: list[AlertRule] = []
    scrub: Scrub = Scrub()
    entities: dict[Name, EntityKind] = {}
    """Entities that have no file under the source's deploy/ folder."""
    folder: Path = Field(Path(), exclude=True)
    """Where relative paths start. Left out of recordings, which hold no path of the machine that made them."""

    @property
    def source_folder(self) -> Path:
        return (self.folder / self.source).resolve()

    @cached_property
    def entity_names(self) -> list[str]:
        return sorted({*deployed_entities(self.source_folder), *self.entities})

    @property
    def needs(self) -> frozenset[str]:
        return frozenset()


def load_target(name: str, folder: Path = Path()) -> Target:
    """A bundled target by its name, or a target file by its path from `folder`."""
    bundled = {path.stem: path for path in (BUNDLED / "targets").glob("*.yaml")}
    path = bundled.get(name.lower(), folder / name)
    if not path.is_file():
        raise BadInput(f"no target '{name}'; give the path of a target file, or a name: {suggestion(name, bundled)}")
    target = read_model(path, Target).model_copy(update={"folder": path.resolve().parent})
    if not (target.source_folder / target.locustfile).is_file():
        raise BadInput(
            f"{path}: there is no {target.locustfile} in {target.source_folder}; fix 'source' or 'locustfile'"
        )
    return target
