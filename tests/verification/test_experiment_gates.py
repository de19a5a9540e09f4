"""Wrong hypotheses about the causes, held against real experiments."""

from dataclasses import replace

from faultreel.analysis.proof import Proof
from faultreel.recording.store import Recording
from faultreel.spec.expect import Expect
from faultreel.spec.remedies import Remedy
from faultreel.verification import experiment_gates as gates
from faultreel.verification.agreement import expectation
from support.stored import EXPERIMENTS

LOOP = Recording.open(EXPERIMENTS / "price-loop-blaming-retries")
CARDS = Recording.open(EXPERIMENTS / "slow-cards")


def needed(recording, *causes):
    return gates.causes_needed(Proof(recording), Expect(causes=list(causes)))


def with_runs(recording, **runs):
    """Real runs in other roles, as an author with a shorter list of causes would have got them."""
    return Recording(
        recording.folder,
        recording.manifest,
        recording.incident,
        runs.pop("control", recording.control),
        recording.branches | runs,
    )


def test_naming_the_retries_fails():
    result = gates.causes_needed(Proof(LOOP), expectation(LOOP))
    assert result.status == "failed" and result.detail.startswith("retry-lookups is not needed")
    assert needed(LOOP, "drop-buckets", "count-callers", "page-budget").status == "passed"


def test_a_fault_that_is_needed_and_not_listed_fails():
    result = needed(CARDS, "audit-handler", "audit-threshold", "canadian-template")
    assert result.status == "failed" and "line-items is a cause too" in result.detail


def test_a_flat_list_needs_no_groups():
    assert needed(CARDS, "line-items", "audit-handler", "audit-threshold", "canadian-template").status == "passed"


def test_harm_that_is_left_with_all_causes_out_fails():
    assert gates.no_harm_left(Proof(CARDS)).status == "passed"
    result = gates.no_harm_left(Proof(with_runs(CARDS, control=CARDS.branches["without-audit-handler"])))
    assert result.status == "failed" and "/api/checkout for lines 3" in result.detail


def test_suspects_that_do_no_harm_by_themselves_are_not_the_whole_list():
    assert gates.causes_complete(Proof(LOOP)).status == "passed"
    without_one = with_runs(LOOP, **{"only-suspects": LOOP.branches["without-count-callers"]})
    assert gates.causes_complete(Proof(without_one)).status == "failed"


def test_an_experiment_on_a_saturated_machine_proves_nothing():
    assert gates.experiments_ran(CARDS).status == "passed"
    run = CARDS.branches["only-suspects"]
    crowded = replace(run, info=run.info.model_copy(update={"machine_busy": 0.99}))
    assert "99% busy" in gates.experiments_ran(with_runs(CARDS, **{"only-suspects": crowded})).detail


def test_a_remedy_is_held_to_its_hypothesis():
    hopeful = Remedy(name="no-retries", undo=["retry-lookups"], heals=True)
    result = gates.remedies_measured(Proof(LOOP), [hopeful])
    assert result.status == "failed" and "no-retries was expected to heal" in result.detail


def test_changes_that_are_needed_together_are_no_any_of_group():
    pair = ["count-callers", "page-budget"]
    both_out = replace(LOOP.control, info=LOOP.control.info.model_copy(update={"without": pair}))
    grouped = with_runs(replace(LOOP, manifest=LOOP.manifest.model_copy(update={"suspects": [pair]})), both=both_out)
    result = needed(grouped, {"any_of": pair})
    assert result.status == "failed" and "its group is all_of" in result.detail


def test_a_commit_that_cannot_be_left_out_apart_from_a_cause_counts_neither_way():
    run = LOOP.branches["without-count-callers"]
    run = replace(run, info=run.info.model_copy(update={"dependents": ["page-budget"]}))
    entangled = with_runs(LOOP, **{"without-count-callers": run})
    assert [each.names for each in Proof(entangled).causes] == [["drop-buckets"], ["page-budget"]]
    assert needed(entangled, "drop-buckets", "page-budget").status == "passed"
