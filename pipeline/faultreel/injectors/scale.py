"""Change an entity's number of instances."""

from typing import Any

from faultreel.injectors.base import OverridingInjector
from faultreel.spec.actions import Scale


class ScaleInjector(OverridingInjector[Scale]):
    def changes(self) -> dict[str, Any]:
        return {"replicas": self.action.replicas}

    def in_effect(self) -> bool:
        return len(self.runtime.instances(self.action.service)) == self.action.replicas
