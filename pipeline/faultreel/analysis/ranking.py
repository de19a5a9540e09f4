"""Candidates for the origin, where no place of injection is known.

An entity scores for trouble that begins with it: time and errors that none of its calls account for, and those lost
on the way to it. The score grows with the number of victims that its chain explains.
"""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from faultreel.analysis.blame import Population
from faultreel.analysis.chain import Chain, reach
from faultreel.analysis.edges.data import data_edges
from faultreel.analysis.endings import FAILURE, Endings, read_endings
from faultreel.analysis.observations import Observations
from faultreel.analysis.signals import CRASHES
from faultreel.analysis.spread import SHARED, spread, through_resource
from faultreel.telemetry.arrays import Floats, Ints, Mask, first_rows, group_count, sums
from faultreel.telemetry.comparison import BASELINE, HEALTHY, INCIDENT, tally, usual

_MOST_CANDIDATES = 10
_NOTICEABLE_MS = 10.0
_SIGNAL = {"crash": 3.0, "lag": 3.0, "log": 1.0, "event": 0.5, "metric": 0.1}
_CALLER_SIDE = 0.9  # where either end could be at fault, the callee more often is
_SECOND_HAND = 0.3
_UNSEEN_BY_CALLS = ("shared", "placement", "dns", "data")


@dataclass(frozen=True)
class Suspect:
    entity: str
    score: float
    chain: Chain | None


def rank(seen: Observations) -> list[Suspect]:
    strength = _strengths(seen)
    shortlist = sorted((each for each in seen.entities if strength[each]), key=lambda each: -strength[each])
    # These can do harm and show no trouble of their own.
    quiet = [each for each in seen.entities if seen.kinds[each] in SHARED or any(data_edges(seen, each))]
    best: dict[str, Suspect] = {}
    for entity in dict.fromkeys([*shortlist[:_MOST_CANDIDATES], *quiet]):
        # A consumer that is slow by itself has filled its queue; elsewhere a trigger can't be told from a victim.
        queues = [used for user, used in seen.message_rates if user == entity and seen.select("request", user, user)]
        own = spread(seen, entity)
        for chain in (through_resource(seen, entity, queues), own):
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
    victims = sum(1 if victim.required else 0.25 for victim in chain.victims if victim.entity in own)
    return Suspect(chain.origin, explained * (2 + victims) ** 0.5, chain)


def _strengths(seen: Observations) -> dict[str, float]:
    strength: dict[str, float] = defaultdict(float)
    endings = read_endings(seen)
    for trouble in (_own_trouble, _stop_trouble, _link_trouble):
        for entity, score in trouble(seen, endings):
            strength[entity] += score
    kinds = {(each.entity, "crash" if each.name in CRASHES else each.source) for each in seen.signals}
    for entity, kind in sorted(kinds | {(each.source, "lag") for each in seen.select("message") if each.strong}):
        strength[entity] += _SIGNAL[kind]
    # Waiting for a callee fills pools and queues, which then looks like trouble of the caller's own.
    for entity in {each.entity for each in seen.select("request") if each.strong and _confirmed(seen, each.entity)}:
        strength[entity] *= _SECOND_HAND
    return strength


def _confirmed(seen: Observations, entity: str) -> bool:
    """Whether it suffers from a callee whose trouble also shows in that callee's spans, or to another caller."""
    return any(
        finding.inside >= 0.5
        or (
            seen.kinds[finding.source] in SHARED
            and len({f.entity for f in seen.select("call", None, finding.source)}) > 1
        )
        for finding in seen.select("request", entity)
        if finding.strong and finding.source != entity
    )


def _own_trouble(seen: Observations, endings: Endings) -> list[tuple[str, float]]:
    requests, calls, population = seen.traffic.requests, seen.traffic.calls, seen.blame.requests
    own_ms = np.maximum(requests.ms - sums(calls.request, seen.blame.waited_ms, len(requests.ms)), 0)
    own_error = np.zeros(len(own_ms), bool)
    own_error[population.failed.row] = population.failed.source == requests.entity[population.failed.row]
    surprise = np.maximum(_surprise(population, own_ms, own_error), endings.by_itself)
    # Calls that a request never used to make are its own doing too, though the time is spent elsewhere.
    bar, slow = population.slow[0]
    own = slow.source == requests.entity[slow.row]
    np.maximum.at(surprise, slow.row[own], np.log1p(slow.added_ms / bar[slow.row])[own])
    _, scores = _rises(population, surprise)
    return list(zip(seen.traffic.spans.entities, scores, strict=False))


def _stop_trouble(seen: Observations, endings: Endings) -> list[tuple[str, float]]:
    """Giving up after a call is the caller's doing, unless other callers give up after the same callee."""
    calls, population, names = seen.traffic.calls, seen.blame.calls, seen.traffic.spans.entities
    _, score = _rises(population, endings.after_call)
    first = first_rows(population.whole)
    caller, callee = calls.caller[first], calls.callee[first]
    witnessed = np.minimum(sums(callee, score, len(names))[callee] - score, 1)
    passed_on = (1 - _SECOND_HAND) * witnessed
    as_caller = sums(caller, (1 - passed_on) * score, len(names))
    as_callee = sums(callee, (_SECOND_HAND + passed_on) * score, len(names))
    return list(zip(names, as_caller + as_callee, strict=True))


def _link_trouble(seen: Observations, endings: Endings) -> list[tuple[str, float]]:
    """What is lost between caller and callee goes to the end whose other links have lost as much."""
    requests, calls, population = seen.traffic.requests, seen.traffic.calls, seen.blame.calls
    transit_ms = np.maximum(calls.ms - np.where(calls.answer >= 0, requests.ms[calls.answer], 0), 0)
    lost = np.zeros(len(transit_ms), bool)
    lost[population.failed.row] = population.failed.inside < 0.5
    rise, score = _rises(population, _surprise(population, transit_ms, lost | endings.unanswered))
    first = first_rows(population.whole)
    busy = tally(population.whole, population.period, len(first))[:, INCIDENT] >= 3
    scores = []
    for end, weight in ((calls.callee[first], 1.0), (calls.caller[first], _CALLER_SIDE)):
        for entity in np.unique(end[score > 0]):
            links = (end == entity) & (busy | (score > 0))
            alike = np.minimum(2 * rise[links] / rise[links].max(), 1).mean()
            scores.append((seen.traffic.spans.entities[entity], weight * alike**2 * score[links].sum()))
    return scores


def _surprise(population: Population, ms: Floats, failed: Mask) -> Floats:
    norm = usual(ms, population.period, ~failed, population.operation, population.whole)
    surprise: Floats = np.log1p(np.maximum(ms - norm.p90, 0) / np.maximum(norm.p90, _NOTICEABLE_MS))
    return np.where(failed, np.maximum(surprise, FAILURE), surprise)


def _rises(population: Population, surprise: Floats) -> tuple[Floats, Floats]:
    """For each whole, the surest rise in mean surprise, over it or over one of its operations; and its score."""
    rise, score = _rise(population.whole, population.period, surprise)
    whole = population.whole[first_rows(population.operation)]
    for total, part in zip((rise, score), _rise(population.operation, population.period, surprise), strict=True):
        np.maximum.at(total, whole, part)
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
