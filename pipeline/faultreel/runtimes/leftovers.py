"""Undo steps on disk, so that the next run or `faultreel clean` can tidy up after a killed one."""

import contextlib
import fcntl
import json
import pkgutil
import shutil
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import IO

from faultreel.errors import describe
from faultreel.paths import cache_dir


def _folder() -> Path:
    return cache_dir() / "leftovers"


class Undo:
    """One step that is owed. Make it before the change; its owner holds a lock on it for as long as it lives.

    `step` is a module-level function that is safe to repeat, and raises a FaultreelError if the thing is still there.
    """

    def __init__(self, what: str, step: Callable[..., object], **arguments: object) -> None:
        self._step, self._arguments = step, arguments
        _folder().mkdir(parents=True, exist_ok=True)
        self._file = tempfile.NamedTemporaryFile("w", dir=_folder(), suffix=".new", delete=False)  # noqa: SIM115
        fcntl.flock(self._file, fcntl.LOCK_EX)
        json.dump({"what": what, "step": f"{step.__module__}:{step.__name__}", "arguments": arguments}, self._file)
        self._file.flush()
        # Named only once it is locked and whole, so that a sweep never takes it for a dead run's.
        self._path = Path(self._file.name).rename(Path(self._file.name).with_suffix(".json"))

    def run(self) -> None:
        """Do the step now. If it fails it stays on disk."""
        try:
            self._step(**self._arguments)
            self._path.unlink(missing_ok=True)
        finally:
            self._file.close()

    def forget(self) -> None:
        """The change was undone another way."""
        self._path.unlink(missing_ok=True)
        self._file.close()

    def abandon(self) -> None:
        """Leave the step to the next run or `clean`."""
        self._file.close()


def sweep() -> tuple[list[str], list[str]]:
    """Run the steps that no living process owns, newest first. Returns what was removed, and why the rest was not."""
    done: list[str] = []
    failures: list[str] = []
    for path in sorted(_folder().glob("*.json"), key=_changed, reverse=True):
        try:
            with contextlib.suppress(FileNotFoundError), path.open() as file:
                done += _run_if_abandoned(path, file)
        except Exception as error:  # a step may be damaged, or another release's
            failures.append(f"could not undo what an earlier run left: {describe(error)}. To give up, delete {path}")
    return done, failures


def sweep_before_run() -> None:
    """What can't be undone now is named, and stands in no new run's way."""
    for failure in sweep()[1]:
        print(f"warning: {failure}", file=sys.stderr)


def _changed(path: Path) -> int:
    try:
        return path.stat().st_mtime_ns
    except FileNotFoundError:
        return 0


def _run_if_abandoned(path: Path, file: IO[str]) -> list[str]:
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return []
    if not path.exists():
        return []
    owed = json.load(file)
    pkgutil.resolve_name(owed["step"])(**owed["arguments"])
    path.unlink()
    return [owed["what"]]


def remove_folder(folder: str) -> None:
    """An undo step for a scratch folder."""
    shutil.rmtree(folder, ignore_errors=True)
