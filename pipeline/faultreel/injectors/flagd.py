"""Set a flagd flag through the API of its editor, and read it back from flagd itself."""

import copy
import threading
import time
from typing import Any

from faultreel.errors import BadInput
from faultreel.injectors.base import Injector
from faultreel.spec.actions import Flag
from faultreel.spec.fields import suggestion

EDITOR_PORT, OFREP_PORT = 4000, 8016
RELOAD_SECONDS = 10
_EDITING = threading.Lock()  # each write replaces the whole file

Definition = dict[str, Any]


class FlagdInjector(Injector[Flag]):
    """The action's value is the name of a variant."""

    def inject(self) -> None:
        with _EDITING:
            flags = self._flags()
            self._before = _checked(flags, self.action.name, str(self.action.value))
            self._old_variant = self._variant()
            self._write(
                flags, _serving(self._before, str(self.action.value)), self._old_variant, str(self.action.value)
            )

    def in_effect(self) -> bool:
        return self._variant() == str(self.action.value)

    def revert(self) -> None:
        with _EDITING:
            self._write(self._flags(), self._before, str(self.action.value), self._old_variant)

    def _write(self, flags: dict[str, Definition], definition: Definition, old: str, new: str) -> None:
        self.announce("flag", key=self.action.name, old=old, new=new)
        self._request("POST", "/api/write", {"data": {"flags": flags | {self.action.name: definition}}}, EDITOR_PORT)
        deadline = time.monotonic() + RELOAD_SECONDS  # the editor answers before it writes
        while self._variant() != new and time.monotonic() < deadline:
            time.sleep(0.25)

    def _flags(self) -> dict[str, Definition]:
        return dict(self._request("GET", "/api/read", None, EDITOR_PORT).get("flags", {}))

    def _variant(self) -> str:
        body = {"context": _matching_context(self._before)}
        return str(
            self._request("POST", f"/ofrep/v1/evaluate/flags/{self.action.name}", body, OFREP_PORT).get("variant")
        )

    def _request(self, method: str, path: str, body: Any, port: int) -> Any:
        flags = self.runtime.installation.target.flags
        assert flags, "checked with the spec"
        return self.runtime.request(flags.entity, method, path, body, port) or {}


def _checked(flags: dict[str, Definition], name: str, variant: str) -> Definition:
    """The flag's definition. The editor validates nothing, and one wrong variant spoils the whole file."""
    if name not in flags:
        raise BadInput(f"flagd has no flag '{name}'; {suggestion(name, flags)}")
    if variant not in flags[name]["variants"]:
        raise BadInput(f"the flag {name} has no variant '{variant}'; {suggestion(variant, flags[name]['variants'])}")
    return flags[name]


def _serving(definition: Definition, variant: str) -> Definition:
    """A flag with a targeting rule ignores its default, so there the rule's own branch is set."""
    changed = copy.deepcopy(definition)
    if rule := changed.get("targeting", {}).get("if"):
        rule[1] = variant
    else:
        changed["defaultVariant"] = variant
    return changed


def _matching_context(definition: Definition) -> dict[str, Any]:
    match definition.get("targeting", {}).get("if"):
        case [{"==": [{"var": str(key)}, value]}, *_]:
            return {key: value}
    return {}
