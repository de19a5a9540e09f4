"""Traces of the machine that made a recording, and of the recorder. Only the text decides, never today's machine."""

import re
from collections.abc import Callable, Collection
from itertools import count

HOME_FOLDER = re.compile(r"(?:(?<![\w.:/-])|(?<=file://))(?:/home/|/Users/|[A-Za-z]:\\+Users\\+)([\w.-]+)(?=[/\\])")
_PATH = re.compile(r"(?:(?<![\w.:/~<>-])|(?<=file://))(?:~|[A-Za-z]:)?(?:[/\\]+[\w.@+-]+){2,}")
_HOST_PATH = re.compile(r"^(?:~|/root/|/tmp/|/private/|/var/folders/)|faultreel|\.venv")
_CODE_ROOT = re.compile(r".*(?:-packages|/lib/python[\d.]+|/checkouts/\w+)/")
_RECORDER = re.compile("faultreel", re.IGNORECASE)


def without_host(text: str) -> str:
    """Keep the end of a path, which says what code ran, and drop where the machine kept it."""
    text = _PATH.sub(lambda path: _shortened(path[0]), HOME_FOLDER.sub("~", text))
    return _RECORDER.sub("prod", text)


def plain_name(entity: str) -> str:
    """An entity's name in a task. It never starts as a spreadsheet formula does, so it is the same in every file."""
    name = re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]", " ", _RECORDER.sub("prod", entity)).strip()
    return "_" + name if name.startswith(("=", "+", "-", "@")) else name


def distinct_names(entities: Collection[str], reword: Callable[[str], str] = str) -> dict[str, str]:
    """Plain names that the grader, which ignores letter case, can tell apart."""
    taken = {entity.lower() for entity in entities}
    names: dict[str, str] = {}
    for entity in sorted(entities):
        name = plain_name(reword(entity))
        if name.lower() in names:
            name = next(
                other for number in count(2) if (other := f"{name}-{number}").lower() not in taken | names.keys()
            )
        names[name.lower()] = name
    return dict(zip(sorted(entities), names.values(), strict=True))


def _shortened(path: str) -> str:
    if root := _CODE_ROOT.match(path):
        return path[root.end() :]
    return ".../" + re.split(r"[/\\]+", path)[-1] if _HOST_PATH.search(path) else path
