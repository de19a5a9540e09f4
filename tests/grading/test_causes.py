"""The grader of `causes` tasks, by example and by property."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from faultreel.grading.causes import CausesTruth, grade, grade_file

A, B, C, D, INNOCENT = (letter * 40 for letter in "abcde")
CAUSES = [A, B, "flag:New-Page", "condition:traffic"]
TRUTH = CausesTruth({"causes": CAUSES, "borderline": [C]})


def result(causes, truth=TRUTH):
    metrics = grade(truth, {"causes": causes}).metrics
    return metrics["passed"], metrics["graded_reward"]


@pytest.mark.parametrize(
    ("causes", "expected"),
    [
        (CAUSES, (True, 1)),
        ([A[:7].upper(), f" commit:{B[:12]}", "Flag: new-page", "condition:traffic", A], (True, 1)),
        ([*CAUSES, C[:8]], (True, 1)),
        (CAUSES[1:], (False, 0.8571)),
        ([*CAUSES, INNOCENT], (False, 0.8889)),
        ([A[:6], *CAUSES[1:]], (False, 0.75)),
        ([f"{A} {B}", "", "flag:"], (False, 0)),
        ([], (False, 0)),
    ],
)
def test_only_the_exact_set_passes_and_a_near_one_earns_part(causes, expected):
    assert result(causes) == expected


def test_any_member_names_an_any_of_group():
    truth = CausesTruth({"causes": [A, B, D], "any_of": [[A, B]]})
    assert [result(each, truth) for each in ([A, D], [B, D], [A, B, D])] == [(True, 1)] * 3
    assert result([A, B], truth) == (False, 0.6667)


def test_where_nothing_is_wrong_only_the_empty_list_earns_anything():
    truth = CausesTruth({"causes": []})
    assert (result([], truth), result([A], truth)) == ((True, 1), (False, 0))


@pytest.mark.parametrize("text", [None, "", "[]", "{}", '{"causes": "none"}', '{"causes": [1]}', '{"causes": null}'])
def test_a_missing_or_invalid_answer_is_not_the_empty_list(tmp_path, text):
    if text is not None:
        (tmp_path / "answer.json").write_text(text)
    metrics = grade_file(CausesTruth({"causes": []}), tmp_path / "answer.json").metrics
    assert (metrics["passed"], metrics["graded_reward"]) == (False, 0) and metrics["invalid"]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.sampled_from([*CAUSES, C, D]) | st.text(max_size=12)), st.sampled_from(CAUSES))
def test_a_true_cause_never_costs_and_an_innocent_never_earns(causes, true):
    passed, reward = result(causes)
    assert 0 <= reward <= 1 and passed == (reward == 1)
    assert result(causes[::-1] + causes) == (passed, reward)
    assert result([*causes, true])[1] >= reward >= result([*causes, INNOCENT])[1]
