"""What the commands that only look print. They treat all entities alike, and never see the answer."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

import networkx as nx
import pyarrow.compute as pc

from faultreel.episodes.aliases import marked_pid
from faultreel.episodes.telemetry.tables import Row
from faultreel.episodes.telemetry.tape import RECENT_SECONDS, Frame
from faultreel.recording.schemas import MILLISECOND

_TRACE_SECONDS, _TRACE_LINES = 20, 30


def logs(frame: Frame, entity: str, count: int) -> list[str]:
    scrubber = frame.layout.scrubber
    rows = [row for row in frame.so_far("logs", entity, count) if not scrubber.rules.logs.search(row["body"])]
    lines = [f"{frame.age(row)} {row['severity']:<5} {scrubber.text(row['body'])}" for row in rows]
    return lines or [f"{entity} has logged nothing."]


def metrics(frame: Frame, entity: str, _count: int) -> list[str]:
    usual, now = frame.traffic(entity)
    lines = [
        f"{_described(frame, entity)}. Requests are of the last {RECENT_SECONDS}s, and usual values are in brackets.",
        f"requests: {now.rate:.1f}/s ({usual.rate:.1f})",
        f"errors: {now.error_share:.1%} ({usual.error_share:.1%})",
        f"latency: mean {now.mean_ms:.0f} ms ({usual.mean_ms:.0f}), p95 {now.p95_ms:.0f} ms ({usual.p95_ms:.0f})",
    ]
    scrubber = frame.layout.scrubber
    for name, row in sorted({row["name"]: row for row in frame.recent("metrics", entity)}.items()):
        if not scrubber.rules.metrics.search(name):
            was = frame.tape.baseline.metrics.get((entity, name))
            lines.append(f"{scrubber.text(name)}: {_amount(row['value'], row['unit'])} ({_amount(was, row['unit'])})")
    return lines


def processes(frame: Frame, entity: str, _count: int) -> list[str]:
    lines = [
        f"pid {marked_pid(row['pid'])}  parent {marked_pid(row['ppid'])}  cpu {row['cpu_pct']:.1f}%  "
        f"memory {_amount(row['memory_bytes'], 'By')}  threads {row['threads']}  "
        + frame.layout.scrubber.text(row["command"])
        for row in frame.snapshot("processes", entity)
    ]
    return lines or [f"No process of {entity} was seen."]


def network(frame: Frame, entity: str, _count: int) -> list[str]:
    scrubber = frame.layout.scrubber
    groups = Counter(
        (row["pid"], row["state"], row["peer"] or (row["remote"] or row["local"]).rpartition(":")[0])
        for row in frame.snapshot("connections", entity)
        if scrubber.shows(row["peer"])
    )
    lines = [
        f"pid {marked_pid(pid)}  {count} {state}  {scrubber.text(other_end)}"
        for (pid, state, other_end), count in groups.most_common()
    ]
    return lines or [f"No connection of {entity} was seen."]


def dependencies(frame: Frame, entity: str, _count: int) -> list[str]:
    calls = frame.layout.calls
    return [
        _described(frame, entity),
        *_section(frame, "Calls", calls.successors(entity)),
        *_section(frame, "Is called by", calls.predecessors(entity)),
    ]


def reach(frame: Frame, entity: str, _count: int) -> list[str]:
    calls = frame.layout.calls
    below, above = ([*nx.bfs_tree(calls, entity, reverse=upwards)][1:] for upwards in (False, True))
    return [
        _described(frame, entity),
        *_section(frame, "Depends on, nearest first", below),
        *_section(frame, "Is depended on by, nearest first", above),
    ]


def graph(frame: Frame, _entity: str, _count: int) -> list[str]:
    layout = frame.layout
    return [
        f"{_described(frame, name)}, PageRank {rank:.3f}, calls {', '.join(layout.calls[name]) or 'nothing'}"
        for name, rank in sorted(layout.page_rank.items(), key=lambda item: -round(item[1], 9))
    ]


def events(frame: Frame, entity: str, count: int) -> list[str]:
    scrubber = frame.layout.scrubber
    lines = [
        f"{frame.age(row)} {row['entity']} {row['type']} {row['reason']}: {scrubber.text(row['message'])}"
        for row in frame.so_far("events", entity, count)
        if scrubber.shows(row["entity"])
    ]
    return lines or ["There are no events."]


def changes(frame: Frame, entity: str, count: int) -> list[str]:
    scrubber, lines = frame.layout.scrubber, []
    for row in frame.so_far("changes", entity, count):
        if scrubber.shows(row["entity"]) and not (row["kind"] == "flag" and scrubber.rules.hides_flag_changes):
            subject = frame.layout.subjects.get(row["commit"], "the first release")
            what = subject if row["commit"] else f"{row['key']} from {row['old']} to {row['new']}"
            verb = {"deploy": "deployed", "rollback": "rolled back to"}.get(row["kind"], "set")
            lines.append(f"{frame.age(row)} {row['entity']} {verb}: {scrubber.text(what)}")
    return lines or ["There are no changes."]


def traces(frame: Frame, entity: str, count: int) -> list[str]:
    """Recent traces through the entity: those that failed there, and then the slowest."""
    spans = frame.tape.tables.between("spans", frame.second - _TRACE_SECONDS, frame.second)
    own = spans.filter(pc.or_(pc.equal(spans["service"], entity), pc.equal(spans["peer"], entity)))
    own = own.append_column("length", pc.subtract(own["time_ns"], own["start_ns"]))
    worst = own.select(["error", "length", "trace_no"]).sort_by([("error", "descending"), ("length", "descending")])
    lines = []
    for number in worst["trace_no"].unique().to_pylist()[:count]:
        rows = spans.filter(pc.equal(spans["trace_no"], number)).to_pylist()
        present, children = {row["row"] for row in rows}, defaultdict(list)
        for row in sorted(rows, key=lambda row: row["start_ns"]):
            children[row["parent_row"] if row["parent_row"] in present else -1].append(row)
        tree = list(_span_lines(frame, children, -1, 1))
        shown = [line for place, line in enumerate(tree) if place < _TRACE_LINES or " ms ERROR" in line]
        lines += [f"Trace at {frame.age(rows[-1]).strip()}, {len(shown)} of {len(tree)} spans", *shown]
    return lines or [f"No trace of the last {_TRACE_SECONDS}s passes through {entity}."]


def _span_lines(frame: Frame, children: dict[int, list[Row]], parent: int, depth: int) -> Iterator[str]:
    scrubber = frame.layout.scrubber
    for row in children[parent] if depth < _TRACE_LINES else ():
        if scrubber.shows(row["service"]) and scrubber.shows(row["peer"]) and not scrubber.hides_span(row["name"]):
            who = f"{row['service']} -> {row['peer']}" if row["peer"] else row["service"]
            failure = f" ERROR {scrubber.text(row['status_message'])}" if row["error"] else ""
            milliseconds = (row["time_ns"] - row["start_ns"]) / MILLISECOND
            yield f"{'  ' * depth}{who}: {scrubber.text(row['name'])} {milliseconds:.0f} ms{failure}"
            yield from _span_lines(frame, children, row["row"], depth + 1)


def _described(frame: Frame, entity: str) -> str:
    return f"{entity} ({frame.layout.kinds[entity]}) is {frame.condition(entity)[0]}"


def _section(frame: Frame, title: str, entities: Iterable[str]) -> list[str]:
    return [f"{title}:", *([f"  {_described(frame, each)}" for each in entities] or ["  nothing"])]


def _amount(value: float | None, unit: str) -> str:
    if value is None:
        return "no data"
    if unit == "By":
        return f"{value / 2**20:.1f}Mi"
    return (f"{value:.0f}" if abs(value) >= 100 else f"{value:.3g}") + (f" {unit}" if unit in ("s", "ms") else "")
