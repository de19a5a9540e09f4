"""Stalls: stretches in which a process did nothing though it had work, as when its event loop is blocked.

Its open calls then look slow, although the callees answered in time. What tells a stall from a slow callee is that
requests wait to be taken up, and that all that was overdue happens at one instant.
"""

from dataclasses import dataclass

import numpy as np

from faultreel.recording.schemas import MILLISECOND
from faultreel.telemetry.arrays import Floats, Ints, group_codes, group_count, sums
from faultreel.telemetry.calls import Traffic
from faultreel.telemetry.thresholds import STALL_MS, STALL_WAIT_MS, WAKING_MS


@dataclass(frozen=True)
class Stalls:
    span: Ints
    """For each stall, the first span to start or end after it."""
    ms: Floats
    held_ms: Floats
    """For each call, how much of it passed in its caller's stall."""


def find_stalls(traffic: Traffic) -> Stalls:
    spans, requests, calls = traffic.spans, traffic.requests, traffic.calls
    # Each span's start and end is a sign of life of its process.
    process = np.tile(group_codes(spans.run, spans.service, spans.instance), 2)
    time = np.concatenate([spans.start, spans.end])
    order = np.lexsort((time, process))
    silence = np.diff(time[order], prepend=0) / MILLISECOND
    is_first = np.diff(process[order], prepend=-1) != 0
    wakes = is_first | (silence >= STALL_MS)
    woken_by, spell = order[wakes], np.empty(len(order), np.int64)
    spell[order] = np.cumsum(wakes) - 1
    silence = np.where(is_first, 0, silence)[wakes]
    at_waking = (time - time[woken_by][spell]) / MILLISECOND <= WAKING_MS

    # Witnesses: requests that were sent well before they were taken up, and calls that ended with them.
    answered = np.flatnonzero(calls.answer >= 0)
    taken_up = requests.span[calls.answer[answered]]
    waited = (spans.start[taken_up] - spans.start[calls.span[answered]]) / MILLISECOND
    late = at_waking[taken_up] & (waited >= STALL_WAIT_MS) & (waited <= silence[spell[taken_up]] + WAKING_MS)
    ending = calls.span + len(spans)
    held = at_waking[ending] & (calls.ms >= STALL_WAIT_MS)
    size = group_count(spell)
    longest, shortest = np.zeros(size), np.full(size, np.inf)
    np.maximum.at(longest, spell[taken_up[late]], waited[late])
    np.minimum.at(shortest, spell[taken_up[late]], waited[late])
    # A slow link makes requests late too, but each by as much, and never in step with the answers to calls.
    is_stall = (longest > 0) & ((longest - shortest >= WAKING_MS) | (sums(spell[ending], held, size) > 0))
    held_ms = np.where(held & is_stall[spell[ending]], np.minimum(calls.ms, silence[spell[ending]]), 0)
    return Stalls(woken_by[is_stall] % max(len(spans), 1), silence[is_stall], held_ms)
