"""The command that runs a recording again."""

import threading
from pathlib import Path
from typing import Annotated

import typer

from faultreel.cli.common import INTERRUPTED, AsJson, RecordingName, print_json
from faultreel.errors import BadInput, FaultreelError


def replay(
    name: RecordingName,
    runtime: Annotated[str, typer.Option(metavar="NAME", help="kind, or local.")] = "kind",
    keep: Annotated[
        bool, typer.Option("--keep", help="Leave the broken system up until the next run or clean.")
    ] = False,
    without_faults: Annotated[
        bool, typer.Option("--without-faults", help="Leave out the faults and the causes.")
    ] = False,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the replay's own recording goes.")] = Path("replayed"),
    context: Annotated[str | None, typer.Option(metavar="NAME", help="Use this kubeconfig context.")] = None,
    allow_cluster_faults: Annotated[
        bool, typer.Option("--allow-cluster-faults", help="Allow node and DNS faults on that context's cluster.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Run a recording again, and compare origin, edges, victims and alert. It runs the recording's code."""
    from faultreel.cli.display import watching
    from faultreel.recording.store import find_recording
    from faultreel.run.progress import Progress
    from faultreel.run.recorder import RunOptions
    from faultreel.runtimes.base import Cluster
    from faultreel.spec.needs import known_runtime
    from faultreel.workflows import replay as workflow

    if (runtime := known_runtime(runtime)) != "kind" and (context or keep):
        raise BadInput("--context and --keep are for a cluster; use them with --runtime kind")
    original = find_recording(name)
    options = RunOptions(runtime=runtime, out=out, cluster=Cluster(context, allow_cluster_faults, keep))
    stopping, watched = threading.Event(), list[Progress]()
    try:
        with watching(watched, stopping):
            comparison = workflow.replay(original, options, without_faults, stopping, watched)
    except FaultreelError as error:
        if stopping.is_set():
            error.exit_code = INTERRUPTED
        raise
    outcomes = {"recorded": comparison.recorded.as_json(), "replayed": comparison.replayed.as_json()}
    differences = comparison.differences
    if as_json:
        print_json({"matches": not differences, "differences": differences, **outcomes, "folder": comparison.folder})
    else:
        for run, outcome in outcomes.items():
            print(f"{run}:")
            for key, value in outcome.items():
                print(f"  {key:8} {(', '.join(value) if isinstance(value, list) else value) or 'none'}")
        print(*(f"differs: {each}" for each in differences), sep="\n", end="\n" * bool(differences))
        print(f"The replay {'does not match' if differences else 'matches'}. Its recording is in {comparison.folder}")
    if differences:
        raise typer.Exit(1)
