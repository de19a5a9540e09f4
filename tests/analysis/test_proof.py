"""Harms, causes and remedies, from the experiments of real recordings."""

import pytest

from faultreel.analysis.measurement import measure, measure_runs
from faultreel.analysis.observations import Observations
from faultreel.analysis.proof import Proof
from faultreel.analysis.splits import find_splits
from faultreel.recording.store import Recording
from faultreel.telemetry.outcomes import outcomes_of
from support.stored import EXPERIMENTS, shipped


@pytest.fixture(scope="module")
def slow_cards():
    return Recording.open(EXPERIMENTS / "slow-cards")


def proof_of(name):
    return Proof(Recording.open(EXPERIMENTS / name))


def verdicts(proof):
    return {each.names[0]: each.verdict for each in proof.suspects}


def test_a_cause_that_another_harm_hides_is_found_beside_the_three_that_hide_it(slow_cards):
    proof = Proof(slow_cards)
    causes = ["audit-handler", "audit-threshold", "canadian-template", "line-items"]
    assert verdicts(proof) == dict.fromkeys(causes, "cause")
    assert proof.causes[-1].contrast.harm.cohort == {"lines": "3"}
    assert (proof.harms_left, proof.unexplained) == ([], [])
    assert [(each.name, each.outcome) for each in proof.remedies] == [("reverting the faults", "healed")]


def test_a_trigger_that_was_rolled_back_is_a_cause_and_the_retries_are_not():
    proof = proof_of("price-loop-blaming-retries")
    causes = dict.fromkeys(["drop-buckets", "count-callers", "page-budget"], "cause")
    assert verdicts(proof) == causes | {"retry-lookups": "innocent"}
    outcomes = {each.name: each.outcome for each in proof.remedies}
    assert (outcomes["longer-timeout"], outcomes["no-retries"]) == ("healed", "no help")


def test_a_wrong_price_is_harm_though_no_request_fails_and_outlasts_the_flag():
    proof = proof_of("drifting-totals")
    assert {(harm.operation, harm.kind) for harm in proof.harms} == {("priced", "wrong")}
    assert proof.recording.incident.frame("requests")["ok"].all()
    assert [each.outcome for each in proof.remedies] == ["no help", "healed"]
    assert verdicts(proof)["line-pictures"] == "innocent"


def test_harm_to_a_small_cohort_is_placed_in_it():
    proof = proof_of("refused-postcodes")
    (harm,) = proof.harms
    assert (harm.kind, harm.cohort) == ("failed", {"country": "Canada"})
    requests = outcomes_of(proof.recording.incident).rows.query("at >= 0 and ms >= 0")
    assert proof.count(harm, "incident").total < 0.05 * len(requests)


@pytest.mark.parametrize(
    ("name", "runs"),
    [
        ("price-loop-blaming-retries", ["without-drop-buckets", "without-count-callers"]),
        ("drifting-totals", ["without-recent-answers", "without-describe-lines", "without-detailed-confirmation"]),
        ("refused-postcodes", ["without-tidy-forms", "without-sorting-zones"]),
    ],
)
def test_no_harm_lasts_in_a_run_without_a_cause_though_more_runs_shared_its_machine(name, runs):
    proof = proof_of(name)
    assert [proof.lasting_harm(run) for run in runs] == [0] * len(runs)


def test_a_stalled_gateway_is_not_taken_for_a_slow_partner(slow_cards):
    assert list(measure(slow_cards).stalls) == ["egress-gateway"]
    assert measure_runs(slow_cards.incident, None, []).candidates[0].entity == "egress-gateway"
    blamed = {
        each.source: each.added
        for each in Observations(slow_cards.incident, slow_cards.control).select("request", "egress-gateway")
    }
    assert blamed["egress-gateway"] > blamed.get("partner-apis", 0)


@pytest.mark.parametrize("name", ["astronomy-declined-charges", "astronomy-missing-product"])
def test_failing_services_and_slow_rollouts_are_no_stalls(name):
    assert measure(shipped(name)).stalls == {}


def test_trouble_is_split_by_what_the_request_is_about(slow_cards):
    found = {(split.entity, split.by, split.value) for split in find_splits(slow_cards.incident)}
    assert ("email", "app.currency", "CAD") in found
