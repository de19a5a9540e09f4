"""What every injector does, and how one is found for an action."""

import json
import pkgutil
import time
from abc import ABC, abstractmethod
from typing import Any, Generic, TypeVar

from faultreel.runtimes.base import Runtime
from faultreel.spec.actions import BaseAction

A = TypeVar("A", bound=BaseAction)


class Injector(ABC, Generic[A]):
    """Does one action, and undoes it.

    A change inside the run ends with the run, whose own undo step is on disk before it starts. An injector that
    changes anything outside makes a `leftovers.Undo` first.
    """

    ends_with_run = True
    """False if it must be reverted even when the run is about to be removed."""

    def __init__(self, action: A, runtime: Runtime, commit: str = "") -> None:
        self.action = action
        self.runtime = runtime
        self.commit = commit
        """For a deploy, the commit that holds its patch."""
        self._backdated = action.is_before_the_window

    @abstractmethod
    def inject(self) -> None: ...

    @abstractmethod
    def in_effect(self) -> bool:
        """Look at the running system. True after `inject`, and false after `revert`, if they worked."""

    @abstractmethod
    def revert(self) -> None: ...

    def shortfall(self) -> str:
        """After `revert`: how it fell short of the action while it lasted, if it did."""
        return ""

    def announce(self, kind: str, **details: Any) -> None:
        """Add a row to the change feed that an on-call engineer would see."""
        ago = -self.action.at if self._backdated else 0
        self._backdated = False  # its undoing is dated when it happens
        row = {"time_ns": time.time_ns() - round(ago * 1e9), "kind": kind, "entity": self.action.service}
        texts = {name: value if isinstance(value, str) else json.dumps(value) for name, value in details.items()}
        self.runtime.installation.spool.add_rows("changes", [row | {"actor": f"team-{self.action.service}"} | texts])


class OverridingInjector(Injector[A]):
    """Changes fields of an entity's settings, and puts back what was there."""

    @abstractmethod
    def changes(self) -> dict[str, Any]: ...

    def inject(self) -> None:
        changes = self.changes()
        self._before = {field: self.runtime.overrides[self.action.service].get(field) for field in changes}
        self.runtime.override(self.action.service, changes)

    def revert(self) -> None:
        self.runtime.override(self.action.service, self._before)


def injector_for(action: BaseAction, runtime: Runtime, commit: str = "") -> Injector[Any]:
    """The injector in the module that is named after the action's kind."""
    flags = runtime.installation.target.flags
    kind = "flagd" if action.kind == "flag" and flags and flags.api == "flagd" else action.kind
    found = pkgutil.resolve_name(
        f"faultreel.injectors.{kind.replace('-', '_')}:{kind.title().replace('-', '')}Injector"
    )
    injector: Injector[Any] = found(action, runtime, commit)
    return injector
