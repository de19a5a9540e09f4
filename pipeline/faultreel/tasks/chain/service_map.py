"""service_map.json: every entity that an answer may name, who calls whom, and where each runs."""

from faultreel.recording.schemas import SECOND
from faultreel.tasks.layout import Record, document, line
from faultreel.tasks.window import TaskWindow, stamp
from faultreel.telemetry.topology import HOLDS_DATA, Entity

_DESCRIPTION = "Edges run from caller to callee, as seen in spans. Producers and consumers both call their queue."
_LOOKUPS = " Callers look names up at the resolver, for which there are no spans."


def service_map(entities: dict[str, Entity], window: TaskWindow) -> bytes:
    seconds = (window.end - window.start) / SECOND
    edges = [
        {"from": caller, "to": callee, "call_rate_rps": _rate(count / seconds)}
        for caller, entity in entities.items()
        for callee, count in entity.calls.items()
    ]

    def described(name: str, entity: Entity) -> Record:
        details = {
            "engine": entity.engine,
            "datastores": sorted(callee for callee in entity.calls if entities[callee].kind in HOLDS_DATA),
            "node": entity.nodes[0] if entity.nodes else "",
            "also_on": entity.nodes[1:],
        }
        return {"name": name, "kind": entity.kind} | {key: value for key, value in details.items() if value}

    has_resolver = any(entity.kind == "resolver" for entity in entities.values())
    return document(
        {"description": _DESCRIPTION + _LOOKUPS * has_resolver, "generated_at": stamp(window.end, "seconds")},
        services=sorted(line(described(*item)) for item in entities.items()),
        edges=sorted(map(line, edges)),
    )


def _rate(per_second: float) -> float:
    return round(per_second) if per_second >= 1 else float(f"{per_second:.1g}")
