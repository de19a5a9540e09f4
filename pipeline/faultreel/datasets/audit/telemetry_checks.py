"""Could a task's files have come from one running system? Ids resolve, counts add up, and times agree."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from faultreel.tasks.chain.evidence.files import Row, TaskFiles

# Times are cut to the millisecond, and the clocks of two machines differ.
CLOCK_TOLERANCE_S = 0.05

Check = tuple[str, list[bool]]  # what is wrong, and for each thing checked whether it is


def telemetry_problems(workdir: TaskFiles) -> Iterator[str]:
    for problem, wrong in (*_ids(workdir), *_counts(workdir), *_times(workdir)):
        if any(wrong):
            yield f"{sum(wrong)} of {len(wrong)} {problem}"


def _ids(workdir: TaskFiles) -> Iterator[Check]:
    cited = [trace_id for row in workdir.logs if (trace_id := row.fields.get("trace_id"))]
    yield "trace ids in logs are not in traces.json", [trace_id not in workdir.traces for trace_id in cited]
    whole = [spans for trace_id, spans in workdir.traces.items() if trace_id not in workdir.cut_traces]
    yield "spans lack their parent", [parent is None for spans in whole for _, parent in _with_parents(spans)]
    shipped = [row.text for row in workdir.deploys if row.fields["commit_sha"]]
    yield "deploys name a commit that is not in commits.json", [not workdir.commit(sha) for sha in shipped]
    names = {row.entity for row in (*workdir.logs, *workdir.spans, *workdir.patterns)} | {workdir.pager}
    yield "entities are not in the service map", [workdir.map.spell(name) not in workdir.map.entities for name in names]


def _counts(workdir: TaskFiles) -> Iterator[Check]:
    patterns = [row.fields for row in workdir.patterns]
    yield "patterns grew by more than their count", [fields["growth"] > fields["count"] for fields in patterns]
    start = workdir.windows["patterns"][0]
    shown = Counter((row.entity, row.text) for row in workdir.logs if row.time >= start)
    counted: Counter[tuple[str, str]] = Counter()
    for row in workdir.patterns:
        counted[row.entity, row.text] += row.fields["count"]
    yield "patterns count fewer lines than the logs show", [shown[key] > count for key, count in counted.items()]
    samples = Counter((row.entity, row.text, row.time) for row in workdir.metrics)
    yield "metric samples are repeated", [count > 1 for count in samples.values()]
    shares = [float(row.fields["value"]) for row in workdir.metrics if row.text == "error_rate_pct"]
    yield "error rates are outside 0 to 100", [not 0 <= share <= 100 for share in shares]


def _times(workdir: TaskFiles) -> Iterator[Check]:
    for name in ("logs", "metrics"):
        yield f"rows of {name} are out of time order", [a.time > b.time for a, b in pairwise(getattr(workdir, name))]
    for name, rows in (("events", workdir.events), ("deploys", workdir.deploys), ("changes", workdir.flags)):
        start, end = workdir.windows[name]
        yield f"{name} lie outside their window", [not start <= row.time <= end for row in rows]
    start, end = workdir.windows["patterns"]
    yield "alerts fired outside the incident's window", [not start <= workdir.fired_at <= end]
    yield "patterns were first seen after their window", [row.time > end for row in workdir.patterns]
    families = [pair for spans in workdir.traces.values() for pair in _with_parents(spans)]
    early = [span.time < parent.time - CLOCK_TOLERANCE_S for span, parent in families if parent]
    yield "spans start before their parent", early
    shipped = [(row, commit) for row in workdir.deploys if (commit := workdir.commit(row.text))]
    yield "deploys precede their commit", [row.time < commit.time for row, commit in shipped]


def _with_parents(spans: dict[str, Row]) -> Iterator[tuple[Row, Row | None]]:
    return ((span, spans.get(span.fields["parent_id"])) for span in spans.values() if span.fields["parent_id"])
