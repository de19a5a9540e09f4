"""The command that shows recordings as HTML."""

from pathlib import Path
from typing import Annotated

import typer

from faultreel.cli.common import AsJson, KeepPrivate, print_json


def report(
    names: Annotated[list[str], typer.Argument(metavar="REC...", help="Folders or scenario names.")],
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="By default REC/report.html, or reports/index.html for several recordings."),
    ] = None,
    keep_private: KeepPrivate = False,
    as_json: AsJson = False,
) -> None:
    """Write a page that shows where an incident began, how it spread, and the proof."""
    from faultreel.recording.store import find_recording
    from faultreel.report.writing import write_index, write_report

    recordings = [find_recording(name) for name in names]
    if len(recordings) == 1:
        files = [write_report(recordings[0], out, keep_private=keep_private)]
    else:
        files = write_index(recordings, out, keep_private=keep_private)
    if as_json:
        print_json({"file": files[0], "pages": files[1:] or files})
    else:
        print(files[0])
