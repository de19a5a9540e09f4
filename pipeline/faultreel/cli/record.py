"""The command that runs scenarios."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from faultreel.cli.common import DEFAULT_BUDGET, INTERRUPTED, AsJson, Jobs, Out, RuntimeOption, print_json
from faultreel.errors import BadInput

if TYPE_CHECKING:
    from faultreel.spec.loading import Spec
    from faultreel.workflows.record import RecordResult


class Profile(StrEnum):
    default = "default"
    long = "long"


def record(
    scenarios: Annotated[list[str] | None, typer.Argument(metavar="[SCENARIO]...", help="Names or paths.")] = None,
    every: Annotated[
        bool, typer.Option("--all", help="Every scenario that the runtime can run and --out has no verified run of.")
    ] = False,
    runtime: RuntimeOption = None,
    seed: Annotated[int | None, typer.Option(min=0, help="By default, a new one.")] = None,
    without: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME", help="Leave this change out, with the seed of the scenario's last run, and tell the harm."
        ),
    ] = None,
    variants: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Record N runs that differ in severity, load and noise too.")
    ] = None,
    out: Out = Path("recorded"),
    profile: Annotated[Profile, typer.Option(case_sensitive=False, help="long: an 11-minute run.")] = Profile.default,
    budget: Annotated[
        str, typer.Option(metavar="SIZE", help="The most that the task holds, or full.")
    ] = DEFAULT_BUDGET,
    control: Annotated[bool, typer.Option(help="Without a control, a recording can't be verified.")] = True,
    jobs: Jobs = 1,
    context: Annotated[str | None, typer.Option(help="A kubeconfig context to use in place of kind.")] = None,
    allow_cluster_faults: Annotated[
        bool, typer.Option("--allow-cluster-faults", help="Let faults touch the nodes and DNS of that cluster.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Run scenarios, record and verify them, and render each one's task."""
    from faultreel.spec.needs import known_runtime

    runtime = known_runtime(runtime or ("kind" if context else "local"))
    if context and runtime != "kind":
        raise BadInput("--context names a cluster; use it with --runtime kind")
    specs = _choose(scenarios or [], every, runtime, profile)

    from faultreel.cli.display import watching
    from faultreel.run.recorder import RunOptions
    from faultreel.runtimes.base import Cluster
    from faultreel.tasks.budget import parse_budget
    from faultreel.workflows.record import Batch, leaving_out, plan_runs

    cluster = Cluster(context, allow_cluster_faults)
    options = RunOptions(runtime=runtime, profile=profile.value, control=control, out=out, cluster=cluster)
    if without:
        if len(specs) > 1 or variants:
            raise BadInput("--without repeats one run; name one scenario, and leave out --variants")
        options = leaving_out(specs[0], options, without, seed)
        seed = options.seed
    runs = plan_runs(specs, options, seed, variants, resume=every)
    if done := len(specs) * (variants or 1) - len(runs):
        print(f"{out} holds {done} of these runs already, verified", file=sys.stderr)
    batch, outcomes = Batch(options, parse_budget(budget)), []
    with watching(batch.watched, batch.stopping):
        for outcome in batch.record(runs, jobs):
            outcomes.append(outcome)
            _report(outcome, quiet=as_json)
    if as_json:
        print_json([_as_json(outcome) for outcome in outcomes])
    elif len(runs) > 1:
        print(f"{sum(not outcome.exit_code for outcome in outcomes)} of {len(runs)} verified")
    raise typer.Exit(INTERRUPTED if batch.stopping.is_set() else max((each.exit_code for each in outcomes), default=0))


def _choose(names: list[str], every: bool, runtime: str, profile: str) -> list["Spec"]:
    from faultreel.spec.loading import load_spec, scenario_files
    from faultreel.spec.needs import require_runtime, runtimes_for

    if bool(names) == every:
        raise BadInput("name one or more scenarios, or give --all; `faultreel list` shows them")
    if every:
        specs = [load_spec(str(path)) for path in scenario_files().values()]
        return [spec for spec in specs if runtime in runtimes_for(spec.needs)]
    specs = [load_spec(name, runtime, profile) for name in names]
    for spec in specs:
        require_runtime(spec.scenario.name, spec.needs, runtime)
    return specs


def _report(outcome: "RecordResult", quiet: bool) -> None:
    if outcome.error:
        print(f"error: {outcome.scenario}: {outcome.error}", file=sys.stderr)
    if quiet:
        return
    if outcome.verdict:
        print(outcome.verdict.describe())
    if outcome.harms is not None and outcome.recording and (without := outcome.recording.incident.info.without):
        found = "".join(f"\n  {harm}" for harm in outcome.harms)
        print(f"Without {' and '.join(without)}, customers {f'still meet:{found}' if found else 'come to no harm.'}")
    if outcome.recording:
        state = f"{outcome.seconds:.0f} s" if outcome.recording.manifest.complete else "incomplete"
        print(f"Recording ({state}): {outcome.recording.folder}")
    if outcome.report:
        print(f"Report: {outcome.report}")
    if outcome.task:
        print(f"Task: {outcome.task}")
    sys.stdout.flush()


def _as_json(outcome: "RecordResult") -> dict[str, object]:
    return {
        "scenario": outcome.scenario,
        "recording": outcome.recording.folder if outcome.recording else None,
        "report": outcome.report,
        "task": outcome.task,
        "verified": bool(outcome.verdict and outcome.verdict.verified),
        "harms": outcome.harms,
        "gates": outcome.verdict.model_dump()["gates"] if outcome.verdict else [],
        "error": outcome.error,
        "seconds": round(outcome.seconds, 1),
    }
