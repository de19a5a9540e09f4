"""Saving a result beside a recording's tables."""

import os
from pathlib import Path

from faultreel.errors import MachineError
from faultreel.paths import BUNDLED


def is_installed(path: Path) -> bool:
    return BUNDLED.name == "bundled" and path.resolve().is_relative_to(BUNDLED)


def save(path: Path, text: str) -> None:
    """Replace a file in one step. It is left alone if it holds this text already, or came with the installation."""
    if is_installed(path) or (path.is_file() and path.read_bytes() == text.encode()):
        return
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        draft.write_bytes(text.encode())
        draft.replace(path)
    except OSError as error:
        raise MachineError(f"Can't write {path}: {error.strerror}. Copy the recording to a writable folder.") from error
