"""What the commands that only look print. They treat all entities alike, and never see the answer."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

import numpy as np

from faultreel.episodes.aliases import Text, marked_pid
from faultreel.episodes.telemetry.tables import Row, as_rows
from faultreel.episodes.telemetry.tape import RECENT_SECONDS, Frame
from faultreel.recording.schemas import MILLISECOND

_TRACE_SECONDS, _TRACE_LINES = 20, 30


def logs(frame: Frame, entity: str, count: int) -> list[Text]:
    shown, logged = frame.layout.shown, frame.tape.tables.log_lines
    lines = [
        f"{frame.age(at)} {logged[row]['severity']:<5} {shown(logged[row]['body'])}"
        for at, _, row in frame.latest("logs", entity)[-count:].tolist()
    ]
    return lines or [f"{shown(entity)} has logged nothing."]


def metrics(frame: Frame, entity: str, _count: int) -> list[Text]:
    usual, now = frame.traffic(entity)
    lines = [
        f"{frame.described[entity]}. Requests are of the last {RECENT_SECONDS}s, and usual values are in brackets.",
        f"requests: {now.rate:.1f}/s ({usual.rate:.1f})",
        f"errors: {now.error_share:.1%} ({usual.error_share:.1%})",
        f"latency: mean {now.mean_ms:.0f} ms ({usual.mean_ms:.0f}), p95 {now.p95_ms:.0f} ms ({usual.p95_ms:.0f})",
    ]
    layout, points = frame.layout, frame.latest("metrics", entity, RECENT_SECONDS).tolist()
    for name, (unit, value) in sorted({name: (unit, value) for _, _, name, unit, value in points}.items()):
        was = frame.tape.baseline.metrics.get((entity, name))
        lines.append(f"{layout.shown(name)}: {_amount(value, unit)} ({_amount(was, unit)})")
    return lines


def processes(frame: Frame, entity: str, _count: int) -> list[Text]:
    shown = frame.layout.shown
    lines = [
        f"pid {marked_pid(row['pid'])}  parent {marked_pid(row['ppid'])}  cpu {row['cpu_pct']:.1f}%  "
        f"memory {_amount(row['memory_bytes'], 'By')}  threads {row['threads']}  {shown(row['command'])}"
        for row in frame.snapshot("processes", entity)
    ]
    return lines or [f"No process of {shown(entity)} was seen."]


def network(frame: Frame, entity: str, _count: int) -> list[Text]:
    shown = frame.layout.shown
    groups = Counter(
        (row["pid"], row["state"], row["peer"] or (row["remote"] or row["local"]).rpartition(":")[0])
        for row in frame.snapshot("connections", entity)
    )
    lines = [
        f"pid {marked_pid(pid)}  {count} {state}  {shown(other_end)}"
        for (pid, state, other_end), count in groups.most_common()
    ]
    return lines or [f"No connection of {shown(entity)} was seen."]


def dependencies(frame: Frame, entity: str, _count: int) -> list[Text]:
    calls = frame.layout.calls
    return [
        frame.described[entity],
        *_section(frame, "Calls", calls.successors(entity)),
        *_section(frame, "Is called by", calls.predecessors(entity)),
    ]


def reach(frame: Frame, entity: str, _count: int) -> list[Text]:
    below, above = frame.layout.reached(entity, upwards=False), frame.layout.reached(entity, upwards=True)
    return [
        frame.described[entity],
        *_section(frame, "Depends on, nearest first", below),
        *_section(frame, "Is depended on by, nearest first", above),
    ]


def graph(frame: Frame, _entity: str, _count: int) -> list[Text]:
    return [f"{frame.described[name]}, {line}" for name, line in frame.layout.graph_lines.items()]


def events(frame: Frame, entity: str, count: int) -> list[Text]:
    shown = frame.layout.shown
    lines = [
        f"{frame.age(row['time_ns'])} {shown(row['entity'])} {row['type']} {row['reason']}: {shown(row['message'])}"
        for row in as_rows(frame.latest("events", entity)[-count:])
    ]
    return lines or ["There are no events."]


def changes(frame: Frame, entity: str, count: int) -> list[Text]:
    shown, lines = frame.layout.shown, []
    for row in as_rows(frame.latest("changes", entity)[-count:]):
        subject = frame.layout.subject(row["commit"], unknown="the first release")
        what = subject if row["commit"] else f"{row['key']} from {row['old']} to {row['new']}"
        verb = {"deploy": "deployed", "rollback": "rolled back to"}.get(row["kind"], "set")
        lines.append(f"{frame.age(row['time_ns'])} {shown(row['entity'])} {verb}: {shown(what)}")
    return lines or ["There are no changes."]


def traces(frame: Frame, entity: str, count: int) -> list[Text]:
    """Recent traces through the entity: those that failed there, and then the slowest."""
    own = frame.latest("spans", entity, _TRACE_SECONDS)
    worst = own["trace_no"][np.lexsort((own["start_ns"] - own["time_ns"], ~own["error"]))]
    lines = []
    for number in [*dict.fromkeys(worst.tolist())][:count]:
        spans = frame.tape.tables.trace(number).between(frame.second - _TRACE_SECONDS, frame.second)
        rows, ended = spans["row"].tobytes(), int(spans["time_ns"][-1])
        if (tree := frame.tape.trees.get(rows)) is None:
            tree = frame.tape.trees[rows] = _tree(frame, as_rows(spans))
        lines.append(f"Trace at {frame.age(ended).strip()}, {tree}")
    return lines or [f"No trace of the last {_TRACE_SECONDS}s passes through {frame.layout.shown(entity)}."]


def _tree(frame: Frame, spans: list[Row]) -> Text:
    present, children = {span["row"] for span in spans}, defaultdict(list)
    for span in sorted(spans, key=lambda span: span["start_ns"]):
        children[span["parent_row"] if span["parent_row"] in present else -1].append(span)
    tree = list(_span_lines(frame, children, -1, 1))
    shown = [line for place, line in enumerate(tree) if place < _TRACE_LINES or " ms ERROR" in line]
    return "\n".join([f"{len(shown)} of {len(tree)} spans", *shown])


def _span_lines(frame: Frame, children: dict[int, list[Row]], parent: int, depth: int) -> Iterator[Text]:
    shown = frame.layout.shown
    for row in children[parent] if depth < _TRACE_LINES else ():
        who = f"{shown(row['service'])} -> {shown(row['peer'])}" if row["peer"] else shown(row["service"])
        failure = f" ERROR {shown(row['status_message'])}" if row["error"] else ""
        milliseconds = (row["time_ns"] - row["start_ns"]) / MILLISECOND
        yield f"{'  ' * depth}{who}: {shown(row['name'])} {milliseconds:.0f} ms{failure}"
        yield from _span_lines(frame, children, row["row"], depth + 1)


def _section(frame: Frame, title: str, entities: Iterable[str]) -> list[Text]:
    return [f"{title}:", *([f"  {frame.described[each]}" for each in entities] or ["  nothing"])]


def _amount(value: float | None, unit: str) -> str:
    if value is None:
        return "no data"
    if unit == "By":
        return f"{value / 2**20:.1f}Mi"
    return (f"{value:.0f}" if abs(value) >= 100 else f"{value:.3g}") + (f" {unit}" if unit in ("s", "ms") else "")
