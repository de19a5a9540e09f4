"""How records are written down, and how many of them fit. One record to a line keeps grep useful."""

import json
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

from faultreel.templating import render

Record = dict[str, Any]
Files = dict[str, bytes]
Item = TypeVar("Item")

SEPARATOR_BYTES = len(",\n")


def line(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), allow_nan=False)


def document(fields: Mapping[str, object], **lists: Iterable[str]) -> bytes:
    """A JSON object of some fields, followed by lists whose items are already JSON."""
    written = {name: line(value) for name, value in fields.items()}
    return render("task/chain/workdir/document.json.j2", fields=written, lists=lists).encode()


def fit(items: Iterable[Item], allowance: float, text: Callable[[Item], str] = line) -> list[Item]:
    """The first items, for as long as they fit in `allowance` bytes."""
    kept = []
    for item in items:
        allowance -= len(text(item)) + SEPARATOR_BYTES
        if allowance < 0:
            break
        kept.append(item)
    return kept


def in_time_order(records: Iterable[Record]) -> list[str]:
    """Each record starts with its time and its entity, so its text sorts by time and then by name."""
    return sorted(map(line, records))


def size_of(files: Files) -> int:
    return sum(map(len, files.values()))
