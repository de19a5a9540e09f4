"""Which experiments to run next, given what the earlier ones showed."""

from collections.abc import Iterator

from faultreel.analysis.proof import Proof, SuspectResult, prove
from faultreel.history.plan import History
from faultreel.recording.store import Recording
from faultreel.spec.experiments import (
    ONLY_SUSPECTS,
    SETTLE_SECONDS,
    Experiment,
    episode_branches,
    leaving_out,
    trying,
)
from faultreel.spec.scenario import Scenario
from faultreel.telemetry.thresholds import REMEDY_SECONDS

LEAST_SECONDS = 20
"""That an experiment goes on for after the last suspect is in place."""
_MOST_UNMASKINGS = 2  # for one suspect
_PROMISES_SECONDS = 5  # until the last orders can be checked


def next_experiments(scenario: Scenario, history: History, recording: Recording) -> list[Experiment]:
    proof = prove(recording) if recording.manifest.suspects else None
    planned = list(_for_the_proof(scenario, history, proof)) if proof and proof.harms else []
    fresh = {each.name: each for each in planned if each.name not in recording.runs}
    return [*fresh.values()] or [each for each in episode_branches(scenario) if each.name not in recording.runs]


def _for_the_proof(scenario: Scenario, history: History, proof: Proof) -> Iterator[Experiment]:
    suspects = [frozenset(each) for each in proof.recording.manifest.suspects]
    everyone = frozenset[str]().union(*suspects)
    seconds = _length(scenario, proof, everyone)
    # Each suspect is left out, and each member of an any-of group is left in alone.
    wanted = [*suspects, *(group - {name} for group in suspects for name in sorted(group))]
    unproven = [each for each in proof.suspects if each.verdict in ("borderline", "innocent")]
    wanted += _unmasking(scenario, proof, unproven)
    yield from (leaving_out(names, seconds) for names in wanted if names not in proof.leaving_out)

    noise = set(proof.recording.manifest.background)
    if others := history.separable(frozenset(scenario.change_names - everyone - noise)):
        yield Experiment(ONLY_SUSPECTS, others, phases={"incident": seconds, "recovery": 1})
    watching = max(SETTLE_SECONDS, REMEDY_SECONDS + proof.seconds_to_show(0) / 2 + _wait_for_promises(proof))
    for remedy in scenario.remedies:
        last = max((action.at for action in remedy.do), default=0)
        yield trying(remedy, seconds, last + watching)
    # These may prove needless, so they only fill a round that has room.
    untested = [each for each in proof.suspects if each.verdict == "untested"]
    yield from (leaving_out(names, seconds) for names in _unmasking(scenario, proof, untested))


def _unmasking(scenario: Scenario, proof: Proof, results: list[SuspectResult]) -> Iterator[frozenset[str]]:
    """Another harm may hide a suspect's own. So it is also left out of a run that lacks others, and still has harm."""
    remaining = {lacking: proof.lasting_harm(name) for lacking, name in proof.leaving_out.items() if lacking}
    groups = [set(group.all_of) for group in (scenario.expect.causes or () if scenario.expect else ())]
    expected = {name for suspect in (scenario.expect.suspects if scenario.expect else ()) for name in suspect}
    for result in (each for each in results if proof.has_several_harms or each.names[0] in expected):
        suspect = frozenset(result.names)
        allies = suspect.union(*(group for group in groups if group & suspect))
        harmed = [lacking for lacking, bad in remaining.items() if bad and lacking.isdisjoint(allies)]
        untried = [lacking for lacking in harmed if lacking | suspect not in remaining]
        if untried and len(harmed) - len(untried) < _MOST_UNMASKINGS:
            # A run that came out like the suspect's own probably lacks the same harm.
            yield suspect | max(untried, key=lambda each: (len(each), abs(remaining[each] - remaining.get(suspect, 0))))


def _length(scenario: Scenario, proof: Proof, suspects: frozenset[str]) -> float:
    last = max((action.at for _, action in scenario.timeline if suspects.intersection(action.names)), default=0)
    shown = proof.seconds_to_show(max(last, 0) + LEAST_SECONDS) + _wait_for_promises(proof)
    return min(shown, scenario.phases.over({})["incident"])


def _wait_for_promises(proof: Proof) -> float:
    return _PROMISES_SECONDS if any(harm.is_silent for harm in proof.harms) else 0
