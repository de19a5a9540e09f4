"""Set a feature flag, and read it back."""

from typing import Any

from faultreel.injectors.base import Injector
from faultreel.spec.actions import Flag


class FlagInjector(Injector[Flag]):
    def inject(self) -> None:
        self._before = self._read()
        self._change(self._before, self.action.value)

    def in_effect(self) -> bool:
        return bool(self._read() == self.action.value)

    def revert(self) -> None:
        self._change(self.action.value, self._before)

    def _change(self, old: Any, new: Any) -> None:
        self.announce("flag", key=self.action.name, old=old, new=new)
        self._request("PUT", {"value": new})

    def _read(self) -> Any:
        return (self._request("GET") or {}).get("value")

    def _request(self, method: str, body: Any = None) -> Any:
        flags = self.runtime.installation.target.flags
        assert flags, "checked with the spec"
        return self.runtime.request(flags.entity, method, f"/flags/{self.action.name}", body)
