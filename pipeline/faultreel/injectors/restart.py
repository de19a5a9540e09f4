"""Replace an entity's instances with new ones of the same version."""

from faultreel.injectors.base import Injector
from faultreel.spec.actions import Restart


class RestartInjector(Injector[Restart]):
    _over = False

    def inject(self) -> None:
        self._before = self._instances()
        self.announce("restart")
        self.runtime.restart(self.action.service)

    def in_effect(self) -> bool:
        return not self._over and self._before.isdisjoint(self._instances())

    def revert(self) -> None:
        self._over = True

    def _instances(self) -> set[str]:
        return {each.name for each in self.runtime.instances(self.action.service)}
