"""Candidates for the origin, where no place of injection is known.

An entity scores for trouble that begins with it: time and errors that none of its calls account for, and those lost
on the way to it. The score grows with the number of victims that its chain explains.
"""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from faultreel.analysis.anomalies import CRASHES
from faultreel.analysis.blame import Population
from faultreel.analysis.chain import Chain, reach
from faultreel.analysis.edges.data import data_edges
from faultreel.analysis.implicit_failures import ImplicitFailures, find_implicit_failures
from faultreel.analysis.observations import Observations
from faultreel.analysis.spread import SHARED, spread, through_resource
from faultreel.telemetry import thresholds
from faultreel.telemetry.arrays import Floats, Ints, Mask, first_rows, group_count, sums
from faultreel.telemetry.comparison import BASELINE, HEALTHY, INCIDENT, tally, usual

_MOST_CANDIDATES = 10
_ANOMALY_SCORES = {
    "crash": thresholds.CRASH_SCORE,
    "lag": thresholds.LAG_SCORE,
    "stall": thresholds.STALL_SCORE,
    "log": thresholds.LOG_SCORE,
    "event": thresholds.EVENT_SCORE,
    "metric": thresholds.METRIC_SCORE,
}
_UNSEEN_BY_CALLS = ("unreachable", "shared", "placement", "dns", "data")


@dataclass(frozen=True)
class Suspect:
    entity: str
    score: float
    chain: Chain | None


def rank(observed: Observations) -> list[Suspect]:
    strength = _strengths(observed)
    shortlist = sorted((each for each in observed.entities if strength[each]), key=lambda each: -strength[each])
    # These can do harm and show no trouble of their own.
    quiet = [each for each in observed.entities if observed.kinds[each] in SHARED or any(data_edges(observed, each))]
    best: dict[str, Suspect] = {}
    for entity in dict.fromkeys([*shortlist[:_MOST_CANDIDATES], *quiet]):
        # A consumer that is slow by itself has filled its queue; elsewhere a trigger can't be told from a victim.
        queues = [
            used for user, used in observed.message_rates if user == entity and observed.select("request", user, user)
        ]
        own = spread(observed, entity)
        for chain in (through_resource(observed, entity, queues), own):
            suspect = _scored(entity, chain, strength)
            if suspect.score > (best[suspect.entity].score if suspect.entity in best else 0):
                best[suspect.entity] = suspect
    return sorted(best.values(), key=lambda suspect: -suspect.score)[:_MOST_CANDIDATES]


def _scored(entity: str, chain: Chain | None, strength: dict[str, float]) -> Suspect:
    if chain is None:
        return Suspect(entity, strength[entity], None)
    tenants = {edge.effect for edge in chain.edges if edge.required and edge.kind in _UNSEEN_BY_CALLS}
    explained = sum(strength[each] for each in {entity, chain.origin, *tenants})
    # Those who suffer from what it overloads count for that entity, which is the origin if it is shared.
    own = reach([chain.origin], (edge.pair for edge in chain.edges if edge.kind != "load"))
    victims = sum(
        1 if victim.required else thresholds.OPTIONAL_VICTIM_WEIGHT for victim in chain.victims if victim.entity in own
    )
    return Suspect(chain.origin, explained * (2 + victims) ** 0.5, chain)


def _strengths(observed: Observations) -> dict[str, float]:
    strength: dict[str, float] = defaultdict(float)
    implicit = find_implicit_failures(observed)
    for trouble in (_own_trouble, _stop_trouble, _link_trouble):
        for entity, score in trouble(observed, implicit):
            strength[entity] += score
    kinds = {(each.entity, "crash" if each.name in CRASHES else each.source) for each in observed.anomalies}
    for entity, kind in sorted(kinds | {(each.source, "lag") for each in observed.select("message") if each.strong}):
        strength[entity] += _ANOMALY_SCORES[kind]
    # Waiting for a callee fills pools and queues, which then looks like trouble of the caller's own.
    for entity in {
        each.entity for each in observed.select("request") if each.strong and _confirmed(observed, each.entity)
    }:
        strength[entity] *= thresholds.SECOND_HAND_WEIGHT
    return strength


def _confirmed(observed: Observations, entity: str) -> bool:
    """Whether it suffers from a callee whose trouble also shows in that callee's spans, or to another caller."""
    return any(
        finding.callee_share >= thresholds.CALLEE_AT_FAULT
        or (
            observed.kinds[finding.source] in SHARED
            and len({f.entity for f in observed.select("call", None, finding.source)}) > 1
        )
        for finding in observed.select("request", entity)
        if finding.strong and finding.source != entity
    )


def _own_trouble(observed: Observations, implicit: ImplicitFailures) -> list[tuple[str, float]]:
    requests, calls, population = observed.traffic.requests, observed.traffic.calls, observed.blame.requests
    own_ms = np.maximum(requests.ms - sums(calls.request, observed.blame.waited_ms, len(requests.ms)), 0)
    own_error = np.zeros(len(own_ms), bool)
    own_error[population.failed.row] = population.failed.source == requests.entity[population.failed.row]
    surprise = np.maximum(_surprise(population, own_ms, own_error), implicit.by_itself)
    # Calls that a request never used to make are its own doing too, though the time is spent elsewhere.
    limit, slow = population.slow[0]
    own = slow.source == requests.entity[slow.row]
    np.maximum.at(surprise, slow.row[own], np.log1p(slow.added_ms / limit[slow.row])[own])
    _, scores = _rises(population, surprise)
    return list(zip(observed.traffic.spans.entities, scores, strict=False))


def _stop_trouble(observed: Observations, implicit: ImplicitFailures) -> list[tuple[str, float]]:
    """Giving up after a call is the caller's doing, unless other callers give up after the same callee."""
    calls, population, names = observed.traffic.calls, observed.blame.calls, observed.traffic.spans.entities
    _, score = _rises(population, implicit.after_call)
    first = first_rows(population.pooled_group)
    caller, callee = calls.caller[first], calls.callee[first]
    witnessed = np.minimum(sums(callee, score, len(names))[callee] - score, 1)
    passed_on = (1 - thresholds.SECOND_HAND_WEIGHT) * witnessed
    as_caller = sums(caller, (1 - passed_on) * score, len(names))
    as_callee = sums(callee, (thresholds.SECOND_HAND_WEIGHT + passed_on) * score, len(names))
    return list(zip(names, as_caller + as_callee, strict=True))


def _link_trouble(observed: Observations, implicit: ImplicitFailures) -> list[tuple[str, float]]:
    """What is lost between caller and callee goes to the end whose other links have lost as much."""
    requests, calls, population = observed.traffic.requests, observed.traffic.calls, observed.blame.calls
    transit_ms = np.maximum(calls.ms - observed.held_ms - np.where(calls.answer >= 0, requests.ms[calls.answer], 0), 0)
    lost = np.zeros(len(transit_ms), bool)
    lost[population.failed.row] = population.failed.callee_share < thresholds.CALLEE_AT_FAULT
    rise, score = _rises(population, _surprise(population, transit_ms, lost | implicit.unanswered))
    first = first_rows(population.pooled_group)
    busy = tally(population.pooled_group, population.period, len(first))[:, INCIDENT] >= 3
    scores = []
    for end, weight in ((calls.callee[first], 1.0), (calls.caller[first], thresholds.CALLER_SIDE_WEIGHT)):
        for entity in np.unique(end[score > 0]):
            links = (end == entity) & (busy | (score > 0))
            alike = np.minimum(2 * rise[links] / rise[links].max(), 1).mean()
            scores.append((observed.traffic.spans.entities[entity], weight * alike**2 * score[links].sum()))
    return scores


def _surprise(population: Population, ms: Floats, failed: Mask) -> Floats:
    norm = usual(ms, population.period, ~failed, population.operation, population.pooled_group)
    surprise: Floats = np.log1p(np.maximum(ms - norm.p90, 0) / np.maximum(norm.p90, thresholds.NOTICEABLE_MS))
    return np.where(failed, np.maximum(surprise, thresholds.FAILURE_SURPRISE), surprise)


def _rises(population: Population, surprise: Floats) -> tuple[Floats, Floats]:
    """For each pooled group, the surest rise in mean surprise, over it or over one of its operations; and its score."""
    rise, score = _rise(population.pooled_group, population.period, surprise)
    pooled = population.pooled_group[first_rows(population.operation)]
    for total, part in zip((rise, score), _rise(population.operation, population.period, surprise), strict=True):
        np.maximum.at(total, pooled, part)
    return rise, score


def _rise(groups: Ints, period: Ints, surprise: Floats) -> tuple[Floats, Floats]:
    size = group_count(groups)
    count = tally(groups, period, size)
    mean, square = (tally(groups, period, size, each) / np.maximum(count, 1) for each in (surprise, surprise**2))
    # One imagined outlier in each period keeps a handful of requests from looking certain.
    variance = (np.maximum(square - mean**2, 0) + 1 / np.maximum(count, 1)) / np.maximum(count, 1)
    error = np.sqrt(variance[:, INCIDENT] + variance[:, BASELINE])
    rise = np.maximum(mean[:, INCIDENT] - mean[:, HEALTHY].max(axis=1) - 1.5 * error, 0)
    return rise, rise * np.log1p(count[:, INCIDENT])
