"""Arguments and output that several commands share."""

import json
from typing import Annotated

import typer

INTERRUPTED = 130

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
RecordingName = Annotated[
    str, typer.Argument(metavar="REC", help="A recording's folder, or a scenario's name for its newest verified run.")
]


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2, default=str))
