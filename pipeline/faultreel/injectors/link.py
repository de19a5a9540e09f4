"""Delay, lose or cut the traffic from one entity to another."""

from faultreel.injectors.base import Injector
from faultreel.runtimes.base import LinkShape
from faultreel.spec.actions import Link


class LinkInjector(Injector[Link]):
    def inject(self) -> None:
        self._shape(LinkShape(self.action.delay, self.action.loss, self.action.cut))

    def in_effect(self) -> bool:
        return self._reported != LinkShape()

    def revert(self) -> None:
        self._shape(LinkShape())

    def _shape(self, shape: LinkShape) -> None:
        self._reported = self.runtime.shape_link(self.action.caller, self.action.service, shape)
