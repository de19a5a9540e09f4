"""Where reports go. One replaces an earlier report, and never any other file."""

import re
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote

from faultreel.errors import BadInput, MachineError
from faultreel.paths import is_shipped
from faultreel.recording.store import Recording
from faultreel.report.page import render_index, render_page
from faultreel.report.story import Story

REPORT = "report.html"
_SIGNATURE = b'<meta name="generator" content="Faultreel">'


def write_report(recording: Recording, out: Path | None = None, *, keep_private: bool = False) -> Path:
    """By default into the recording's folder; for a bundled one, into the current folder."""
    path = _file(out or (Path() if is_shipped(recording.folder) else recording.folder), REPORT)
    _check(path)
    _write(path, render_page(Story(recording, keep_private)))
    return path


def write_index(recordings: Sequence[Recording], out: Path | None = None, *, keep_private: bool = False) -> list[Path]:
    """The index, and then the pages, which lie beside it."""
    index = _file(out or Path("reports"), "index.html")
    paths = [index]
    for recording in recordings:
        name = re.sub(r"[^a-z0-9.]+", "-", f"{recording.manifest.scenario}-{recording.folder.resolve().name}".lower())
        choices = (index.with_name(f"{name[:120]}{f'-{n}' if n > 1 else ''}.html") for n in range(1, len(paths) + 2))
        paths.append(next(path for path in choices if path not in paths))
    for path in paths:
        _check(path)
    pages = []
    for recording, path in zip(recordings, paths[1:], strict=True):
        story = Story(recording, keep_private)
        _write(path, render_page(story, quote(index.name)))
        pages.append((quote(path.name), story))
    _write(index, render_index(pages))
    return paths


def _file(out: Path, default_name: str) -> Path:
    return out / default_name if out.is_dir() or not (out.suffix or out.exists()) else out


def _check(path: Path) -> None:
    try:
        if not path.exists():
            return
        if path.is_file():
            with path.open("rb") as file:
                if not (head := file.read(500)) or _SIGNATURE in head:
                    return
    except OSError as error:
        raise MachineError(f"Can't read {path}: {error.strerror}. Choose another place with --out.") from None
    raise BadInput(f"{path} is not a Faultreel report, and would be lost. Move it away, or choose another --out.")


def _write(path: Path, page: str) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(page, encoding="utf-8", errors="replace")
    except OSError as error:
        raise MachineError(f"Can't write {path}: {error.strerror}. Choose another place with --out.") from None
