"""Gates on the task as an agent would get it: it gives nothing away, and it still shows the chain."""

from faultreel.analysis.chain import Chain
from faultreel.recording.store import Recording
from faultreel.tasks.leaks import find_leaks
from faultreel.tasks.render import lacking_evidence
from faultreel.tasks.scrubbing.scrubber import Disguise
from faultreel.tasks.workdir import size_of, workdir_of
from faultreel.verification.verdict import GateResult, pass_unless


def task_gates(
    recording: Recording, chain: Chain | None, budget: int | None, disguise: Disguise
) -> dict[str, GateResult]:
    if chain is None:
        return dict.fromkeys(
            ("no_leaks", "evidence_kept"), GateResult("not applicable", "with no chain there is no task")
        )
    files = workdir_of(recording, disguise).files(budget)
    leaks, lack = find_leaks(recording, files), lacking_evidence(recording, chain, files, budget, disguise)
    shown = f"{size_of(files) / 1000:,.0f} KB show the first signal and each required edge"
    return {
        "no_leaks": pass_unless(leaks[:3], "", f"none in {len(files)} files"),
        "evidence_kept": GateResult("failed", lack) if lack else GateResult("passed", shown),
    }
