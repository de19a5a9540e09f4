"""Failures that spans with no status still show: requests that end too soon, and calls that nobody answers.

Only the ranking of candidates uses these. They are hints, too weak to carry an edge.
"""

from dataclasses import dataclass

import numpy as np

from faultreel.analysis.observations import Observations
from faultreel.telemetry.arrays import Floats, Ints, Mask, group_codes, group_count, quantiles, sums
from faultreel.telemetry.comparison import HEALTHY, tally
from faultreel.telemetry.thresholds import FAILURE_SURPRISE, MIN_HEALTHY_SAMPLES, RARE_SURPRISE

_UNSEEN = 3  # the rule of three: what n healthy requests never did may still happen to 3 in n


@dataclass(frozen=True)
class ImplicitFailures:
    """Surprises, which are 0 where a failed callee or a status explains the ending."""

    by_itself: Floats  # for each request that did less than is usual
    after_call: Floats  # for each call that was its request's last, where more usually follow
    unanswered: Mask  # for each call with no span from a callee that usually sends one


def find_implicit_failures(observed: Observations) -> ImplicitFailures:
    requests, calls = observed.traffic.requests, observed.traffic.calls
    served, made = observed.blame.requests, observed.blame.calls
    size = len(requests.span)
    unanswered = _rarity(calls.answer < 0, made.operation, made.period) > RARE_SURPRISE
    step = group_codes(served.operation[calls.request], made.operation)
    after_call = _rarity(calls.request != np.append(calls.request[1:], -1), step, made.period)
    no_calls = _rarity(np.bincount(calls.request, minlength=size) == 0, served.operation, served.period)
    by_itself = np.maximum(no_calls, _rarity(_too_few_spans(observed), served.operation, served.period))
    early = np.maximum(by_itself, sums(calls.request, after_call, size)) > RARE_SURPRISE
    broken = calls.failed | unanswered | ((calls.answer >= 0) & early[calls.answer])
    unexplained = ~requests.failed & (sums(calls.request, broken, size) == 0)
    return ImplicitFailures(by_itself * unexplained, after_call * unexplained[calls.request], unanswered)


def _too_few_spans(observed: Observations) -> Mask:
    """Requests with fewer spans than any healthy one of their operation."""
    operation, steps = observed.blame.requests.operation, observed.traffic.requests.steps.astype(np.float64)
    healthy = np.isin(observed.blame.requests.period, HEALTHY)
    fewest = quantiles(operation[healthy], steps[healthy], group_count(operation), (0.0,), MIN_HEALTHY_SAMPLES)[0]
    short: Mask = steps < fewest[operation]
    return short


def _rarity(happened: Mask, groups: Ints, period: Ints) -> Floats:
    """Where it happened, minus the log of how often it does in the healthy rows of the same group."""
    count, cases = (
        tally(groups, period, group_count(groups), each)[:, HEALTHY].sum(axis=1) for each in (None, happened)
    )
    surprise = np.minimum(np.log((count + _UNSEEN) / (cases + _UNSEEN)), FAILURE_SURPRISE)
    return np.where(happened, surprise[groups], 0)
