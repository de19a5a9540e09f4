"""What every runtime does. Injectors and the run use nothing else."""

import threading
import time
from abc import ABC, abstractmethod
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any, ClassVar

from faultreel.capture.spool import Spool
from faultreel.errors import MachineError
from faultreel.history.repository import Repository
from faultreel.recording.manifest import Image
from faultreel.runtimes.background import Background
from faultreel.spec.settings import Settings, read_settings
from faultreel.spec.target import Target


class NoDocker(MachineError):
    """Docker is not installed, not running, or not open to this user."""


@dataclass(frozen=True)
class Cluster:
    """The user's choices about Kubernetes."""

    context: str | None = None
    """A kubeconfig context to use in place of Faultreel's own kind cluster."""
    allow_cluster_faults: bool = False
    keep: bool = False
    """Leave the system running, with its faults, after the run."""


@dataclass(frozen=True)
class Rollout:
    """A deploy that the run will make."""

    entity: str
    commit: str
    harmful: bool


@dataclass(frozen=True)
class Installation:
    """One copy of a target to bring up."""

    target: Target
    repository: Repository
    spool: Spool
    """Where telemetry and the runtime's own observations must be once `stop` returns."""
    seed: int = 0
    links: frozenset[tuple[str, str]] = frozenset()
    """(caller, callee) pairs that go through a link proxy from the start, so that they can be degraded."""
    needs: frozenset[str] = frozenset()
    cluster: Cluster = field(default_factory=Cluster)
    stopping: threading.Event = field(default_factory=threading.Event)
    """Set when the run is to end early. A `start` that may take long gives up with a MachineError."""
    rollouts: tuple[Rollout, ...] = ()
    """Known ahead, so that their images are in place before the run."""
    batch_seconds: int = 1
    """How long a local service may hold spans and logs. A crash loses them, and shorter batches cost more CPU."""


@dataclass(frozen=True)
class Instance:
    name: str
    version: str
    """The commit that it runs."""
    ready: bool
    """Whether it takes traffic."""
    paused: bool = False
    restarts: int = 0
    env: dict[str, str] = field(default_factory=dict)
    cpu: float | None = None
    memory: int | None = None
    """With `env` and `cpu`, what this instance really runs with."""


@dataclass(frozen=True)
class LinkShape:
    delay: float = 0
    loss: float = 0
    cut: bool = False


class Runtime(ABC):
    """Starts, deploys, disturbs and observes one installation. Methods block, and may be called from any thread."""

    name: ClassVar[str]

    def __init__(self, installation: Installation) -> None:
        self.installation = installation
        self.pins: dict[str, str] = defaultdict(lambda: installation.repository.base)
        """The commit that each entity should run."""
        self.overrides: dict[str, dict[str, Any]] = defaultdict(dict)
        """Fields of each entity's settings that were changed from outside, with no commit."""
        self.background = Background()
        self.images: dict[str, Image] = {}
        """What each container starts with, where the runtime has containers and knows their images."""
        self._rollouts: dict[str, threading.Lock] = defaultdict(threading.Lock)

    def settings(self, entity: str) -> Settings:
        """The entity's settings at its pinned commit, with the overrides; `env` is merged."""
        committed = read_settings(self.installation.repository.checkout(self.pins[entity]), entity)
        changed = self.overrides[entity]
        return committed.model_copy(update=changed | {"env": committed.env | changed.get("env", {})})

    def deploy(self, entity: str, commit: str) -> None:
        """Pin the entity to a commit, and roll it out."""
        with self._rollouts[entity]:
            self.pins[entity] = commit
            self.roll(entity)

    def override(self, entity: str, changes: dict[str, Any]) -> None:
        """Change fields of the entity's settings, and roll them out. None takes an override back."""
        with self._rollouts[entity]:
            merged = self.overrides[entity] | changes
            self.overrides[entity] = {key: value for key, value in merged.items() if value is not None}
            self.roll(entity)

    def restart(self, entity: str) -> None:
        """As `kubectl rollout restart` does it: a setting that means nothing, and a rollout."""
        self.override(entity, {"env": self.overrides[entity].get("env", {}) | {"RESTARTED_AT": str(time.time_ns())}})

    @classmethod
    @abstractmethod
    def download(cls, target: Target) -> None:
        """Download the programs and files that a run needs. Quick when they are there."""

    @classmethod
    def prepare(cls, target: Target, cluster: Cluster | None = None) -> None:
        """Check the machine, and get all that a run needs, so that it needs no network."""
        cls.download(target)

    @classmethod
    def has_room_for_two(cls, target: Target, cluster: Cluster) -> bool:
        """Whether two installations can run side by side without disturbing each other."""
        return True

    @classmethod
    @abstractmethod
    def diagnose(cls, target: Target) -> list[tuple[str, bool, str]]:
        """For `doctor`: each check's name, whether it passed, and what was found or how to fix it."""

    @abstractmethod
    def start(self) -> None:
        """Bring up the receiver and every entity, and return when all are ready."""

    @abstractmethod
    def stop(self) -> None:
        """Flush telemetry into the spool and remove everything. Safe after a failed or unfinished `start`."""

    @property
    @abstractmethod
    def front_door(self) -> str:
        """The URL that load is sent to."""

    @abstractmethod
    def roll(self, entity: str) -> None:
        """Bring the entity to its pin and settings, dropping no request.

        Returns when only the new revision takes traffic, or when it has started and is seen to be failing.
        """

    @abstractmethod
    def instances(self, entity: str) -> list[Instance]:
        """The entity's instances, without those that are draining."""

    @abstractmethod
    def kill(self, entity: str) -> None:
        """End the entity's processes at once. The runtime restarts them as it would after a crash."""

    @abstractmethod
    def set_paused(self, entity: str, paused: bool) -> None: ...

    @abstractmethod
    def shape_link(self, caller: str, callee: str, shape: LinkShape) -> LinkShape:
        """Set one of the installation's links, and return the shape that its proxy then reports."""

    @abstractmethod
    def request(self, entity: str, method: str, path: str, body: Any = None, port: int | None = None) -> Any:
        """Send JSON to an entity, past the front door. Returns its JSON answer, or None for a 404."""
