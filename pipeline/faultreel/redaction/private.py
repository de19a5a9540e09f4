"""Secrets and personal data. Each value gets one placeholder, so that it can still be followed from row to row."""

import hashlib
import re
from collections import Counter
from collections.abc import Collection, Iterable
from urllib.parse import unquote

from faultreel.redaction.by_key import KINDS, keyed_values, kind_of_key
from faultreel.redaction.by_shape import SHAPES

PLACEHOLDER = re.compile(rf"<({'|'.join(KINDS)})-[0-9a-f]{{6}}>")


class Redactor:
    """`salt` keeps a placeholder from being matched against guesses. `public` values, such as entities, are kept."""

    def __init__(self, salt: str, public: Collection[str] = ()) -> None:
        self._salt = salt
        self._public = public

    def text(self, text: str) -> str:
        for shape in SHAPES:
            if shape.compiled.search(text):  # most texts hold nothing, and this is much the quicker way to see it
                text = self._replaced(text, shape.find(text))
        return self._replaced(text, keyed_values(text, self._public))

    def attribute(self, key: str, value: str) -> str:
        """A value is private for its looks, or because its key says so."""
        redacted, kind = self.text(value), kind_of_key(key)
        return self.placeholder(kind, value) if kind and not _is_replaced(redacted) else redacted

    def placeholder(self, kind: str, value: str) -> str:
        plain = re.sub(r"[ .+-]", "", unquote(value)) if kind == "card" else unquote(value).lower()
        return f"<{kind}-{hashlib.sha256(f'{self._salt}{plain}'.encode()).hexdigest()[:6]}>"

    def _replaced(self, text: str, found: Iterable[tuple[str, int, int]]) -> str:
        parts, done = [], 0
        for kind, start, end in found:
            value = text[start:end]
            if not (_is_replaced(value) or (kind == "ip" and value in self._public)):
                parts += [text[done:start], self.placeholder(kind, value)]
                done = end
        return "".join([*parts, text[done:]])


def count_placeholders(texts: Iterable[str]) -> dict[str, int]:
    """How many distinct values of each kind were replaced."""
    distinct = {match[0]: match[1] for text in texts for match in PLACEHOLDER.finditer(text)}
    return dict(sorted(Counter(distinct.values()).items()))


def _is_replaced(value: str) -> bool:
    return bool(re.fullmatch(r'(?i)(?:bearer |basic |token )?[ ,[\]"]*', PLACEHOLDER.sub("", value)))
