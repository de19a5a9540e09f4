"""Does a task's workdir show its origin and each required edge? This is the check that export makes."""

from faultreel.analysis.chain import Chain, Edge
from faultreel.grading.grader import Truth
from faultreel.tasks.chain.evidence.check import missing_evidence
from faultreel.tasks.chain.evidence.files import TaskFiles


def evidence_problems(truth: Truth, workdir: TaskFiles) -> list[str]:
    spelled = {truth.name(name): name for name in workdir.map.entities}

    def edge(cause: str, effect: str) -> Edge:
        # A truth file doesn't give an edge's kind. Only a shared resource can harm what the map doesn't join it to.
        if (cause, effect) in workdir.map.uses and (effect, cause) not in workdir.map.uses:
            is_queue = workdir.map.services.get(effect, {}).get("kind") == "queue"
            return Edge(cause=cause, effect=effect, kind="backlog" if is_queue else "load")
        is_service = workdir.map.services.get(cause, {}).get("kind", "service") == "service"
        return Edge(cause=cause, effect=effect, kind="call" if is_service else "shared")

    edges = [
        edge(spelled[cause], spelled[effect])
        for cause, effect in sorted(truth.edges)
        if {cause, effect} <= set(spelled)
    ]
    # Not validated, since a chain that is broken is the truth check's to report.
    chain = Chain.model_construct(origin=spelled.get(truth.origin, truth.origin), edges=edges)
    return missing_evidence(workdir, chain)
