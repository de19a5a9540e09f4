"""Gates on the task as an agent would get it: it gives nothing away, and it still shows the chain."""

from faultreel.analysis.chain import Chain
from faultreel.recording.store import Recording
from faultreel.tasks.leaks import find_leaks
from faultreel.tasks.render import lacking_evidence
from faultreel.tasks.workdir import build_workdir, size_of
from faultreel.verification.verdict import Outcome


def task_gates(recording: Recording, chain: Chain | None, budget: int | None) -> tuple[Outcome, Outcome]:
    """Whether nothing leaks, and whether the evidence survives."""
    if chain is None:
        no_task = Outcome("not applicable", "with no chain there is no task")
        return no_task, no_task
    files = build_workdir(recording, budget)
    size = f"{size_of(files) / 1000:,.0f} KB"
    leaks = find_leaks(recording, files)
    tight = Outcome("failed", "; ".join(leaks[:3]) + ".") if leaks else Outcome("passed", f"none in {len(files)} files")
    if lack := lacking_evidence(recording, chain, files, budget):
        return tight, Outcome("failed", lack)
    return tight, Outcome("passed", f"{size} show the first signal and each required edge")
