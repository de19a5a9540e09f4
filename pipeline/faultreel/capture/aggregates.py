"""Requests, errors and latency for each second and entity, counted from every span."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa

from faultreel.capture.otlp.columns import Numbers
from faultreel.capture.outline import Coded, Outline
from faultreel.recording.histograms import histograms
from faultreel.recording.schemas import MILLISECOND, ROOT, SCHEMAS, SECOND

_DEEPEST_NESTING = 64  # also ends the walk up parents that form a loop


def aggregate(spans: Outline, peer: Coded, jobs: Sequence[str]) -> pa.Table:
    """A span counts in the second in which it ends, which is when its outcome is known."""
    names = pa.array(peer.labels, pa.string())
    parts = [_per_second(spans, names, *view) for view in _views(spans, peer, jobs)]
    order = [(column, "ascending") for column in ("time_ns", "entity", "side", "peer")]
    return pa.concat_tables([SCHEMAS["aggregates"].empty_table(), *parts]).sort_by(order)


def _views(spans: Outline, peer: Coded, jobs: Sequence[str]) -> Iterator[tuple[str, Numbers, Numbers, Numbers]]:
    """For each side: the spans that measure it, their entity and their peer."""
    service, nobody = spans.service.codes, peer.labels.index("")
    entries = np.flatnonzero(_entries(spans, jobs) & spans.measurable)
    calls = np.flatnonzero(spans.calls_out & spans.measurable)

    callee = peer.codes[calls]
    silent = calls[spans.has_system[calls] & (callee != nobody) & ~np.isin(callee, np.unique(service[entries]))]
    rows = np.concatenate([entries, silent])
    yield "server", rows, np.concatenate([service[entries], peer.codes[silent]]), np.full(len(rows), nobody)

    # Where no client span was made, the callee's own span is the best measure of the call.
    bare = entries[spans.crosses[entries] & ~spans.calls_out[spans.parent[entries].clip(0)]]
    bare = bare[~spans.kind_is("consumer")[bare]]
    callers = np.concatenate([service[calls], service[spans.parent[bare]]])
    yield "client", np.concatenate([calls, bare]), callers, np.concatenate([callee, service[bare]])


def _entries(spans: Outline, jobs: Sequence[str]) -> Numbers:
    """One span for each request that enters an entity, each message that it consumes, and each round of a job."""
    consumer = spans.kind_is("consumer")
    starts_here = spans.crosses | (spans.parent < 0)
    without_kind = (spans.kind_is("unspecified") & starts_here) | (spans.kind_is("internal") & spans.crosses)
    request = spans.kind_is("server") | (without_kind & ~spans.calls_out)

    # Frameworks nest server spans, and only the outermost is the request.
    entry = request.copy()
    rows = np.flatnonzero(request & ~starts_here)
    above = spans.parent[rows]
    for _ in range(_DEEPEST_NESTING):
        entry[rows[request[above]]] = False
        further = ~(request[above] | starts_here[above] | spans.calls_out[above])
        rows, above = rows[further], spans.parent[above[further]]
    # A consumer's outer span is the wait for messages, and the inner ones are the messages.
    entry |= consumer & ~spans.has_child(consumer & ~starts_here)
    unasked = spans.service.among(jobs) & ~np.isin(spans.service.codes, np.unique(spans.service.codes[entry]))
    return np.asarray(entry | (unasked & (spans.parent == ROOT) & spans.kind_is("internal")))


def _per_second(spans: Outline, names: pa.Array, side: str, rows: Numbers, entity: Numbers, peer: Numbers) -> pa.Table:
    end = spans.end[rows]
    frame = pa.table(
        {
            "second": end // SECOND,
            "entity": entity,
            "peer": peer,
            "error": spans.error[rows],
            "ms": (end - spans.start[rows]) / MILLISECOND,
        }
    )
    groups = frame.group_by(["second", "entity", "peer"], use_threads=False).aggregate(
        [("error", "sum"), ("ms", "mean"), ("ms", "list")]
    )
    durations = groups["ms_list"].combine_chunks()
    bounds, ordered = durations.offsets.to_numpy(), durations.flatten().to_numpy().copy()
    count = np.diff(bounds)
    for group in np.flatnonzero(count > 1):
        ordered[bounds[group] : bounds[group + 1]].sort()
    # Nearest rank: a percentile is always a duration that was seen.
    ranks = {
        f"p{share}_ms": ordered[bounds[:-1] + (count.astype(np.int64) * share - 1) // 100] for share in (50, 95, 99)
    }
    columns = {
        "time_ns": groups["second"].to_numpy() * SECOND,
        "entity": names.take(groups["entity"]),
        "side": pa.repeat(side, len(count)),
        "peer": names.take(groups["peer"]),
        "count": count,
        "errors": groups["error_sum"],
        "mean_ms": groups["ms_mean"],
        **ranks,
        **histograms(ordered, bounds),
    }
    return pa.table(columns).cast(SCHEMAS["aggregates"])
