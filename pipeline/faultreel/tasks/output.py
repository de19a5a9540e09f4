"""Writes a set of files into a folder, replacing only what an earlier call wrote there and nobody has changed since."""

import hashlib
import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from faultreel.errors import BadInput, MachineError

LEDGER = ".written.json"


def write_files(folder: Path, files: Mapping[str, bytes]) -> None:
    """Every check comes before the first write. Files of the earlier set that are not in this one are removed."""
    ledger = _read_ledger(folder)
    new = {path: digest(data) for path, data in files.items()}
    try:
        present = {path: _current(folder, path) for path in sorted({*ledger, *new})}
        for path, current in present.items():
            if current and current != new.get(path) and current not in ledger.get(path, ()):
                why = "was changed since Faultreel wrote it" if path in ledger else "was not written by Faultreel"
                raise BadInput(f"{folder / path} {why}, and would be lost. Move it away, or choose another folder.")
        folder.mkdir(parents=True, exist_ok=True)
        # Both versions are ours until the end, so a run that is killed half-way can be repeated.
        _write_ledger(folder, {path: [*filter(None, (present[path], new.get(path)))] for path in present})
        for path, current in present.items():
            if path not in new:
                _remove(folder, path)
            elif current != new[path]:
                _replace(folder, path, files[path])
        _write_ledger(folder, {path: [new[path]] for path in sorted(new)})
    except OSError as error:
        kind = MachineError if folder.is_dir() and not isinstance(error, PermissionError) else BadInput
        raise kind(f"Can't write {error.filename or folder}: {error.strerror}. Choose another folder.") from None


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _current(folder: Path, path: str) -> str | None:
    """The digest of what is at this path now, if anything is."""
    for place in (folder, *(folder / parent for parent in Path(path).parents[:-1])):
        if (place != folder and place.is_symlink()) or (place.exists() and not place.is_dir()):
            raise BadInput(f"{place} is in the way: it is not a plain folder. Move it away, or choose another folder.")
    file = folder / path
    if file.is_symlink() or (file.exists() and not file.is_file()):
        return "not a file"
    return digest(file.read_bytes()) if file.exists() else None


def _replace(folder: Path, path: str, data: bytes) -> None:
    draft = folder / f"{LEDGER}.part"
    draft.unlink(missing_ok=True)
    draft.write_bytes(data)
    draft.chmod(0o755 if path.endswith(".sh") else 0o644)
    (folder / path).parent.mkdir(parents=True, exist_ok=True)
    draft.replace(folder / path)


def _remove(folder: Path, path: str) -> None:
    (folder / path).unlink(missing_ok=True)
    with suppress(OSError):  # a folder that holds anything else stays
        for parent in Path(path).parents[:-1]:
            (folder / parent).rmdir()


def _write_ledger(folder: Path, ledger: dict[str, list[str]]) -> None:
    _replace(folder, LEDGER, json.dumps(ledger, indent=1).encode())


def _read_ledger(folder: Path) -> dict[str, list[str]]:
    try:
        ledger = json.loads((folder / LEDGER).read_text(encoding="utf-8-sig"))
        if any(Path(path).is_absolute() or ".." in Path(path).parts for path in ledger):
            raise ValueError("it lists a file outside its folder")
        return {path: list(digests) for path, digests in ledger.items()}
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (OSError, ValueError, TypeError, AttributeError, RecursionError) as error:
        raise BadInput(f"{folder / LEDGER} can't be used ({error}). Choose another folder.") from None
