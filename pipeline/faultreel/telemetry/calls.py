"""Spans as requests that entities serve, and the calls that they make while serving them.

Only parents, links and peers are needed. Span kinds sharpen the view where they are present.
"""

from dataclasses import dataclass

import numpy as np

from faultreel.recording.schemas import MILLISECOND
from faultreel.telemetry.arrays import Floats, Ints, Mask, first_rows, follow_to_end, group_codes, group_count, sums
from faultreel.telemetry.spans import CLIENT, CONSUMER, NOBODY, PRODUCER, SERVER, UNSPECIFIED, Spans
from faultreel.telemetry.thresholds import ANSWERED_SHARE, SAME_CALLEE_SHARE


@dataclass(frozen=True)
class Requests:
    """Each request that entered an entity, message that it consumed, or piece of work that it began by itself."""

    span: Ints
    entity: Ints
    ms: Floats
    failed: Mask
    steps: Ints  # how many spans the entity wrote for it
    queue: Ints  # where a message came from, or NOBODY
    lag_ms: Floats  # how long it waited there, or NaN


@dataclass(frozen=True)
class Calls:
    """Each call from one entity to another, by request and then in time order."""

    span: Ints
    request: Ints
    caller: Ints
    callee: Ints
    answer: Ints  # the callee's request, or -1 where it sent no span
    ms: Floats
    failed: Mask
    retry: Mask  # it follows a failed call to the same callee


@dataclass(frozen=True)
class Traffic:
    spans: Spans
    requests: Requests
    calls: Calls


def traffic_of(spans: Spans) -> Traffic:
    rows = np.arange(len(spans))
    parent = np.where(spans.parent >= 0, spans.parent, rows)
    crosses = spans.service != spans.service[parent]
    nested = ~crosses & (parent != rows)
    # Of two consumer spans, the outer is the poll, and the inner is the message.
    receives = spans.kind == CONSUMER
    receives[parent[receives & nested]] = False
    enters = ~nested | receives
    entry = follow_to_end(np.where(enters, rows, parent))
    # A span that wraps the wait for a message measures idleness. The calls made under it are that message's.
    messages = np.flatnonzero(receives & nested)
    stands_for = rows.copy()
    stands_for[entry[parent[messages]]] = messages
    enters[entry[parent[messages]]] = False
    request_of = np.where(enters[stands_for[entry]], np.cumsum(enters)[stands_for[entry]] - 1, -1)
    # A framework's own server span, inside the HTTP library's, is the one that knows the route.
    routes = np.flatnonzero(nested & (spans.kind == SERVER) & (spans.kind[parent] == SERVER))
    spans.name[parent[routes]] = spans.name[routes]
    requests = _requests(spans, np.flatnonzero(enters), request_of, parent)
    answers = np.flatnonzero(crosses & enters & (spans.kind != CONSUMER) & (spans.kind[parent] != PRODUCER))
    return Traffic(spans, requests, _calls(spans, requests, request_of, parent, answers))


def _requests(spans: Spans, entries: Ints, request_of: Ints, parent: Ints) -> Requests:
    sender = np.where(spans.kind[parent] == PRODUCER, parent, spans.link)
    received = np.flatnonzero((spans.kind == CONSUMER) & (request_of >= 0))
    queue, lag_ms = np.full(len(entries), NOBODY), np.full(len(entries), np.nan)
    named = received[spans.peer[received] != NOBODY]
    queue[request_of[named]] = spans.peer[named]
    linked = received[sender[received] >= 0]
    lag_ms[request_of[linked]] = np.maximum(spans.start[linked] - spans.end[sender[linked]], 0) / MILLISECOND
    linked = linked[spans.peer[sender[linked]] != NOBODY]
    queue[request_of[linked]] = spans.peer[sender[linked]]
    return Requests(
        span=entries,
        entity=spans.service[entries],
        ms=(spans.end - spans.start)[entries] / MILLISECOND,
        failed=spans.error[entries],
        steps=np.bincount(request_of[request_of >= 0], minlength=len(entries)),
        queue=queue,
        lag_ms=lag_ms,
    )


def _calls(spans: Spans, requests: Requests, request_of: Ints, parent: Ints, answers: Ints) -> Calls:
    asking = parent[answers]
    children = np.bincount(spans.parent[spans.parent >= 0], minlength=len(spans))
    # Where the caller wrote no span for the call itself, the callee's span has to stand for it.
    is_call = (spans.kind[asking] == CLIENT) | ((children[asking] == 1) & (requests.span[request_of[asking]] != asking))
    unanswered, assumed = _unanswered(spans, parent, children, asking[is_call], spans.service[answers[is_call]])
    span = np.concatenate([np.where(is_call, asking, answers), unanswered])
    request = request_of[np.concatenate([asking, unanswered])]
    callee = np.concatenate([spans.service[answers], assumed])
    answer = np.concatenate([request_of[answers], np.full(len(unanswered), -1)])
    caller = spans.service[np.concatenate([asking, unanswered])]
    order = np.lexsort((spans.start[span], request))
    order = order[((request >= 0) & (callee != NOBODY) & (callee != caller))[order]]
    span, request, caller, callee, answer = (column[order] for column in (span, request, caller, callee, answer))
    failed = spans.error[span] | ((answer >= 0) & requests.failed[answer])
    follows = (request == np.roll(request, 1)) & (callee == np.roll(callee, 1)) & np.roll(failed, 1)
    retry = follows & (spans.start[span] >= np.roll(spans.end[span], 1))
    return Calls(span, request, caller, callee, answer, (spans.end - spans.start)[span] / MILLISECOND, failed, retry)


def _unanswered(spans: Spans, parent: Ints, children: Ints, answered: Ints, answerer: Ints) -> tuple[Ints, Ints]:
    """Calls to a store, a queue or a dead service, and whom each was meant for."""
    outward = (spans.kind == CLIENT) | (spans.kind == PRODUCER)
    inner = outward[parent] & (spans.parent >= 0) & (spans.peer == spans.peer[parent])
    open_ended = (outward & ~inner) | ((spans.kind == UNSPECIFIED) & (children == 0))
    open_ended[answered] = False
    open_ended[parent[answered]] = False
    rows = np.flatnonzero(open_ended)

    # Answered calls teach who is behind an address, or behind a span name that has none.
    both = np.concatenate([answered, rows])
    route = group_codes(spans.service[both], spans.peer[both], np.where(spans.peer[both], 0, spans.name[both]))
    size, known, asked = group_count(route), route[: len(answered)], route[len(answered) :]
    pair = group_codes(known, answerer)
    first, answers = first_rows(pair), np.bincount(known, minlength=size)
    usual = first[np.bincount(pair) >= SAME_CALLEE_SHARE * answers[known[first]]]
    callee = np.full(size, NOBODY)
    callee[known[usual]] = answerer[usual]
    often = answers >= ANSWERED_SHARE * sums(route, np.ones(len(route)), size)
    peer = spans.peer[rows]
    return rows, np.where((callee[asked] != NOBODY) & (often[asked] | (peer != NOBODY)), callee[asked], peer)
