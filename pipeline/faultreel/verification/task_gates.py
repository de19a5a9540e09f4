"""Gates on the task as an agent would get it: it gives nothing away, and it still shows the answer."""

from faultreel.analysis.label import Label
from faultreel.tasks.causes.kind import CausesTask
from faultreel.tasks.kind import TaskKind
from faultreel.tasks.layout import size_of
from faultreel.tasks.leaks import find_leaks
from faultreel.verification.verdict import GateResult, pass_unless


def task_gates(task: TaskKind, label: Label) -> dict[str, GateResult]:
    if reason := task.why_unsuited(task.recording, label):
        no_task = GateResult("not applicable", f"there is no task: {reason}")
        return {"no_leaks": no_task, "evidence_kept": no_task}
    files = task.render()
    lack = task.check(label, files)
    what = "the harm of each cause" if isinstance(task, CausesTask) else "the first signal and each required edge"
    shown = f"{size_of(files) / 1000:,.0f} KB show {what}"
    return {
        "no_leaks": pass_unless(find_leaks(task.recording, files)[:3], "", f"none in {len(files)} files"),
        "evidence_kept": GateResult("failed", lack) if lack else GateResult("passed", shown),
    }
