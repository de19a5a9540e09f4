"""Does a task's workdir show its origin and each required edge? This is the check that export makes."""

import json

from faultreel.analysis.chain import Chain, Edge
from faultreel.datasets.audit.workdir import Workdir
from faultreel.grading.grader import Truth
from faultreel.tasks.chain.evidence.check import missing_evidence


def evidence_problems(truth: Truth, workdir: Workdir) -> list[str]:
    graph = workdir.map.graph
    spelled = {truth.name(name): name for name in graph}

    def edge(cause: str, effect: str) -> Edge:
        # A truth file doesn't give an edge's kind. Only a shared resource can harm what the map doesn't join it to.
        if graph.has_edge(cause, effect) and not graph.has_edge(effect, cause):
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
    return missing_evidence(_in_our_dialect(workdir), chain)


def _in_our_dialect(workdir: Workdir) -> dict[str, bytes]:
    """BlastRadiusBench's tasks write the map in several forms, and name no service in an event."""
    graph = workdir.map.graph
    rewritten = {
        "service_map.json": {
            "services": [{"name": name} for name in graph],
            "edges": [{"from": user, "to": used} for user, used in graph.edges],
        },
        "events.json": {"events": [event.fields | {"service": event.entity} for event in workdir.events]},
    }
    texts = workdir.texts | {name: json.dumps(document) for name, document in rewritten.items()}
    return {name: text.encode() for name, text in texts.items()}
