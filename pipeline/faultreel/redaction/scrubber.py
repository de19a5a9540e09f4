"""Applies a recording's rules to the strings that go into its task. Each distinct string is worked on once."""

from dataclasses import dataclass
from functools import cache

from faultreel.recording.store import Recording
from faultreel.redaction.host import distinct_names, plain_name, without_host
from faultreel.redaction.private import Redactor
from faultreel.redaction.renaming import Renaming
from faultreel.redaction.rules import INJECTION, rules_for
from faultreel.templating import clip

LINE_LENGTH = 240
_LOOKAHEAD = 4000  # read past a cut, so that a secret which lies across it is still recognised


@dataclass(frozen=True)
class Disguise:
    rename: bool = False
    redact: bool = True


DEFAULT_DISGUISE = Disguise()


class Scrubber:
    def __init__(self, recording: Recording, disguise: Disguise) -> None:
        self.rules = rules_for(recording)
        seed = recording.fingerprint
        self._redactor = Redactor(seed, self.rules.entities) if disguise.redact else None
        self._imported = recording.manifest.source == "imported"
        self._names = distinct_names(self.rules.entities, self._without_injection)
        self._renaming = Renaming(self._names.values(), seed) if disguise.rename else None
        self.text = cache(self._text)
        self.name = cache(self._name)
        self.attribute = cache(self._attribute)
        self.hides_span = cache(self._hides_span)

    def shows(self, entity: str) -> bool:
        return entity not in self.rules.hidden_entities

    def author(self, name: str) -> str:
        """A recorded history is written by team handles, and an imported one by people."""
        if name and self._imported and self._redactor:
            return self._redactor.placeholder("person", name)
        return self.text(name)

    def _name(self, entity: str) -> str:
        return self._renamed(self._names.get(entity) or plain_name(self._reworded(entity)))

    def _text(self, text: str, length: int = LINE_LENGTH, key: str = "") -> str:
        text = self._reworded(text[: length + _LOOKAHEAD])
        if self._redactor:
            text = self._redactor.attribute(key, text) if key else self._redactor.text(text)
        return clip(self._renamed(self.rules.erased.sub("...", without_host(text))), length)

    def _attribute(self, key: str, value: str) -> tuple[str, str] | None:
        if self.rules.attributes.search(key):
            return None
        return self.text(key), self.text(value, LINE_LENGTH, key)

    def _hides_span(self, name_or_value: str) -> bool:
        return bool(self.rules.spans.search(name_or_value[:_LOOKAHEAD]))

    def _reworded(self, text: str) -> str:
        for pattern, replacement in self.rules.rewrites:
            text = pattern.sub(replacement, text)
        return self._without_injection(text)

    def _without_injection(self, text: str) -> str:
        """An import can't be recorded again in other words. In a recorded run they are a leak, and refuse the task."""
        return INJECTION.sub("redacted", text) if self._imported else text

    def _renamed(self, text: str) -> str:
        return self._renaming.text(text) if self._renaming else text
