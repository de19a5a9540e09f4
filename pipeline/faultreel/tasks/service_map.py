"""service_map.json: every entity that an answer may name, who calls whom, and where each runs."""

from collections import Counter
from dataclasses import dataclass

import pandas as pd

from faultreel.recording.schemas import SECOND
from faultreel.recording.store import Recording, Run
from faultreel.tasks.layout import Record, document, line
from faultreel.tasks.scrubbing.scrubber import Scrubber
from faultreel.tasks.window import TaskWindow, stamp

_DESCRIPTION = "Edges run from caller to callee, as seen in spans. Producers and consumers both call their queue."
_LOOKUPS = " Callers look names up at the resolver, for which there are no spans."
_HOLDS_DATA = ("store", "queue")


@dataclass(frozen=True)
class Entity:
    kind: str
    engine: str  # of a store or a queue, such as postgresql
    nodes: list[str]  # where it ran, in order
    calls: dict[str, float]  # how many, by callee
    versions: int  # how many it has run


def read_entities(
    recording: Recording, traffic: pd.DataFrame, window: TaskWindow, scrubber: Scrubber
) -> dict[str, Entity]:
    """By their names in the recording. `traffic` is the window's aggregates, which count every span."""
    names = sorted(scrubber.rules.entities)
    rows = recording.incident.frame("entities").sort_values("time_ns", kind="stable")
    kinds = dict.fromkeys(rows["node"], "node") | dict(zip(rows["name"], rows["kind"], strict=True))
    rows = rows[rows["time_ns"] < window.end]
    nodes = rows[rows["node"].isin(names) & (rows["node"] != rows["name"])].groupby("name")["node"].unique()
    versions = rows.groupby("name")["version"].nunique()

    engines, consumed = _engines_and_consumption(recording.incident, window)
    calls: dict[str, dict[str, float]] = {name: {} for name in names}
    made = traffic.loc[traffic["side"] == "client", ["entity", "peer", "count"]].itertuples(index=False)
    counts = _before_thinning(consumed, traffic) if recording.manifest.thinned else consumed
    taken = ((*pair, count) for pair, count in counts.items())
    for caller, callee, count in (*made, *taken):
        if caller != callee and caller in calls and callee in calls:
            calls[caller][callee] = calls[caller].get(callee, 0) + count

    def entity(name: str) -> Entity:
        kind = kinds.get(name) or ("service" if calls[name] else "external")
        engine = engines.get(name, "") if kind in _HOLDS_DATA else ""
        return Entity(kind, engine, [*nodes.get(name, [])], calls[name], versions.get(name, 0))

    return {name: entity(name) for name in names}


def service_map(entities: dict[str, Entity], window: TaskWindow, scrubber: Scrubber) -> bytes:
    name = scrubber.name
    seconds = (window.end - window.start) / SECOND
    edges = [
        {"from": name(caller), "to": name(callee), "call_rate_rps": _rate(count / seconds)}
        for caller, entity in entities.items()
        for callee, count in entity.calls.items()
    ]

    def described(known_as: str, entity: Entity) -> Record:
        details = {
            "engine": scrubber.text(entity.engine),
            "datastores": sorted(name(callee) for callee in entity.calls if entities[callee].kind in _HOLDS_DATA),
            "node": name(entity.nodes[0]) if entity.nodes else "",
            "also_on": [name(node) for node in entity.nodes[1:]],
        }
        return {"name": name(known_as), "kind": entity.kind} | {key: value for key, value in details.items() if value}

    has_resolver = any(entity.kind == "resolver" for entity in entities.values())
    return document(
        {"description": _DESCRIPTION + _LOOKUPS * has_resolver, "generated_at": stamp(window.end, "seconds")},
        services=sorted(line(described(*item)) for item in entities.items()),
        edges=sorted(map(line, edges)),
    )


def _rate(per_second: float) -> float:
    return round(per_second) if per_second >= 1 else float(f"{per_second:.1g}")


def _before_thinning(consumed: Counter[tuple[str, str]], traffic: pd.DataFrame) -> dict[tuple[str, str], float]:
    """A consumer's messages are what it served less what it was asked. The spans that are left say from which queue."""
    served = traffic[traffic["side"] == "server"].groupby("entity")["count"].sum()
    asked = traffic[traffic["side"] == "client"].groupby("peer")["count"].sum()
    counts = {}
    for (consumer, queue), kept in consumed.items():
        share = kept / sum(count for (other, _), count in consumed.items() if other == consumer)
        counts[consumer, queue] = max(kept, share * (served.get(consumer, 0) - asked.get(consumer, 0)))
    return counts


def _engines_and_consumption(run: Run, window: TaskWindow) -> tuple[dict[str, str], Counter[tuple[str, str]]]:
    """What the aggregates lack: each peer's database or messaging system, and each consumer's queue."""
    engines: dict[str, str] = {}
    consumed: Counter[tuple[str, str]] = Counter()
    for batch in run.batches("spans", ["start_ns", "service", "kind", "peer", "system"], categorical=True):
        spans = batch.to_pandas()
        engines.update(spans.loc[spans["system"] != "", ["peer", "system"]].drop_duplicates().itertuples(index=False))
        consuming = spans[(spans["kind"] == "consumer") & spans["start_ns"].between(window.start, window.end)]
        consumed.update(consuming.groupby(["service", "peer"], observed=True).size().to_dict())
    return engines, consumed
