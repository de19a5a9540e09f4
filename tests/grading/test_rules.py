"""The rules that Faultreel's truth files add, by example and by property."""

from typing import Any

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from faultreel.grading.grader import OUR_FIELDS, Truth, grade
from support.small_task import CULPRIT, edges, right_answer, truth_fields

TRUTH = Truth(
    truth_fields(
        aliases={"beta": ["db:beta"]}, trigger="gamma", optional_edges=edges("beta>omega"), optional_victims=["omega"]
    )
)
PATH = ("beta>api", "api>edge")


def metrics(**changes: Any) -> dict[str, Any]:
    return grade(TRUTH, right_answer(**changes)).metrics


def test_a_thousand_invented_edges_pass_there_and_fail_here() -> None:
    answer = right_answer(propagation_path=edges(*PATH, *(f"x{n}>y" for n in range(1000))))
    theirs = Truth({key: value for key, value in TRUTH.fields.items() if key not in OUR_FIELDS})
    assert grade(theirs, answer).metrics["passed"]
    score = grade(TRUTH, answer)
    assert not score.metrics["passed"]
    assert score.metrics["graded_reward"] < 0.51
    assert "992 more" in score.faults["path"]


def test_precision_of_exactly_three_quarters_passes() -> None:
    chain = edges(*PATH, "edge>user")
    truth = Truth(truth_fields(propagation_path=chain))
    assert grade(truth, right_answer(propagation_path=chain + edges("a>b"))).metrics["graded_reward"] == 1
    assert not grade(truth, right_answer(propagation_path=chain + edges("a>b", "b>c"))).metrics["passed"]


def test_aliases_apply_to_edges_and_hide_no_reversal() -> None:
    assert metrics(origin_service="DB:beta", propagation_path=edges("db:beta>api", "api>edge"))["passed"]
    assert metrics(propagation_path=edges(*PATH, "api>db:beta"))["reversed_edges"] == 1


def test_optional_edges_and_victims_neither_help_nor_harm() -> None:
    assert metrics(propagation_path=edges(*PATH, "beta>omega"), blast_radius=["api", "edge", "omega"]) == metrics()
    assert metrics(propagation_path=edges("beta>omega"))["edge_recall"] == 0


def test_an_optional_edge_backwards_is_wrong_but_no_reversal() -> None:
    result = metrics(propagation_path=edges(*PATH, "omega>beta"))
    assert (result["reversed_edges"], result["edge_precision"]) == (0, 0.6667)


@pytest.mark.parametrize("path", [PATH, ("gamma>beta", *PATH)])
def test_the_trigger_is_a_right_origin_through_the_resource(path: tuple[str, ...]) -> None:
    answer = {"origin_service": "gamma", "propagation_path": edges(*path), "blast_radius": ["beta", "api", "edge"]}
    assert metrics(**answer) == metrics()


def test_the_trigger_is_wrong_without_the_resource() -> None:
    score = grade(TRUTH, right_answer(origin_service="gamma", propagation_path=edges("gamma>api", "api>edge")))
    assert "never passes through 'beta'" in score.faults["origin"]


@pytest.mark.parametrize(
    ("changes", "named"),
    [
        ({"culprit_commit": CULPRIT.upper()}, True),
        ({"root_cause": f"Since {CULPRIT[:7]}."}, True),
        ({"root_cause": f"Since {CULPRIT[:6]}."}, False),
        ({"root_cause": f"Not {CULPRIT}", "culprit_commit": "1234567"}, False),
    ],
)
def test_the_culprit_is_reported_and_never_scored(changes: dict[str, str], named: bool) -> None:
    assert (metrics(**changes)["culprit_named"], metrics(**changes)["passed"]) == (named, True)


quick = settings(derandomize=True, max_examples=150, deadline=None, database=None)
names = st.sampled_from(["alpha", "beta", "db:beta", "gamma", "omega", "api", "edge"])
fields = {
    "origin_service": names,
    "propagation_path": st.lists(
        st.sampled_from(edges(*PATH)) | st.fixed_dictionaries({"from": names, "to": names}), max_size=6
    ),
    "blast_radius": st.lists(names, max_size=4),
    "root_cause": st.text(max_size=8),
}
answers = st.fixed_dictionaries(fields)
any_json = st.recursive(
    st.none() | st.booleans() | st.floats() | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["from", "to"]), inner),
    max_leaves=6,
)


@quick
@given(any_json | st.fixed_dictionaries({key: values | any_json for key, values in fields.items()}))
def test_any_json_gets_a_bounded_score_and_only_a_pass_gets_one(answer: Any) -> None:
    score = grade(TRUTH, answer)
    assert score.metrics.keys() == metrics().keys()
    assert 0 <= score.metrics["graded_reward"] <= 1
    assert score.metrics["passed"] == (not score.faults) == (score.metrics["graded_reward"] == 1)


@quick
@given(answers)
def test_order_repeats_and_letter_case_change_nothing(answer: dict[str, Any]) -> None:
    path = [{end: f" {name.upper()}" for end, name in edge.items()} for edge in reversed(answer["propagation_path"])]
    assert grade(TRUTH, answer | {"propagation_path": path * 2}) == grade(TRUTH, answer)


@quick
@given(answers)
def test_an_invented_edge_never_helps_and_a_required_one_never_harms(answer: dict[str, Any]) -> None:
    def reward(*more: str) -> float:
        longer = answer | {"propagation_path": answer["propagation_path"] + edges(*more)}
        return grade(TRUTH, longer).metrics["graded_reward"]

    assert reward("moon>sun") <= reward() <= reward("api>edge")


@pytest.mark.parametrize(
    ("culprit", "reward"),
    [(CULPRIT, 1), (CULPRIT[:7].upper(), 1), ("0000000", 0.5), (f"{CULPRIT} or 0000000", 0.5), ("", 0.5), (None, 0.5)],
)
def test_a_wrong_culprit_fails_only_where_the_truth_lists_culprits(culprit: str | None, reward: float) -> None:
    answer = right_answer(culprit_commit=culprit, root_cause="None of our changes is involved.")
    score = grade(Truth(truth_fields(culprits=[CULPRIT])), answer)
    assert (score.metrics["passed"], score.metrics["graded_reward"]) == (reward == 1, reward)
    assert grade(Truth(truth_fields()), answer).metrics["passed"]
