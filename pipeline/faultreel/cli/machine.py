"""The commands that look after the machine."""

from typing import Annotated

import typer

from faultreel.cli.common import TARGET_HELP, AsJson, RuntimeOption, print_json
from faultreel.errors import MachineError

TargetOption = Annotated[str, typer.Option(help=TARGET_HELP)]


def doctor(runtime: RuntimeOption = None, target: TargetOption = "shop", as_json: AsJson = False) -> None:
    """Check that this machine can record."""
    from faultreel.runtimes.machine import diagnose
    from faultreel.runtimes.registry import runtime_class
    from faultreel.spec.needs import runtimes_for
    from faultreel.spec.target import load_target

    application = load_target(target)
    checks = [*diagnose(), *runtime_class(runtime or runtimes_for(application.needs)[0]).diagnose(application)]
    healthy = all(passed for _, passed, _ in checks)
    if as_json:
        print_json({"ok": healthy, "checks": [{"name": name, "ok": ok, "detail": text} for name, ok, text in checks]})
    else:
        for name, passed, detail in checks:
            print(f"{'ok' if passed else 'FAILED':7}{name}: {detail}")
    raise typer.Exit(0 if healthy else 3)


def prepare(runtime: RuntimeOption = None, target: TargetOption = "shop") -> None:
    """Download all that runs need, so that they need no network."""
    from faultreel.runtimes.base import NoDocker
    from faultreel.runtimes.registry import runtime_class
    from faultreel.spec.needs import runtimes_for
    from faultreel.spec.target import load_target

    application = load_target(target)
    chosen = runtime_class(runtime or runtimes_for(application.needs)[0])
    try:
        chosen.prepare(application)
        print(f"The {chosen.name} runtime is ready")
    except NoDocker:
        chosen.download(application)
        print("Downloaded all but the images, since Docker does not answer. Run this again with it, to work offline")


def clean(
    cluster: Annotated[bool, typer.Option("--cluster", help="Delete Faultreel's kind cluster too.")] = False,
    as_json: AsJson = False,
) -> None:
    """Undo what killed runs left. Their recordings are kept, marked incomplete."""
    from faultreel.runtimes.leftovers import sweep

    removed = []
    if cluster:
        from faultreel.runtimes.kubernetes.cluster import delete_cluster

        if delete_cluster():
            removed.append("the kind cluster")
    undone, failures = sweep()
    removed += undone
    if as_json:
        print_json({"cleaned": removed})
    elif removed or not failures:
        print("\n".join(f"Cleaned up {what}" for what in removed) or "Nothing was left behind")
    if failures:
        raise MachineError("; ".join(failures))
