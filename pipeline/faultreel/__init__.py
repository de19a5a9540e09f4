"""Record real incidents and turn them into verified tasks. docs/python-api.md describes the functions here."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from faultreel.api import analyse, emit, export, import_telemetry, levels, open_recording, thin, verify
    from faultreel.tasks.kind import TaskKind

__all__ = ["TaskKind", "analyse", "emit", "export", "import_telemetry", "levels", "open_recording", "thin", "verify"]


def __dir__() -> list[str]:
    return __all__


def __getattr__(name: str) -> object:
    # Loaded on first use, since the command line and the receiver must start without pandas.
    if name in __all__:
        return getattr(import_module("faultreel.tasks.kind" if name == "TaskKind" else "faultreel.api"), name)
    raise AttributeError(f"module 'faultreel' has no attribute {name!r}")
