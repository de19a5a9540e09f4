"""How one entity is deployed: the model of `deploy/<entity>.yaml` in a target's source."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from faultreel.spec.fields import Cores, Duration, Lower, Model, Name, Size, Text
from faultreel.spec.reading import read_model

DEPLOY_FOLDER = "deploy"

EntityKind = Annotated[
    Literal["service", "job", "store", "queue", "gateway", "external", "resolver", "node", "monitor"], Lower
]


class Probe(Model):
    """An HTTP health check."""

    path: str = "/healthz"
    period: Duration = 2
    timeout: Duration = 1
    failures: int = Field(3, ge=1)


class Settings(Model):
    kind: EntityKind = "service"
    module: str | None = None
    """The Python module to run, from the root of the source."""
    program: Literal["postgres", "valkey"] | None = None
    """The store to run, in place of a module."""
    options: dict[str, Text] = {}
    """The store's own settings."""
    follows: Name | None = None
    """For PostgreSQL on the local runtime: the server that it starts as a streaming standby of."""
    replicas: int = Field(1, ge=0, le=20)
    env: dict[str, Text] = {}
    uses: list[Name] = []
    """Entities that it connects to. Each one's address arrives as `<ENTITY>_ADDR`."""
    cpu: Cores | None = None
    memory: Size | None = None
    readiness: Probe | None = None
    liveness: Probe | None = None
    node: Name | None = None
    """The placement group, on a cluster."""
    priority: Text | None = None

    @model_validator(mode="after")
    def _runs_one_thing(self) -> Self:
        if (self.module is None) == (self.program is None):
            raise ValueError("give either 'module' or 'program'")
        if self.follows and (self.program != "postgres" or self.follows not in self.uses):
            raise ValueError(f"a standby needs 'program: postgres' and 'uses: [{self.follows}]'")
        return self


def address_variable(entity: str) -> str:
    """The environment variable that holds an entity's host and port."""
    return f"{entity.upper().replace('-', '_')}_ADDR"


def own_files(entity: str, settings: Settings) -> list[str]:
    """Its deploy file and its module, from the root of the source."""
    modules = [settings.module.replace(".", "/") + ".py"] if settings.module else []
    return [f"{DEPLOY_FOLDER}/{entity}.yaml", *modules]


def deployed_entities(source: Path) -> list[str]:
    return sorted(path.stem for path in (source / DEPLOY_FOLDER).glob("*.yaml"))


def read_settings(source: Path, entity: str) -> Settings:
    return read_model(source / DEPLOY_FOLDER / f"{entity}.yaml", Settings)
