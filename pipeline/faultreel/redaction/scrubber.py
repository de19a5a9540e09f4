"""Applies a recording's rules to its values. Each distinct string is worked on once."""

from dataclasses import dataclass
from functools import cache
from typing import Any

from faultreel.recording.store import Recording
from faultreel.redaction.host import HOME_FOLDER, distinct_names, plain_name, without_host
from faultreel.redaction.private import Redactor
from faultreel.redaction.renaming import Renaming
from faultreel.redaction.rules import INJECTION, LOOKAHEAD, rules_for
from faultreel.templating import clip

LINE_LENGTH = 240
_LONGER = {"body": 4000, "message": 4000, "diff": 200_000}
_NO_FREE_TEXT = {
    "trace_id",
    "span_id",
    "parent_id",
    "sha",
    "commit",
    "kind",
    "side",
    "severity",
    "temporality",
    "state",
}


@dataclass(frozen=True)
class Disguise:
    rename: bool = False
    redact: bool = True  # secrets and personal data
    hide_answer: bool = True  # a report keeps the names, words and flag changes that give it away


DEFAULT_DISGUISE = Disguise()


class Scrubber:
    def __init__(self, recording: Recording, disguise: Disguise) -> None:
        self.rules, self.disguise = rules_for(recording), disguise
        seed = recording.fingerprint
        self._redactor = Redactor(seed, self.rules.entities) if disguise.redact else None
        self._imported = recording.manifest.source == "imported"
        self._names = distinct_names(self.rules.entities, self._without_injection)
        self._renaming = Renaming(self._names.values(), seed) if disguise.rename else None
        self.text = cache(self._text)
        self.name = cache(self._name)
        self.attribute = cache(self._scrub_attribute)

    def value(self, table: str, column: str, value: Any, key: str = "") -> Any:
        """One cell of a table. Any text is scrubbed, unless its column is known to hold only ids or fixed words."""
        if column in ("service", "entity", "peer", "node") or (table, column) == ("entities", "name"):
            return self.name(value)
        if isinstance(value, str) and column not in _NO_FREE_TEXT:
            is_person = column in ("author", "actor")
            return self._author(value) if is_person else self.text(value, _LONGER.get(column, LINE_LENGTH), key)
        match column:
            case "attributes":
                return dict(filter(None, map(self.attribute, value)))
            case "events":
                return [self._span_event(event) for event in value if not self.rules.logs.search(event["name"])]
            case "files":
                return [self.text(path) for path in value]
        return value

    def _author(self, name: str) -> str:
        """A recorded history is written by team handles, and an imported one by people."""
        if name and self._imported and self._redactor:
            return self._redactor.placeholder("person", name)
        return self.text(name)

    def _name(self, entity: str) -> str:
        if not self.disguise.hide_answer:
            return entity
        return self.renamed(self._names.get(entity) or plain_name(self._reworded(entity)))

    def _text(self, text: str, length: int = LINE_LENGTH, key: str = "") -> str:
        text = text[: length + LOOKAHEAD]
        if not self.disguise.hide_answer:
            return clip(HOME_FOLDER.sub("~", self._redactor.attribute(key, text)) if self._redactor else text, length)
        text = self._reworded(text)
        if self._redactor:
            text = self._redactor.attribute(key, text)
        return clip(self.renamed(self.rules.erased.sub("...", without_host(text))), length)

    def _scrub_attribute(self, attribute: tuple[str, str | None]) -> tuple[str, str] | None:
        key, value = attribute
        return None if self.rules.attributes.search(key) else (self.text(key), self.text(value or "", LINE_LENGTH, key))

    def _span_event(self, event: dict[str, Any]) -> dict[str, Any]:
        scrubbed = {column: self.value("spans", column, value) for column, value in event.items()}
        return scrubbed | {"attribute_types": ""}

    def _reworded(self, text: str) -> str:
        for pattern, replacement in self.rules.rewrites:
            text = pattern.sub(replacement, text)
        return self._without_injection(text)

    def _without_injection(self, text: str) -> str:
        """An import can't be recorded again in other words. In a recorded run they are a leak, and refuse the task."""
        return INJECTION.sub("redacted", text) if self._imported else text

    def renamed(self, text: str) -> str:
        return self._renaming.text(text) if self._renaming else text
