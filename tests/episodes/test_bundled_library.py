"""The recordings that ship: each is intact and vouched for, and each that has a remedy can be won."""

from statistics import mean

import pytest

from faultreel.analysis.label import current_label
from faultreel.episodes import policies
from faultreel.episodes.environment import Environment
from faultreel.episodes.incident import Incident
from faultreel.episodes.library import Library
from faultreel.paths import BUNDLED, SHIPPED_PREFIX
from faultreel.recording.store import Recording
from faultreel.spec.scenario import Scenario

RECORDINGS = [Recording.open(folder) for folder in sorted(BUNDLED.glob(f"recorded/*/{SHIPPED_PREFIX}*"))]


def has_remedy(recording):
    scenario = recording.as_model(Scenario, recording.manifest.spec)
    return bool(scenario.episode or scenario.rollback)


def name(recording):
    return recording.manifest.scenario


@pytest.mark.parametrize("recording", RECORDINGS, ids=name)
def test_it_is_intact_verified_and_accepted(recording):
    recording.check()
    assert recording.verified
    assert current_label(recording).accepted


@pytest.mark.parametrize("recording", [each for each in RECORDINGS if has_remedy(each)], ids=name)
def test_its_walkthrough_wins_and_shortcuts_do_not(recording):
    environment = Environment(Library([Incident(recording)]))

    def scores(policy):
        return [policies.run(environment, policy, seed=seed)[-1][1].score for seed in (0, 1)]

    assert min(scores(policies.walkthrough)) >= 0.8
    assert mean(score for policy in policies.SHORTCUTS for score in scores(policy)) <= 0.15
