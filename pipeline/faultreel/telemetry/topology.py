"""The entities of a run: what each is, where it runs, and whom it calls how often."""

from collections import Counter
from dataclasses import dataclass

import pandas as pd

from faultreel.recording.schemas import NEVER
from faultreel.recording.store import Recording, Run
from faultreel.telemetry.series import traffic_series

HOLDS_DATA = ("store", "queue")
Pair = tuple[str, str]


@dataclass(frozen=True)
class Entity:
    kind: str
    engine: str  # of a store or a queue, such as postgresql
    nodes: list[str]  # where it ran, in order
    calls: dict[str, float]  # how many, by callee
    versions: int  # how many it has run


def read_topology(recording: Recording, start_ns: int = 0, end_ns: int = NEVER) -> dict[str, Entity]:
    """Over a stretch of the incident run. Calls are counted from every span."""
    run = recording.incident
    names, traffic = sorted(entity_names(run)), traffic_series(run).rows
    traffic = traffic[traffic["time_ns"].between(start_ns, end_ns - 1)]
    rows = run.frame("entities").sort_values("time_ns", kind="stable")
    kinds = dict.fromkeys(rows["node"], "node") | dict(zip(rows["name"], rows["kind"], strict=True))
    rows = rows[rows["time_ns"] < end_ns]
    nodes = rows[rows["node"].isin(names) & (rows["node"] != rows["name"])].groupby("name")["node"].unique()
    versions = rows.groupby("name")["version"].nunique()

    engines, consumed = _engines_and_consumption(run, start_ns, end_ns)
    calls: dict[str, dict[str, float]] = {name: {} for name in names}
    made = traffic.loc[traffic["side"] == "client", ["entity", "peer", "count"]].itertuples(index=False)
    counts = _messages(consumed, traffic, bool(recording.manifest.thinned))
    taken = ((*pair, count) for pair, count in counts.items())
    for caller, callee, count in (*made, *taken):
        if caller != callee and caller in calls and callee in calls:
            calls[caller][callee] = calls[caller].get(callee, 0) + count

    def entity(name: str) -> Entity:
        kind = kinds.get(name) or ("service" if calls[name] else "external")
        engine = engines.get(name, "") if kind in HOLDS_DATA else ""
        return Entity(kind, engine, [*nodes.get(name, [])], calls[name], versions.get(name, 0))

    return {name: entity(name) for name in names}


def entity_names(run: Run) -> set[str]:
    listed, traffic = run.frame("entities", ["name", "node"]), traffic_series(run).rows
    return {*listed["name"], *listed["node"], *traffic["entity"].unique(), *traffic["peer"].unique()} - {""}


def _messages(consumer_spans: Counter[Pair], traffic: pd.DataFrame, thinned: bool) -> dict[Pair, float]:
    """By consumer and queue. The spans say which queue, and the aggregates how many: a poll may have a span too."""
    served = traffic[traffic["side"] == "server"].groupby("entity")["count"].sum()
    asked = traffic[traffic["side"] == "client"].groupby("peer")["count"].sum()
    counts = {}
    for (consumer, queue), spans in consumer_spans.items():
        share = spans / sum(count for (other, _), count in consumer_spans.items() if other == consumer)
        at_most = share * served.get(consumer, spans)
        counts[consumer, queue] = (
            max(spans, at_most - share * asked.get(consumer, 0)) if thinned else min(spans, at_most)
        )
    return counts


def _engines_and_consumption(run: Run, start_ns: int, end_ns: int) -> tuple[dict[str, str], Counter[Pair]]:
    """What the aggregates lack: each peer's database or messaging system, and each consumer's queue."""
    engines: dict[str, str] = {}
    consumed: Counter[Pair] = Counter()
    for batch in run.batches("spans", ["start_ns", "service", "kind", "peer", "system"], categorical=True):
        spans = batch.to_pandas()
        engines.update(spans.loc[spans["system"] != "", ["peer", "system"]].drop_duplicates().itertuples(index=False))
        consuming = spans[(spans["kind"] == "consumer") & spans["start_ns"].between(start_ns, end_ns)]
        consumed.update(consuming.groupby(["service", "peer"], observed=True).size().to_dict())
    return engines, consumed
