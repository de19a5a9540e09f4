from faultreel.analysis.chain import Chain
from faultreel.recording.store import Recording
from faultreel.redaction.scrubber import DEFAULT_DISGUISE
from faultreel.tasks.budget import DEFAULT_BUDGET
from faultreel.tasks.chain.evidence import check
from faultreel.tasks.chain.evidence.files import TaskFiles
from faultreel.tasks.chain.kind import ChainTask
from faultreel.tasks.layout import Files


def build_workdir(recording: Recording, budget: int | None = DEFAULT_BUDGET) -> Files:
    return ChainTask(recording, budget, DEFAULT_DISGUISE).render()


def missing_evidence(files: Files, chain: Chain) -> list[str]:
    return check.missing_evidence(TaskFiles(files), chain)
