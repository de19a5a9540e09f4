"""The commands that score: one answer, a dataset's resistance to shortcuts, and models."""

from pathlib import Path
from typing import Annotated

import typer

from faultreel.cli.common import AsJson, print_json


def grade(
    task: Annotated[Path, typer.Argument(metavar="TASK", help="A task's folder, or its ground_truth.json.")],
    answer: Annotated[Path, typer.Argument(metavar="ANSWER", help="The failure_chain.json or answer.json to score.")],
    as_json: AsJson = False,
) -> None:
    """Score an answer, and explain the score. Exits 1 unless it passes."""
    from faultreel.grading.explanation import explain
    from faultreel.grading.truth import grade_file, read_truth

    score = grade_file(read_truth(task), answer)
    if as_json:
        print_json(score.metrics | {"reasons": list(score.faults.values())})
    else:
        print(explain(score))
    raise typer.Exit(1 if score.faults else 0)


def audit(
    dataset: Annotated[Path, typer.Argument(metavar="DIR", help="A folder of tasks, or one task.")],
    containers: Annotated[
        bool, typer.Option("--containers", help="Also build each task in Docker, and run its oracle and verifier.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Check a dataset's consistency, and try scripts that don't reason on it. Exits 1 on a problem or a leak."""
    from faultreel.datasets.audit.audit import audit_dataset
    from faultreel.datasets.audit.report import describe

    result = audit_dataset(dataset, containers)
    if as_json:
        print_json(result.as_json())
    else:
        print(describe(result))
    raise typer.Exit(0 if result.ok else 1)


def leaderboard(
    jobs: Annotated[list[Path], typer.Argument(metavar="JOB...", help="Harbor job folders, or folders of them.")],
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Also write leaderboard.md, .json and the chart, .svg, here.")
    ] = None,
    dataset: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The tasks, for tiers, if they have moved since the jobs ran.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Rank the models in Harbor jobs by mean graded reward."""
    from faultreel.datasets.leaderboard.outputs import as_markdown, write_outputs
    from faultreel.datasets.leaderboard.ranking import rank
    from faultreel.datasets.leaderboard.trials import read_trials

    board = rank(*read_trials(jobs, dataset))
    if out:
        write_outputs(board, out)
    if as_json:
        print_json(board.model_dump())
    else:
        print(as_markdown(board), end="")
