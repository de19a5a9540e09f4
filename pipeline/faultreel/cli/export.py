"""The command that turns recordings into a Harbor dataset."""

from pathlib import Path
from typing import Annotated

import typer

from faultreel.cli.common import DEFAULT_BUDGET, AsJson, KeepPrivate, print_json


def export(
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="The dataset's folder. An earlier export there is replaced.")
    ],
    recordings: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[REC]...",
            help="Recordings, folders of them, or scenario names. By default one of each scenario: your newest "
            "verified run, or else the bundled one.",
        ),
    ] = None,
    kind: Annotated[
        str, typer.Option("--task", metavar="KIND", help="chain, causes, or a kind of your own as FILE.py:CLASS.")
    ] = "chain",
    budget: Annotated[
        str, typer.Option(metavar="SIZE", help="The most that a chain task's workdir holds, or full.")
    ] = DEFAULT_BUDGET,
    rename: Annotated[bool, typer.Option("--rename", help="Give the entities other names.")] = False,
    tiers: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Rate tasks by the models' results that `leaderboard --out` wrote."),
    ] = None,
    keep_private: KeepPrivate = False,
    as_json: AsJson = False,
) -> None:
    """Write Harbor tasks, dataset.toml and job configs, and print their audit."""
    from faultreel.datasets.audit.report import describe
    from faultreel.datasets.export import KEY_FILE, export_dataset, find_recordings
    from faultreel.datasets.leaderboard.tiers import read_tiers
    from faultreel.redaction.scrubber import Disguise
    from faultreel.tasks.budget import parse_budget
    from faultreel.tasks.kinds import task_kind

    size, chosen = parse_budget(budget), task_kind(kind)
    found = find_recordings(recordings or ())
    disguise, model_tiers = Disguise(rename=rename, redact=not keep_private), read_tiers(tiers) if tiers else None
    dataset = export_dataset(found, out, size, disguise, chosen, model_tiers)
    if as_json:
        print_json({"folder": out, "tasks": dataset.tasks, "audit": dataset.audit.as_json(), "notes": dataset.notes})
        return
    print(describe(dataset.audit), end="\n\n")
    for name, task in dataset.tasks.items():
        replaced = ", ".join(f"{count} {kind}" for kind, count in task["replaced"].items()) or "nothing"
        size_kb = task["workdir_bytes"] / 1000
        print(f"{out / name}  {task['scenario']}, {task['difficulty']}, {size_kb:.0f} KB; replaced {replaced}")
    print(f"{out / KEY_FILE} names each task's scenario. Keep it from the agents.")
    for note in dataset.notes:
        print(note)
