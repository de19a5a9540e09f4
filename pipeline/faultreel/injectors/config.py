"""Set a service's environment variables."""

from typing import Any

from faultreel.injectors.base import OverridingInjector
from faultreel.spec.actions import Config


class ConfigInjector(OverridingInjector[Config]):
    def changes(self) -> dict[str, Any]:
        return {"env": self.runtime.overrides[self.action.service].get("env", {}) | self.action.env}

    def inject(self) -> None:
        current = self.runtime.settings(self.action.service).env
        for key, value in self.action.env.items():
            self.announce("config", key=key, old=current.get(key, ""), new=value)
        super().inject()

    def in_effect(self) -> bool:
        instances = self.runtime.instances(self.action.service)
        return bool(instances) and all(self.action.env.items() <= each.env.items() for each in instances)
