"""Trace by trace: which requests were slow or failed, and in which of their calls the time or the error lay."""

from dataclasses import dataclass

import numpy as np

from faultreel.recording.schemas import MILLISECOND
from faultreel.telemetry.arrays import Floats, Ints, Mask, first_rows, group_codes, sums
from faultreel.telemetry.calls import Traffic
from faultreel.telemetry.comparison import usual

SLOW_FLOOR_MS = 20.0  # scheduling alone delays a request by this much on a busy machine
_LAG_FLOOR_MS = 250.0
_PART = 0.1  # of a request's added time, the least for which a callee is blamed
_STREAM_MS = 300_000  # what lasts this long is a stream, and often ends in an error on a healthy system


@dataclass(frozen=True)
class Cases:
    """Bad outcomes. One row of a population may have several, if it waited for several callees."""

    row: Ints
    source: Ints  # the entity that is blamed
    added_ms: Floats
    inside: Floats  # how much of it the source's own spans show, from 0 to 1; the rest was lost on the way there


@dataclass(frozen=True)
class Population:
    """Requests, calls or messages, and those among them that went badly."""

    span: Ints
    entity: Ints
    operation: Ints
    whole: Ints  # a coarser grouping, which gathers the operations too rare to judge alone
    period: Ints
    slow: list[tuple[Floats, Cases]]  # a limit for each row, and the cases above it
    failed: Cases


@dataclass(frozen=True)
class Blame:
    requests: Population
    calls: Population
    messages: Population
    waited_ms: Floats  # for each call, how long it alone held up its request


def assign_blame(traffic: Traffic, period_of_span: Ints) -> Blame:
    spans, requests, calls = traffic.spans, traffic.requests, traffic.calls
    period = period_of_span[requests.span]
    operation = group_codes(requests.entity, spans.name[requests.span])
    served = usual(requests.ms, period, ~requests.failed, operation, requests.entity)
    pair = group_codes(calls.caller, calls.callee)
    route = group_codes(pair, spans.name[calls.span])
    answered_as = np.where(calls.answer >= 0, operation[calls.answer], -1)
    asked = usual(calls.ms, period[calls.request], ~calls.failed, group_codes(route, answered_as), route)

    waited = _critical_ms(traffic)
    request_added, call_added = requests.ms - served.median, calls.ms - asked.median
    inside = np.clip(request_added[calls.answer] / np.maximum(call_added, SLOW_FLOOR_MS), 0, 1)
    inside = np.maximum(inside, requests.failed[calls.answer]) * (calls.answer >= 0)

    def slow_requests(bar: Floats, call_bar: Floats) -> Cases:
        delay = np.maximum(waited - asked.median, 0) * (calls.ms > call_bar)
        late = np.flatnonzero((requests.ms > bar) & (requests.ms < _STREAM_MS))
        return _slow_requests(traffic, late, request_added, np.where(calls.failed | calls.retry, waited, delay), inside)

    def bad_calls(chosen: Mask) -> Cases:
        rows = np.flatnonzero(chosen & (calls.ms < _STREAM_MS))
        return Cases(rows, calls.callee[rows], call_added[rows], inside[rows])

    # A call has no floor of its own here, since many small delays add up.
    slow = [
        (bar, slow_requests(bar, each)) for bar, each in zip(served.bars(SLOW_FLOOR_MS), asked.bars(0), strict=True)
    ]
    slow_calls = [(bar, bad_calls(calls.ms > bar)) for bar in asked.bars(SLOW_FLOOR_MS)]
    failed = _failed_requests(traffic, calls.ms > slow_calls[0][0], inside, slow[0][1])
    return Blame(
        requests=Population(requests.span, requests.entity, operation, requests.entity, period, slow, failed),
        calls=Population(
            calls.span, calls.caller, route, pair, period[calls.request], slow_calls, bad_calls(calls.failed)
        ),
        messages=_messages(traffic, period),
        waited_ms=waited,
    )


def _critical_ms(traffic: Traffic) -> Floats:
    """Give each instant of a request to the open call that ends last, and the pause before a retry to the retry."""
    spans, calls = traffic.spans, traffic.calls
    entry = traffic.requests.span[calls.request]
    begun = np.where(calls.retry, np.roll(spans.end[calls.span], 1), spans.start[calls.span])
    length = (spans.end - spans.start)[entry]
    start, end = (
        np.clip(time - spans.start[entry], 0, length) / MILLISECOND for time in (begun, spans.end[calls.span])
    )
    order = np.lexsort((-end, calls.request))
    # Each request is moved wholly before the last, so that one running minimum serves them all.
    shift = np.cumsum(traffic.requests.ms + 1)[calls.request]
    start, end = (start - shift)[order], (end - shift)[order]
    taken_from = np.minimum.accumulate(np.concatenate([[np.inf], start]))[:-1]
    waited = np.empty(len(order))
    waited[order] = np.maximum(np.minimum(end, taken_from) - start, 0)
    return waited


def _slow_requests(traffic: Traffic, late: Ints, request_added: Floats, call_added: Floats, inside: Floats) -> Cases:
    """Split each slow request's added time among its callees. What is left, extra calls included, is its own."""
    requests, calls = traffic.requests, traffic.calls
    chosen = np.flatnonzero(np.isin(calls.request, late, kind="table") & (call_added > 0))
    part = group_codes(calls.request[chosen], calls.callee[chosen])
    first = chosen[first_rows(part)]
    in_callee = sums(part, call_added[chosen], len(first))
    own = (request_added - sums(calls.request, call_added, len(requests.ms)))[late]
    row = np.concatenate([calls.request[first], late])
    source = np.concatenate([calls.callee[first], requests.entity[late]])
    added = np.concatenate([in_callee, own])
    shown = sums(part, (call_added * inside)[chosen], len(first)) / in_callee
    large = added >= np.maximum(_PART * request_added[row], SLOW_FLOOR_MS / 2)
    return Cases(row[large], source[large], added[large], np.concatenate([shown, np.ones(len(late))])[large])


def _failed_requests(traffic: Traffic, late_call: Mask, inside: Floats, slow: Cases) -> Cases:
    """Blame the last failed call; failing that, where the request ran out of time; failing that, the entity."""
    requests, calls = traffic.requests, traffic.calls
    failed = requests.failed & (requests.ms < _STREAM_MS)
    source, shown = requests.entity.copy(), np.ones(len(failed))
    longest = slow.added_ms > requests.ms[slow.row] / 2
    source[slow.row[longest]], shown[slow.row[longest]] = slow.source[longest], slow.inside[longest]

    in_time = traffic.spans.start[calls.span] <= traffic.spans.end[requests.span[calls.request]]
    chosen = np.flatnonzero(calls.failed & failed[calls.request] & in_time)  # none that began after the answer
    # A call that was going well when its parallel sibling failed was only cancelled.
    guilty = ((calls.answer < 0) | (inside > 0.5) | late_call)[chosen]
    chosen = chosen[np.lexsort((-traffic.spans.end[calls.span[chosen]], ~guilty, calls.request[chosen]))]
    last = chosen[first_rows(calls.request[chosen])]
    source[calls.request[last]], shown[calls.request[last]] = calls.callee[last], inside[last]
    return Cases(np.flatnonzero(failed), source[failed], np.zeros(failed.sum()), shown[failed])


def _messages(traffic: Traffic, period: Ints) -> Population:
    requests = traffic.requests
    rows = np.flatnonzero(~np.isnan(requests.lag_ms))
    lag, queue, entity = requests.lag_ms[rows], requests.queue[rows], requests.entity[rows]
    subscription = group_codes(entity, queue)
    waits = usual(lag, period[rows], np.ones(len(rows), bool), subscription)

    def cases(chosen: Mask) -> Cases:
        return Cases(np.flatnonzero(chosen), queue[chosen], (lag - waits.median)[chosen], np.ones(chosen.sum()))

    late, none = [(bar, cases(lag > bar)) for bar in waits.bars(_LAG_FLOOR_MS)], cases(np.zeros(len(rows), bool))
    return Population(requests.span[rows], entity, subscription, subscription, period[rows], late, none)
