"""The commands that state a recording's ground truth, and prove it."""

from typing import Annotated

import typer

from faultreel.cli.common import DEFAULT_BUDGET, AsJson, RecordingName, print_json
from faultreel.errors import BadInput


def label(
    name: RecordingName,
    accept: Annotated[bool, typer.Option("--accept", help="Stand behind the label as it is now.")] = False,
    by: Annotated[str | None, typer.Option(metavar="NAME", help="The person who accepts it.")] = None,
    model: Annotated[str | None, typer.Option(metavar="NAME", help="The model that accepts it.")] = None,
    as_json: AsJson = False,
) -> None:
    """Draft the label with its evidence, check an edited one, or accept it."""
    authors = [author for author in (by, model) if author is not None]
    if len(authors) != accept:
        raise BadInput("To accept a label, give --accept and one of --by NAME (a person) or --model NAME.")
    from faultreel.analysis.label import accept_label
    from faultreel.analysis.label_summary import describe_label, label_json
    from faultreel.recording.store import find_recording
    from faultreel.verification.agreement import draft_label

    recording = find_recording(name)
    current = draft_label(recording)
    if accept:
        from faultreel.verification.verify import verify as run_gates

        current = accept_label(recording, authors[0], person=by is not None)
        run_gates(recording)  # the verdict names the label's author, and may turn on the acceptance
    if as_json:
        print_json(label_json(recording, current))
    else:
        print(describe_label(recording, current))


def verify(
    name: RecordingName,
    budget: Annotated[
        str, typer.Option(metavar="SIZE", help="The size of the task to check, or full.")
    ] = DEFAULT_BUDGET,
    as_json: AsJson = False,
) -> None:
    """Run every gate on a recording, and say what to change where one fails."""
    from faultreel.recording.store import find_recording
    from faultreel.tasks.budget import parse_budget
    from faultreel.verification import verify as verification

    size = parse_budget(budget)
    verdict = verification.verify(find_recording(name), size)
    if as_json:
        print_json(verdict.model_dump())
    else:
        print(verdict.describe())
    if not verdict.exportable:
        raise typer.Exit(1)
