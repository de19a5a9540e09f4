"""Other names for a task's entities, so that what a model remembers of an application doesn't answer the task."""

import random
import re
from collections.abc import Iterable

_HEADS = (
    "bal",
    "cor",
    "dun",
    "fen",
    "gal",
    "hol",
    "jas",
    "kel",
    "lum",
    "mor",
    "nev",
    "pel",
    "rav",
    "sul",
    "tor",
    "vel",
)
_TAILS = ("ara", "bix", "dor", "eth", "ika", "lon", "mir", "nox", "ova", "quin", "ris", "tan", "ule", "vik", "yra")
WORDS = tuple(head + tail for head in _HEADS for tail in _TAILS)


class Renaming:
    """Replaces a name in all its spellings: price-cache, price_cache, PRICE_CACHE, PriceCache and pricecacheservice."""

    def __init__(self, entities: Iterable[str], seed: str) -> None:
        old = sorted(set(entities))
        words = list(WORDS)
        random.Random(seed).shuffle(words)
        self.names = {name: f"{words[i % len(words)]}{i // len(words) or ''}" for i, name in enumerate(old)}
        self._by_letters = {_letters(name): new for name, new in self.names.items()}
        spellings = ["[-_ .]?".join(map(re.escape, re.split(r"[-_ .]", name))) for name in old]
        any_name = "|".join(sorted(spellings, key=len, reverse=True))
        starts_word = r"(?:(?<![A-Za-z0-9])|(?<=[a-z])(?=[A-Z][a-z]))"
        self._pattern = re.compile(
            rf"{starts_word}(?i:{any_name})(?=service|s(?![a-z0-9])|(?![a-z0-9])(?!(?<=[A-Z0-9])[A-Z]))"
        )

    def text(self, text: str) -> str:
        return self.names.get(text) or self._pattern.sub(self._replacement, text)

    def _replacement(self, match: re.Match[str]) -> str:
        old = match[0]
        new = self.names.get(old) or self._by_letters.get(_letters(old), old)
        return new.upper() if old.isupper() else new.capitalize() if old[:1].isupper() else new


def _letters(name: str) -> str:
    return re.sub(r"[-_ .]", "", name).lower()
