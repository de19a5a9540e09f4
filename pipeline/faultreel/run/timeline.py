"""Does a scenario's actions on time, each in a thread of its own so that a slow rollout delays no other."""

import contextlib
import threading
import time
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from faultreel.errors import describe
from faultreel.history.plan import GitBranch
from faultreel.injectors.base import Injector, injector_for
from faultreel.injectors.deploy import DeployInjector
from faultreel.recording.manifest import Action
from faultreel.runtimes.base import Runtime
from faultreel.spec.actions import BaseAction, Config, Deploy
from faultreel.spec.scenario import Role


@dataclass
class _Step:
    role: Role
    injector: Injector[Any]
    undo_now: threading.Event = field(default_factory=threading.Event)
    """Set when the action should end, or not begin."""
    done: Action | None = None
    failed: bool = False

    def __str__(self) -> str:
        return f"the {self.injector.action.kind} {self.role} on {self.injector.action.service}"


class Timeline:
    def __init__(self, steps: dict[int, tuple[Role, BaseAction]], branch: GitBranch, runtime: Runtime) -> None:
        """Make it before the runtime starts, which then starts on the commits that went out before the window."""
        self.actions: list[Action] = []
        self._background = runtime.background
        self._threads: list[threading.Thread] = []
        self._leave = self._ending = False
        self._steps: list[_Step] = []
        for number, (role, action) in steps.items():
            injector = injector_for(action, runtime, branch.deploys.get(number, ""))
            if action.is_before_the_window and isinstance(injector, DeployInjector):
                injector.pin()
            else:
                self._steps.append(_Step(role, injector))

    def set_earlier_flags(self) -> None:
        for step in self._steps:
            if step.injector.action.is_before_the_window:
                self._inject(step)

    def begin(self, onset: float) -> None:
        """`onset` is on the monotonic clock."""
        self._threads = [self._background.start(str(step), partial(self._perform, step, onset)) for step in self._steps]

    def revert_faults(self) -> None:
        for step in self._steps:
            if step.role == "fault":
                step.undo_now.set()

    def undo(self, names: Collection[str]) -> None:
        """End these actions. A commit is undone by a remedy's own deploy."""
        for step in self._steps:
            action = step.injector.action
            if step.role != "remedy" and not isinstance(action, Deploy) and action.names[0] in names:
                step.undo_now.set()

    def roll_back(self, entity: str) -> bool:
        """Undo the entity's latest rollout, whether fault or innocent. False if it has had none."""
        for step, thread in reversed(list(zip(self._steps, self._threads, strict=True))):
            action = step.injector.action
            in_place = step.done and thread.is_alive() and not step.undo_now.is_set()
            if in_place and isinstance(action, Deploy | Config) and action.service == entity:
                step.undo_now.set()
                thread.join()
                return True
        return False

    def finish(self, keep: bool = False) -> None:
        """Undo what would outlast the run, unless the system is to be kept as it is."""
        self._leave, self._ending = keep, True
        for step in self._steps:
            step.undo_now.set()
        for thread in self._threads:
            thread.join()

    def _inject(self, step: _Step) -> None:
        action, now = step.injector.action, time.time_ns()
        done = Action(role=step.role, kind=action.kind, entity=action.service, started_ns=now, finished_ns=now)
        step.done = done
        self.actions.append(done)
        try:
            step.injector.inject()
            done.took_effect, done.finished_ns = step.injector.in_effect(), time.time_ns()
        except Exception as error:
            done.took_effect, done.detail, step.failed = False, describe(error), True
            self._background.fail(str(step), error)
            with contextlib.suppress(Exception):  # it may not have come far enough to leave anything
                step.injector.revert()

    def _perform(self, step: _Step, onset: float) -> None:
        action = step.injector.action
        if not (step.done or step.undo_now.wait(max(0, onset + action.at - time.monotonic()))):
            self._inject(step)
        if not (done := step.done) or step.failed:
            return
        step.undo_now.wait(action.lasts)
        if self._leave or (self._ending and step.injector.ends_with_run):
            return
        done.reverted_ns, done.revert_ok = time.time_ns(), False
        step.injector.revert()
        done.revert_ok = not step.injector.in_effect()
        if shortfall := step.injector.shortfall():
            done.took_effect, done.detail = False, shortfall
