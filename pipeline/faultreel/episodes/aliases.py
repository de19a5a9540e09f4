"""A seed's own names and process ids. A text is searched for them once, and then filled in for each episode."""

import random
import re
from collections.abc import Collection
from typing import NamedTuple

from faultreel.tasks.scrubbing.renaming import WORDS, Renaming

_PID = re.compile("\0(\\d+)\0")
_PID_PRIME = 4_194_301  # just under Linux's highest, so that multiplying gives each id a different one


def marked_pid(pid: int) -> str:
    return f"\0{pid}\0"


class Text(NamedTuple):
    plain: str
    pattern: str
    """A format string, with a field for each name and process id."""


class Slots:
    """Finds the entities of one recording in a text."""

    def __init__(self, entities: Collection[str]) -> None:
        self._renaming = Renaming(entities, seed="")
        self.names = self._renaming.names
        self._any = re.compile("|".join(sorted(self.names.values(), key=len, reverse=True)), re.IGNORECASE)

    def text(self, text: str) -> Text:
        escaped = self._renaming.text(text).replace("{", "{{").replace("}", "}}")
        return Text(_PID.sub(r"\1", text), _PID.sub(r"{#\1}", self._any.sub(r"{\g<0>}", escaped)))


class Aliases(dict[str, str]):
    """From slots to one episode's names. Without `chance`, everything keeps the name that it was recorded with."""

    def __init__(self, slots: Slots, chance: random.Random | None) -> None:
        real, self._factor = list(slots.names), 1
        shown = real
        if chance:
            spare = WORDS if len(real) <= len(WORDS) else list(slots.names.values())
            shown, self._factor = chance.sample(spare, len(real)), chance.randrange(2, _PID_PRIME)
        super().__init__(zip(slots.names.values(), shown, strict=True))
        self.entities = dict(zip(shown, real, strict=True))
        """Each entity's real name, by the name that is shown."""
        self._slots = slots

    def __missing__(self, slot: str) -> str:
        if slot.startswith("#"):
            return str(self.pid(int(slot[1:])))
        name = self.get(slot.lower(), slot)
        return name.upper() if slot.isupper() else name.capitalize()

    def name(self, entity: str) -> str:
        return self[self._slots.names[entity]]

    def pid(self, pid: int) -> int:
        return pid * self._factor % _PID_PRIME

    def show(self, text: Text) -> str:
        return text.plain if self._factor == 1 else text.pattern.format_map(self)
