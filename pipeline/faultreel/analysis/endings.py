"""Failures that spans with no status still show: requests that end too soon, and calls that nobody answers.

Only the ranking of candidates uses these. They are hints, too weak to carry an edge.
"""

from dataclasses import dataclass

import numpy as np

from faultreel.analysis.observations import Observations
from faultreel.telemetry.arrays import Floats, Ints, Mask, group_codes, group_count, quantiles, sums
from faultreel.telemetry.comparison import HEALTHY, tally

FAILURE = 3.0  # the surprise of an error, on the scale of log(1 + added time / usual time)
_RARE = 1.0  # the surprise of what about a third of healthy requests do
_UNSEEN = 3  # the rule of three: what n healthy requests never did may still happen to 3 in n
_FEWEST = 5


@dataclass(frozen=True)
class Endings:
    """Surprises, which are 0 where a failed callee or a status explains the ending."""

    by_itself: Floats  # for each request that did less than is usual
    after_call: Floats  # for each call that was its request's last, where more usually follow
    unanswered: Mask  # for each call with no span from a callee that usually sends one


def read_endings(seen: Observations) -> Endings:
    requests, calls = seen.traffic.requests, seen.traffic.calls
    served, made = seen.blame.requests, seen.blame.calls
    size = len(requests.span)
    unanswered = _rarity(calls.answer < 0, made.operation, made.period) > _RARE
    step = group_codes(served.operation[calls.request], made.operation)
    after_call = _rarity(calls.request != np.append(calls.request[1:], -1), step, made.period)
    no_calls = _rarity(np.bincount(calls.request, minlength=size) == 0, served.operation, served.period)
    by_itself = np.maximum(no_calls, _rarity(_too_few_spans(seen), served.operation, served.period))
    early = np.maximum(by_itself, sums(calls.request, after_call, size)) > _RARE
    broken = calls.failed | unanswered | ((calls.answer >= 0) & early[calls.answer])
    unexplained = ~requests.failed & (sums(calls.request, broken, size) == 0)
    return Endings(by_itself * unexplained, after_call * unexplained[calls.request], unanswered)


def _too_few_spans(seen: Observations) -> Mask:
    """Requests with fewer spans than any healthy one of their operation."""
    operation, steps = seen.blame.requests.operation, seen.traffic.requests.steps.astype(np.float64)
    healthy = np.isin(seen.blame.requests.period, HEALTHY)
    fewest = quantiles(operation[healthy], steps[healthy], group_count(operation), (0.0,), _FEWEST)[0]
    short: Mask = steps < fewest[operation]
    return short


def _rarity(happened: Mask, groups: Ints, period: Ints) -> Floats:
    """Where it happened, minus the log of how often it does in the healthy rows of the same group."""
    count, cases = (
        tally(groups, period, group_count(groups), each)[:, HEALTHY].sum(axis=1) for each in (None, happened)
    )
    surprise = np.minimum(np.log((count + _UNSEEN) / (cases + _UNSEEN)), FAILURE)
    return np.where(happened, surprise[groups], 0)
