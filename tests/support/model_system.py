"""Synthetic traces of a small system, for the shapes of incident that unit tests need."""

import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from faultreel.recording.manifest import RunInfo, Window
from faultreel.recording.schemas import SCHEMAS, SECOND, from_rows
from faultreel.recording.store import Run
from faultreel.recording.writing import write_table

START = 1_700_000_000 * SECOND
ONSET = START + 20 * SECOND
END = ONSET + 20 * SECOND
MS = 1_000_000


@dataclass
class Work:
    """A request to `entity`. A list among its calls is made in parallel."""

    entity: str
    ms: float = 3
    calls: Sequence["Work | list[Work]"] = ()
    error: bool = False
    name: str = "handle"
    transit_ms: float = 0.5
    timeout_ms: float = 1e6
    pause_ms: float = 0  # before the call is made
    silent: bool = False  # it sends no spans
    tolerated: bool = False  # the caller goes on if it fails
    message: str = ""
    version: str = ""
    consumers: Sequence["Work"] = ()  # it is a queue; a consumer's transit_ms is its lag


Trace = Callable[[bool, random.Random], Work | list[Work]]


@dataclass
class _Writer:
    rng: random.Random
    bare: bool
    rows: list[dict] = field(default_factory=list)
    traces: int = 0

    def span(self, service, name, kind, start, parent, peer="", link=-1):
        self.traces += parent < 0
        trace = self.traces - 1 if parent < 0 else self.rows[parent]["trace_no"]
        row = {"service": service, "name": name, "start_ns": start, "parent_row": parent, "link_row": link}
        row |= {"trace_no": trace, "trace_id": f"{trace:032x}", "span_id": f"{len(self.rows):016x}"}
        self.rows.append(row | ({"kind": "unspecified"} if self.bare else {"kind": kind, "peer": peer}))
        return len(self.rows) - 1

    def close(self, row, end, failed, message=""):
        self.rows[row] |= {"end_ns": end, "error": failed and not self.bare, "status_message": message}
        return end, failed

    def jitter(self, ms):
        return int(ms * MS * self.rng.lognormvariate(0, 0.2))

    def serve(self, work, start, parent=-1, kind="server", **consumed):
        row = self.span(work.entity, work.name, kind, start, parent, **consumed)
        self.rows[row]["version"] = work.version
        now, failed = start + self.jitter(work.ms), False
        for step in work.calls:
            together = step if isinstance(step, list) else [step]
            results = [self.call(work.entity, callee, now, row) for callee in together]
            now = max(end for end, _ in results)
            if failed := any(bad and not each.tolerated for each, (_, bad) in zip(together, results, strict=True)):
                break
        return self.close(row, now, failed or work.error)

    def call(self, caller, work, start, parent):
        start += int(work.pause_ms * MS)
        kind = "producer" if work.consumers else "client"
        row = self.span(caller, f"call {work.entity}", kind, start, parent, work.entity)
        arrives = start + self.jitter(work.transit_ms)
        silent = work.silent or work.consumers
        end, failed = (arrives + self.jitter(work.ms), work.error) if silent else self.serve(work, arrives, row)
        for consumer in work.consumers:
            self.serve(consumer, end + self.jitter(consumer.transit_ms), -1, "consumer", peer=work.entity, link=row)
        deadline = start + int(work.timeout_ms * MS)
        return self.close(row, min(end, deadline), failed or end > deadline, work.message)


def model_run(
    folder: Path,
    trace: Trace,
    *,
    faulty: bool = True,
    seed: int = 0,
    bare: bool = False,
    tables: Mapping[str, list[dict]] | None = None,
) -> Run:
    """Ten traces a second. `trace` is told whether the fault is on. Bare spans have no kind, peer or status."""
    writer = _Writer(random.Random(f"{seed} {faulty}"), bare)
    for time_ns in range(START, END, SECOND // 10):
        roots = trace(faulty and time_ns >= ONSET, writer.rng)
        for root in roots if isinstance(roots, list) else [roots]:
            writer.serve(root, time_ns)
    for table in SCHEMAS:
        write_table(folder, table, [from_rows(table, {"spans": writer.rows, **(tables or {})}.get(table, []))])
    phases = {"baseline": Window(start_ns=START, end_ns=ONSET), "incident": Window(start_ns=ONSET, end_ns=END)}
    return Run(folder, RunInfo(phases=phases))


def gauge(entity: str, name: str, before: float, during: float) -> list[dict]:
    return [
        {"time_ns": time_ns, "entity": entity, "name": name, "value": during if time_ns >= ONSET else before}
        for time_ns in range(START, END, SECOND)
    ]
