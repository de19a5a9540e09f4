"""A seed's own names and process ids. A text is searched for them once, and then filled in for each episode."""

import random
from collections.abc import Callable, Collection
from functools import cache

from faultreel.redaction.renaming import WORDS, Renaming

Text = str
"""Each name and process id in it stands between two marks. Such texts may be joined."""

_MARK = "\0"
_PID_PRIME = 4_194_301  # just under Linux's highest, so that multiplying gives each id a different one


def marked_pid(pid: int) -> Text:
    return f"{_MARK}#{pid}{_MARK}"


class NameMarker(Renaming):
    """Finds the entities of one recording in a text."""

    def __init__(self, entities: Collection[str]) -> None:
        super().__init__(entities, seed="")
        self.meaning = cache(self._meaning)

    def text(self, text: str) -> Text:
        if text in self.names:
            return f"{_MARK}{text}{_MARK}"
        return self._pattern.sub(rf"{_MARK}\g<0>{_MARK}", text.replace(_MARK, " "))

    def _meaning(self, spelling: str) -> tuple[str, Callable[[str], str]]:
        """The entity that is spelt so, and what gives another name the same letter case."""
        word = super().text(spelling)
        entity = next((name for name, each in self.names.items() if each == word.lower()), "")
        return entity, str.upper if word.isupper() else str.capitalize if word[0].isupper() else str


class Aliases(dict[str, str]):
    """From what is marked to what one episode shows. Without `chance`, all keeps the name that it was recorded with."""

    def __init__(self, marker: NameMarker, chance: random.Random | None) -> None:
        real, self._factor = list(marker.names), 1
        shown = real
        if chance:
            spare = WORDS if len(real) <= len(WORDS) else list(marker.names.values())
            shown, self._factor = chance.sample(spare, len(real)), chance.randrange(2, _PID_PRIME)
        super().__init__(zip(real, shown, strict=True))
        self.entities = dict(zip(shown, real, strict=True))
        """Each entity's real name, by the name that is shown."""
        self._marker = marker
        self._shown: dict[Text, str] = {}

    def __missing__(self, marked: str) -> str:
        if marked.startswith("#"):
            shown = str(self.pid(int(marked[1:])))
        else:
            entity, cased = self._marker.meaning(marked)
            shown = cased(self[entity]) if entity and self._factor > 1 else marked
        return self.setdefault(marked, shown)

    def name(self, entity: str) -> str:
        return self[entity]

    def pid(self, pid: int) -> int:
        return pid * self._factor % _PID_PRIME

    def show(self, text: Text) -> str:
        if (shown := self._shown.get(text)) is None:
            parts = text.split(_MARK)
            parts[1::2] = map(self.__getitem__, parts[1::2])
            shown = self._shown[text] = "".join(parts)
        return shown
