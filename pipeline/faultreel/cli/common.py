"""Arguments and output that several commands share."""

import json
from pathlib import Path
from typing import Annotated

import typer

INTERRUPTED = 130
DEFAULT_BUDGET = "256KB"
TARGET_HELP = "A bundled target's name, or the path of a target file."

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
RecordingName = Annotated[
    str, typer.Argument(metavar="REC", help="A recording's folder, or a scenario's name for its newest verified run.")
]
RuntimeOption = Annotated[str | None, typer.Option(metavar="local|kind", help="Where it runs. By default, local.")]
Out = Annotated[Path, typer.Option(metavar="DIR", help="Recordings go to DIR/<scenario>/<run>.")]
Jobs = Annotated[int, typer.Option(min=1, help="Scenarios at once. Allow two cores for each.")]
KeepPrivate = Annotated[
    bool, typer.Option("--keep-private", help="Leave secrets and personal data as they were recorded.")
]


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2, default=str))
