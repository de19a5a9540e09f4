"""Undo steps on disk, so that the next run or `faultreel clean` can tidy up after a killed one."""

import fcntl
import json
import pkgutil
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import IO

from faultreel.errors import FaultreelError, MachineError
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


def sweep() -> list[str]:
    """Run the steps that no living process owns, newest first, and say what they removed."""
    done: list[str] = []
    failures: list[str] = []
    for path in sorted(_folder().glob("*.json"), key=_changed, reverse=True):
        try:
            with path.open() as file:
                done += _run_if_abandoned(path, file)
        except FileNotFoundError:
            continue
        except FaultreelError as error:
            failures.append(f"{error} (to give up on it, delete {path})")
    if failures:
        raise MachineError(f"could not undo what an earlier run left: {'; '.join(failures)}")
    return done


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
