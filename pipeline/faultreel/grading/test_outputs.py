"""The grader's verdict under BlastRadiusBench's six test names, for tools that import or run that benchmark's tests.

This file is copied into each task beside grader.py. The task's own verifier runs grader.py directly, without pytest.
"""

import importlib.util
from pathlib import Path
from typing import Any

# Those tools load this file by its path, so its folder need not be on sys.path.
_spec = importlib.util.spec_from_file_location("grader", Path(__file__).with_name("grader.py"))
assert _spec and _spec.loader
grader = importlib.util.module_from_spec(_spec)
_spec.loader.exec_module(grader)

ANSWER_PATH = grader.ANSWER_PATH


def _score() -> Any:
    return grader.grade_file(grader.own_truth(), Path(ANSWER_PATH))


def _require(check: str) -> None:
    faults = _score().faults
    reason = faults.get("answer") or faults.get(check)
    assert not reason, reason


def test_file_exists() -> None:
    assert Path(ANSWER_PATH).exists(), f"There is no answer at {ANSWER_PATH}."


def test_schema() -> None:
    _require("answer")


def test_origin_service() -> None:
    _require("origin")
    _require("culprit")


def test_origin_not_a_victim() -> None:
    _require("victim")


def test_propagation_path_full_chain() -> None:
    _require("path")


def test_secondary_metrics_report() -> None:
    grader.report(_score())
    _require("answer")
