"""Kinds of task by name: the built-in ones, and a user's own by its import path."""

import inspect
import pkgutil
import runpy
from functools import lru_cache
from pathlib import Path

from faultreel.errors import BadInput, describe
from faultreel.recording.store import Recording
from faultreel.redaction.scrubber import Disguise
from faultreel.spec.fields import suggestion
from faultreel.tasks.causes.kind import CausesTask
from faultreel.tasks.chain.kind import ChainTask
from faultreel.tasks.kind import TaskKind

BUILT_IN: dict[str, type[TaskKind]] = {kind.name: kind for kind in (ChainTask, CausesTask)}


def task_kind(given: str | type[TaskKind]) -> type[TaskKind]:
    """From `chain`, `causes`, `module:Class`, `file.py:Class` or the class itself."""
    kind = _named(given) if isinstance(given, str) else given
    if not (inspect.isclass(kind) and issubclass(kind, TaskKind)):
        raise BadInput(f"{given} is no kind of task; make it a subclass of faultreel.TaskKind")
    stated = ("name", "description", "artifacts")
    if lacking := [*sorted(kind.__abstractmethods__), *(each for each in stated if not hasattr(kind, each))]:
        raise BadInput(f"{kind.__name__} lacks {', '.join(lacking)}; add that, as docs/tasks.md shows")
    return kind


def usual_kind(recording: Recording) -> type[TaskKind]:
    """The one that `record` renders, and the gates check."""
    return CausesTask if recording.manifest.suspects else ChainTask


@lru_cache(maxsize=1)
def task_of(kind: type[TaskKind], recording: Recording, budget: int | None, disguise: Disguise) -> TaskKind:
    """Verifying, rendering and reporting a recording then read it only once."""
    return kind(recording, budget, disguise)


def _named(name: str) -> object:
    place, _, attribute = name.rpartition(":")
    if not place:
        if name.lower() not in BUILT_IN:
            raise BadInput(f"no kind of task is called '{name}'; {suggestion(name, BUILT_IN)}, or give FILE.py:CLASS")
        return BUILT_IN[name.lower()]
    try:
        return runpy.run_path(place)[attribute] if Path(place).suffix == ".py" else pkgutil.resolve_name(name)
    except Exception as error:  # it is the user's code, and may fail in any way
        raise BadInput(f"cannot load {name} ({describe(error)}); give FILE.py:CLASS or MODULE:CLASS") from None
