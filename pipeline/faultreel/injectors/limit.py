"""Cap an entity's CPU or memory."""

import math
from typing import Any

from faultreel.injectors.base import OverridingInjector
from faultreel.spec.actions import Limit


class LimitInjector(OverridingInjector[Limit]):
    def changes(self) -> dict[str, Any]:
        return self.action.model_dump(include={"cpu", "memory"}, exclude_none=True)

    def in_effect(self) -> bool:
        instances = self.runtime.instances(self.action.service)
        return bool(instances) and all(
            math.isclose(getattr(each, field) or 0, limit, rel_tol=0.01)
            for each in instances
            for field, limit in self.changes().items()
        )
