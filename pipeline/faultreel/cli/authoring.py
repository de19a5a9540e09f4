"""The commands that make new scenarios."""

from pathlib import Path
from typing import Annotated

import typer

from faultreel.cli.common import INTERRUPTED, TARGET_HELP, AsJson, Jobs, Out, RuntimeOption, print_json

Folder = Annotated[Path, typer.Option(metavar="DIR", help="Where scenarios are kept.")]


def new(
    name: str,
    origin: Annotated[str, typer.Option(help="The entity that fails.")] = "payment",
    services: Annotated[str, typer.Option(metavar="A,B,C", help="Those involved, from the front door down.")] = "",
    fault: Annotated[str, typer.Option(metavar="pause|kill|delay|cut|commit")] = "pause",
    difficulty: Annotated[str, typer.Option(metavar="easy|medium|hard")] = "medium",
    distractors: Annotated[int, typer.Option(min=0, help="Innocent commits.")] = 12,
    target: Annotated[str | None, typer.Option(help=TARGET_HELP)] = None,
    folder: Folder = Path("faults"),
) -> None:
    """Write a scenario: one that records as it stands, or a start for services of your own."""
    from faultreel.authoring.patching import CHECKOUT
    from faultreel.authoring.scaffold import TARGET_FILE, Wish, scaffold

    wish = Wish(name.lower(), origin.lower(), _names(services), fault.lower(), difficulty.lower(), distractors, target)
    made = scaffold(wish, folder)
    print(f"Wrote {made}")
    if (made / TARGET_FILE).exists():
        print(
            f"The shop lacks some of these services, so fill in {made / TARGET_FILE}. {made / 'task'} is a placeholder."
        )
        print(f"Then: faultreel record {made} --runtime kind")
    elif (made / CHECKOUT).exists():
        print(f'Edit the code in {made / CHECKOUT}. Then: faultreel patch {made} --message "..."')
    else:
        print(f"Next: faultreel record {made}")


def patch(
    scenario: Annotated[str, typer.Argument(help="A scenario's name or path.")],
    message: Annotated[str, typer.Option("--message", "-m", help="As its author would put it, not knowing the harm.")],
    author: Annotated[str, typer.Option(help="A team handle.")] = "team-platform",
) -> None:
    """Capture the edits in a scenario's checkout as its culprit.patch."""
    from faultreel.authoring.patching import capture_patch
    from faultreel.spec.loading import find_scenario, target_of
    from faultreel.spec.reading import read_document

    path = find_scenario(scenario)
    print(f"Wrote {capture_patch(target_of(read_document(path)), path.parent, message, author)}")


def sweep(
    services: Annotated[str, typer.Option(metavar="A,B,C", help="By default, all that a request depends on.")] = "",
    faults: Annotated[str, typer.Option(metavar="KINDS")] = "pause,kill,delay,cut",
    target: Annotated[str, typer.Option(help=TARGET_HELP)] = "shop",
    runtime: RuntimeOption = None,
    folder: Folder = Path("faults"),
    out: Out = Path("recorded"),
    jobs: Jobs = 1,
    as_json: AsJson = False,
) -> None:
    """Try each kind of fault on each service, keep the scenarios that verify, and say why the rest failed."""
    from faultreel.cli.display import watching
    from faultreel.run.recorder import RunOptions
    from faultreel.spec.needs import known_runtime
    from faultreel.workflows import sweep as sweeping
    from faultreel.workflows.record import Batch

    batch = Batch(RunOptions(runtime=known_runtime(runtime or "local"), out=out))
    tries = sweeping.wishes(target, _names(services), _names(faults))
    with watching(batch.watched, batch.stopping):
        summary = sweeping.summarise(list(sweeping.sweep(batch, tries, folder, jobs)))
    if as_json:
        print_json(summary)
    else:
        for name, failure in summary["failed"].items():
            print(f"{name}: {failure['gate']}: {failure['detail']}")
        causes = "".join(f"; {count} failed {gate}" for gate, count in summary["causes"].items())
        print(f"Kept {len(summary['kept'])} of {summary['tried']} in {folder}{causes}")
    if batch.stopping.is_set():
        raise typer.Exit(INTERRUPTED)


def _names(listed: str) -> tuple[str, ...]:
    return tuple(listed.lower().replace(",", " ").split())
