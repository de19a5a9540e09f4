"""Whether a rendered task still shows a chain. This reads the task's files alone, as an agent would."""

from faultreel.analysis.chain import Chain, Edge
from faultreel.redaction.host import plain_name
from faultreel.tasks.chain.evidence.entities import TaskEvidence
from faultreel.tasks.chain.evidence.files import TaskFiles

_SEEN_IN_CALLS = ("call", "swallowed", "backpressure")
_FROM_THE_CALLER = ("load", "backlog", "trigger")


def missing_evidence(files: TaskFiles, chain: Chain) -> list[str]:
    """What the files fail to show of the origin's first signal and of each required edge."""
    task = TaskEvidence(files, plain_name(chain.origin))
    required = [edge for edge in chain.edges if edge.required]
    named = dict.fromkeys([chain.origin, *(end for edge in required for end in edge.pair)])
    if unlisted := [name for name in named if plain_name(name) not in task.entities]:
        return [f"{name} is not in the service map" for name in unlisted]
    # What hands out bad data is itself well, and shows only a deploy.
    looks_well = any(edge.kind == "data" and edge.cause == chain.origin for edge in required)
    missing = [gap] if not looks_well and (gap := _untroubled(task, plain_name(chain.origin))) else []
    return missing + [f"{edge}: {gap}" for edge in required if (gap := _gap(task, edge))]


def _gap(task: TaskEvidence, edge: Edge) -> str | None:
    cause, effect = map(plain_name, edge.pair)
    if (effect, cause) in task.calls.lastingly_bad and edge.kind not in _FROM_THE_CALLER:
        return None
    if edge.kind in _SEEN_IN_CALLS and edge.evidence and (effect, cause) not in task.calls.bad:
        return f"no trace has a slow or failed call from {effect} to {cause}"
    if edge.kind == "dns" and effect not in {caller for caller, _ in task.calls.bad}:
        return f"no trace has a slow or failed call from {effect}"
    if edge.kind == "swallowed" and edge.evidence:
        return _untroubled(task, cause)
    if edge.kind == "data":
        unchanged = None if cause in task.deployed else f"nothing shows a deploy of {cause}"
        return _no_way(task, edge, cause, effect) or _untroubled(task, effect) or unchanged
    return _no_way(task, edge, cause, effect) or _untroubled(task, cause, effect)


def _no_way(task: TaskEvidence, edge: Edge, cause: str, effect: str) -> str | None:
    """Trouble goes to what uses the cause. It goes the other way only as added load, or as a queue's backlog."""
    with_calls, against_calls = (cause, effect) in task.uses, (effect, cause) in task.uses
    if not (with_calls or against_calls):
        return None if edge.kind in ("shared", "dns", "trigger") else "the service map doesn't join them"
    if edge.kind not in _FROM_THE_CALLER:
        return None if against_calls else f"{cause} uses {effect}, so reverse the edge, or give it `kind: load`"
    if not with_calls:
        return f"{cause} sends nothing to {effect}"
    return f"nothing shows added load on {effect}" if edge.kind == "load" and effect not in task.busier else None


def _untroubled(task: TaskEvidence, *entities: str) -> str | None:
    return next((f"nothing shows trouble in {name}" for name in entities if name not in task.troubled), None)
