"""Agreement with BlastRadiusBench's grader, whose results on these inputs are in grader-vectors.json."""

import json
from pathlib import Path
from typing import Any

import pytest

from faultreel.grading.grader import Truth, grade_file

VECTORS = json.loads(Path(__file__).with_name("grader-vectors.json").read_text())["vectors"]
CHECKS = {
    "origin": "test_origin_service",
    "victim": "test_origin_not_a_victim",
    "path": "test_propagation_path_full_chain",
}


def test_all_vectors_are_present() -> None:
    assert len(VECTORS) == 39


@pytest.mark.parametrize("vector", VECTORS, ids=lambda vector: vector["name"])
def test_agrees_except_that_an_invalid_answer_scores_zero(vector: dict[str, Any], tmp_path: Path) -> None:
    path, expected = tmp_path / "answer.json", vector["expected"]
    if not vector.get("answer_missing"):
        path.write_text(vector.get("answer_raw") or json.dumps(vector["answer"]), encoding="utf-8")
    score = grade_file(Truth(vector["ground_truth"]), path)

    if vector["name"] == "utf8-bom":  # invalid there; here it is graded as a clean file
        assert (score.faults, score.metrics["graded_reward"]) == ({}, 1.0)
    elif "test_schema" in expected["failed_tests"]:
        assert list(score.faults) == ["answer"]
        assert not any(value for key, value in score.metrics.items() if key != "scenario")
    else:
        assert score.metrics == expected["metrics"]
        assert [CHECKS[check] for check in score.faults] == expected["failed_tests"]
