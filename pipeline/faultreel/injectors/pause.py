"""Freeze an entity's processes."""

from faultreel.injectors.base import Injector
from faultreel.spec.actions import Pause


class PauseInjector(Injector[Pause]):
    def inject(self) -> None:
        self.runtime.set_paused(self.action.service, True)

    def in_effect(self) -> bool:
        return any(each.paused for each in self.runtime.instances(self.action.service))

    def revert(self) -> None:
        self.runtime.set_paused(self.action.service, False)
