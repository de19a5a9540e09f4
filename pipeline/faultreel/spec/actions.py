"""Things that can be done to a running target. Each kind has an injector of the same name."""

from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import BeforeValidator, Field, JsonValue, model_validator

from faultreel.spec.fields import (
    Cores,
    Duration,
    Entity,
    Lower,
    Model,
    Name,
    Offset,
    OneOrMore,
    Share,
    Size,
    Text,
    checked,
    lower,
    plain_key,
)
from faultreel.spec.patches import Patch, PatchFile
from faultreel.spec.settings import Probe
from faultreel.spec.target import RESOLVER, SMALL_NODE, InSource

MAX_SURGE_RATE, MAX_SURGE_SECONDS = 200, 900
LONG_AGO_SECONDS = 1800
"""A deploy or a flag from at least this long before the onset is simply in place when the run starts."""


class BaseAction(Model):
    needs: ClassVar[frozenset[str]] = frozenset()
    """What the runtime must offer; see `spec.needs`."""

    kind: str
    service: Entity
    """The entity that it acts on."""
    name: Annotated[str, Lower] = ""
    """What `expect.causes` and `--without` call it. By default KIND-SERVICE, or for a commit its patch's name."""
    at: Annotated[Offset, checked("at")] = 0
    """When, from the onset. Negative is before it."""
    lasts: Duration | None = Field(None, alias="for")
    """Undo it after this long. By default a fault lasts until the recovery phase, and the rest to the end."""

    @model_validator(mode="after")
    def _suits_its_entity(self) -> Self:
        if (only := {RESOLVER: "dns", SMALL_NODE: "pressure"}.get(self.service, self.kind)) != self.kind:
            raise ValueError(f"{self.service} is part of the cluster, and takes only 'kind: {only}'")
        if self.is_before_the_window and (self.kind not in ("deploy", "flag") or self.lasts is not None):
            raise ValueError("only a deploy or a flag, with no 'for', can date from before the run; use a later 'at'")
        return self

    @property
    def places(self) -> list[str]:
        """The place of injection."""
        return [self.service]

    @property
    def names(self) -> list[str]:
        """Of the changes that it makes."""
        return [self.name.lower() or f"{self.kind}-{self.service}"]

    @property
    def is_before_the_window(self) -> bool:
        return self.at <= -LONG_AGO_SECONDS


class Deploy(BaseAction):
    """Commit a patch or a train of them, and roll the service to the last."""

    kind: Literal["deploy"] = "deploy"
    patches: Annotated[list[PatchFile], OneOrMore] = Field(alias="patch")
    """With an empty list, the service gets what has been committed so far."""

    @property
    def commits(self) -> list[Patch]:
        """The patches, each with its service. They share the deploy's name, if it has one."""
        return [
            patch.model_copy(update={"name": self.name or patch.name, "service": patch.service or self.service})
            for patch in self.patches
        ]

    @property
    def names(self) -> list[str]:
        return [patch.name for patch in self.commits]


class Config(BaseAction):
    """Set environment variables, with a rollout and no commit."""

    kind: Literal["config"] = "config"
    env: dict[str, Text] = Field(min_length=1)


class Flag(BaseAction):
    """Set a feature flag. `service` is the one that reads it; the target knows it for the flags that it lists."""

    kind: Literal["flag"] = "flag"
    service: Entity = ""
    name: str = Field(pattern=r"^[\w.-]+$")
    value: JsonValue


class Kill(BaseAction):
    """Kill the entity's processes, and again whenever they come back, until it is undone."""

    kind: Literal["kill"] = "kill"


class Restart(BaseAction):
    """Replace the entity's instances once, dropping no request."""

    kind: Literal["restart"] = "restart"


class Pause(BaseAction):
    """Freeze the entity's processes."""

    kind: Literal["pause"] = "pause"


class Limit(BaseAction):
    """Cap CPU or memory. An entity that passes its memory limit is killed."""

    kind: Literal["limit"] = "limit"
    cpu: Cores | None = None
    memory: Size | None = None

    @model_validator(mode="after")
    def _limits_something(self) -> Self:
        if self.cpu is None and self.memory is None:
            raise ValueError("give 'cpu', 'memory' or both")
        return self


class Scale(BaseAction):
    """Change the number of instances."""

    kind: Literal["scale"] = "scale"
    replicas: int = Field(ge=0, le=20)


class Link(BaseAction):
    """Degrade the network from `caller` to `service`."""

    kind: Literal["link"] = "link"
    caller: Entity
    delay: Duration = 0
    loss: Share = 0
    """The share of sends that are lost, and so wait for TCP to send them again."""
    cut: bool = False
    """Reset every connection."""

    @model_validator(mode="after")
    def _degrades_something(self) -> Self:
        if not (self.delay or self.loss or self.cut):
            raise ValueError("give 'delay', 'loss' or 'cut: true'")
        return self

    @property
    def places(self) -> list[str]:
        return [self.service, self.caller]


class Surge(BaseAction):
    """Send further load to `service`, which is the run's front door, for 15 minutes at most."""

    kind: Literal["surge"] = "surge"
    rate: float = Field(gt=0, le=MAX_SURGE_RATE)
    """Arrivals a second, on top of the scenario's."""
    crowds: dict[Name, InSource] = Field(min_length=1)
    """Locustfiles by name, from the root of the source. The seed chooses one."""

    def crowd(self, seed: int) -> str:
        return sorted(self.crowds)[seed % len(self.crowds)]


class Promote(BaseAction):
    """Make a PostgreSQL standby a primary. The server that it followed is not told."""

    needs = frozenset({"standby"})

    kind: Literal["promote"] = "promote"


class SetProbe(BaseAction):
    """Replace health checks, with a rollout and no commit."""

    needs = frozenset({"kubernetes"})

    kind: Literal["probe"] = "probe"
    readiness: Probe | None = None
    liveness: Probe | None = None

    @model_validator(mode="after")
    def _sets_something(self) -> Self:
        if self.readiness is None and self.liveness is None:
            raise ValueError("give 'readiness', 'liveness' or both")
        return self


class DeletePod(BaseAction):
    """Delete the entity's pods once, with no grace. Kubernetes replaces them."""

    needs = frozenset({"kubernetes"})

    kind: Literal["delete-pod"] = "delete-pod"


class Pressure(BaseAction):
    """Use up the small node's memory or disk, so that the kubelet evicts what runs there."""

    needs = frozenset({"kubernetes", "nodes"})

    kind: Literal["pressure"] = "pressure"
    service: Entity = Field(SMALL_NODE, pattern=f"^{SMALL_NODE}$")
    resource: Annotated[Literal["memory", "disk"], Lower]


class Dns(BaseAction):
    """Make CoreDNS lose lookups of the run's own names."""

    needs = frozenset({"kubernetes", "dns"})

    kind: Literal["dns"] = "dns"
    service: Entity = Field(RESOLVER, pattern=f"^{RESOLVER}$")
    loss: Annotated[Share, Field(ge=0.1)] = 1
    """The share of lookups, to the nearest tenth, that wait two seconds for another try. At 1, all fail."""


def _plain_kind(data: Any) -> Any:
    if not isinstance(data, dict):
        return data
    return dict(("kind", lower(value)) if plain_key(key) == "kind" else (key, value) for key, value in data.items())


Action = Annotated[
    Deploy
    | Config
    | Flag
    | Kill
    | Restart
    | Pause
    | Limit
    | Scale
    | Link
    | Surge
    | Promote
    | SetProbe
    | DeletePod
    | Pressure
    | Dns,
    Field(discriminator="kind"),
    BeforeValidator(_plain_kind),
    checked("action"),
]
