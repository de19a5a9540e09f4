"""`faultreel grade` as a user runs it."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from support.small_task import edges, right_answer, truth_fields


def grade(folder: Path, truth: object, answer: object, *options: str) -> subprocess.CompletedProcess[str]:
    (folder / "tests").mkdir()
    (folder / "tests/ground_truth.json").write_text(json.dumps(truth))
    (folder / "answer.json").write_text(json.dumps(answer))
    command = [Path(sys.executable).with_name("faultreel"), "grade", folder, folder / "answer.json", *options]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_a_pass_exits_zero_with_the_metrics(tmp_path: Path) -> None:
    result = grade(tmp_path, truth_fields(), right_answer(), "--json")
    assert (result.returncode, json.loads(result.stdout)["graded_reward"]) == (0, 1)


def test_a_failure_is_explained_in_words(tmp_path: Path) -> None:
    result = grade(tmp_path, truth_fields(), right_answer(propagation_path=edges("beta>api")))
    assert result.returncode == 1
    assert result.stdout.startswith("FAIL, graded reward 0.75\nThese required edges are missing: 'api' -> 'edge'.")


@pytest.mark.parametrize("truth", [[], {}, truth_fields(aliases=["x"]), truth_fields(edge_overlap_threshold="all")])
def test_a_broken_truth_file_is_bad_input(tmp_path: Path, truth: object) -> None:
    result = grade(tmp_path, truth, right_answer())
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert "not a valid truth file" in result.stderr
