"""Trace by trace: which requests were slow or failed, and in which of their calls the time or the error lay."""

from dataclasses import dataclass, replace

import numpy as np

from faultreel.recording.schemas import MILLISECOND
from faultreel.telemetry import thresholds
from faultreel.telemetry.arrays import Floats, Ints, Mask, first_rows, group_codes, sums
from faultreel.telemetry.calls import Traffic
from faultreel.telemetry.comparison import usual


@dataclass(frozen=True)
class Cases:
    """Bad outcomes. One row of a population may have several, if it waited for several callees."""

    row: Ints
    source: Ints  # the entity that is blamed
    added_ms: Floats
    callee_share: Floats  # how much of it the source's own spans show, from 0 to 1; the rest was lost on the way there


@dataclass(frozen=True)
class Population:
    """Requests, calls or messages, and those among them that went badly."""

    span: Ints
    entity: Ints
    operation: Ints
    pooled_group: Ints  # a coarser grouping, which gathers the operations too rare to judge alone
    period: Ints
    slow: list[tuple[Floats, Cases]]  # a limit for each row, and the cases above it
    failed: Cases


@dataclass(frozen=True)
class Blame:
    requests: Population
    calls: Population
    messages: Population
    small_delays: Population  # calls again, slow by limits that can only make an optional edge
    waited_ms: Floats  # for each call, how long it alone held up its request


def assign_blame(traffic: Traffic, period_of_span: Ints, held_ms: Floats) -> Blame:
    """`held_ms` is the part of each call that its caller slept through, which is no fault of the callee's."""
    traffic = replace(traffic, calls=replace(traffic.calls, ms=traffic.calls.ms - held_ms))
    spans, requests, calls = traffic.spans, traffic.requests, traffic.calls
    period = period_of_span[requests.span]
    operation = group_codes(requests.entity, spans.name[requests.span])
    served = usual(requests.ms, period, ~requests.failed, operation, requests.entity)
    pair = group_codes(calls.caller, calls.callee)
    route = group_codes(pair, spans.name[calls.span])
    answered_as = np.where(calls.answer >= 0, operation[calls.answer], -1)
    endpoint = group_codes(route, answered_as)  # a proxy gives all its calls one name
    asked = usual(calls.ms, period[calls.request], ~calls.failed, endpoint, route)

    waited = np.maximum(_critical_ms(traffic) - held_ms, 0)
    request_added, call_added = requests.ms - served.median, calls.ms - asked.median
    callee_share = np.clip(request_added[calls.answer] / np.maximum(call_added, thresholds.SLOW_FLOOR_MS), 0, 1)
    callee_share = np.maximum(callee_share, requests.failed[calls.answer]) * (calls.answer >= 0)

    def slow_requests(limit: Floats, call_limit: Floats) -> Cases:
        delay = np.maximum(waited - asked.median, 0) * (calls.ms > call_limit)
        late = np.flatnonzero((requests.ms > limit) & (requests.ms < thresholds.STREAM_MS))
        return _slow_requests(
            traffic, late, request_added, np.where(calls.failed | calls.retry, waited, delay), callee_share
        )

    def bad_calls(chosen: Mask) -> Cases:
        rows = np.flatnonzero(chosen & (calls.ms < thresholds.STREAM_MS))
        return Cases(rows, calls.callee[rows], call_added[rows], callee_share[rows])

    # A call has no floor of its own here, since many small delays add up.
    slow = [
        (limit, slow_requests(limit, each))
        for limit, each in zip(served.slow_limits(thresholds.SLOW_FLOOR_MS), asked.slow_limits(0), strict=True)
    ]
    slow_calls = [(limit, bad_calls(calls.ms > limit)) for limit in asked.slow_limits(thresholds.SLOW_FLOOR_MS)]
    failed = _failed_requests(traffic, calls.ms > slow_calls[0][0], callee_share, slow[0][1])
    made = Population(calls.span, calls.caller, route, pair, period[calls.request], slow_calls, bad_calls(calls.failed))
    rare = (asked.median + added for added in (thresholds.RARE_DELAY_MS, thresholds.RARE_STALL_MS))
    limits = (*asked.slow_limits(thresholds.SMALL_DELAY_FLOOR_MS), *rare)
    small = [(limit, bad_calls(calls.ms > limit)) for limit in limits]
    return Blame(
        requests=Population(requests.span, requests.entity, operation, requests.entity, period, slow, failed),
        calls=made,
        small_delays=replace(made, operation=endpoint, slow=small),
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
    # Offset the requests so that none overlaps another. One running minimum then finds the critical path of each.
    shift = np.cumsum(traffic.requests.ms + 1)[calls.request]
    start, end = (start - shift)[order], (end - shift)[order]
    taken_from = np.minimum.accumulate(np.concatenate([[np.inf], start]))[:-1]
    waited = np.empty(len(order))
    waited[order] = np.maximum(np.minimum(end, taken_from) - start, 0)
    return waited


def _slow_requests(
    traffic: Traffic, late: Ints, request_added: Floats, call_added: Floats, callee_share: Floats
) -> Cases:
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
    shown = sums(part, (call_added * callee_share)[chosen], len(first)) / in_callee
    large = added >= np.maximum(thresholds.BLAME_SHARE * request_added[row], thresholds.SLOW_FLOOR_MS / 2)
    return Cases(row[large], source[large], added[large], np.concatenate([shown, np.ones(len(late))])[large])


def _failed_requests(traffic: Traffic, late_call: Mask, callee_share: Floats, slow: Cases) -> Cases:
    """Blame the last failed call; failing that, where the request ran out of time; failing that, the entity."""
    requests, calls = traffic.requests, traffic.calls
    failed = requests.failed & (requests.ms < thresholds.STREAM_MS)
    source, shown = requests.entity.copy(), np.ones(len(failed))
    longest = slow.added_ms > requests.ms[slow.row] / 2
    source[slow.row[longest]], shown[slow.row[longest]] = slow.source[longest], slow.callee_share[longest]

    in_time = traffic.spans.start[calls.span] <= traffic.spans.end[requests.span[calls.request]]
    chosen = np.flatnonzero(calls.failed & failed[calls.request] & in_time)  # none that began after the answer
    # A call that was going well when its parallel sibling failed was only cancelled.
    guilty = ((calls.answer < 0) | (callee_share > thresholds.CALLEE_AT_FAULT) | late_call)[chosen]
    chosen = chosen[np.lexsort((-traffic.spans.end[calls.span[chosen]], ~guilty, calls.request[chosen]))]
    last = chosen[first_rows(calls.request[chosen])]
    source[calls.request[last]], shown[calls.request[last]] = calls.callee[last], callee_share[last]
    return Cases(np.flatnonzero(failed), source[failed], np.zeros(failed.sum()), shown[failed])


def _messages(traffic: Traffic, period: Ints) -> Population:
    requests = traffic.requests
    rows = np.flatnonzero(~np.isnan(requests.lag_ms))
    lag, queue, entity = requests.lag_ms[rows], requests.queue[rows], requests.entity[rows]
    subscription = group_codes(entity, queue)
    waits = usual(lag, period[rows], np.ones(len(rows), bool), subscription)

    def cases(chosen: Mask) -> Cases:
        return Cases(np.flatnonzero(chosen), queue[chosen], (lag - waits.median)[chosen], np.ones(chosen.sum()))

    late, none = (
        [(limit, cases(lag > limit)) for limit in waits.slow_limits(thresholds.LAG_FLOOR_MS)],
        cases(np.zeros(len(rows), bool)),
    )
    return Population(requests.span[rows], entity, subscription, subscription, period[rows], late, none)
