"""Saving a result beside a recording's tables."""

from pathlib import Path

from faultreel.errors import MachineError
from faultreel.paths import is_shipped
from faultreel.recording.writing import replace_file


def save(path: Path, text: str) -> None:
    """Replace a file in one step. It is left alone if it holds this text already, or came with the installation."""
    if is_shipped(path) or (path.is_file() and path.read_bytes() == text.encode()):
        return
    try:
        replace_file(path, text)
    except OSError as error:
        raise MachineError(f"Can't write {path}: {error.strerror}. Copy the recording to a writable folder.") from error
