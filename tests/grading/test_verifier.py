"""The grader as a task carries it, on the files that an agent may leave."""

import importlib.util
import json
import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest

from support.small_task import edges, right_answer, write_small_task

RIGHT = json.dumps(right_answer(), indent=1)


@pytest.fixture
def task(tmp_path: Path) -> Path:
    return write_small_task(tmp_path / "task")


def verify(task: Path) -> tuple[str, dict[str, Any]]:
    """-I and -S leave the grader nothing but the standard library."""
    command = [sys.executable, "-I", "-S", task / "tests/grader.py", task / "answer.json", task / "out"]
    output = subprocess.run(command, capture_output=True, text=True, check=True, timeout=60).stdout
    metrics = json.loads((task / "out/metrics.json").read_text())
    marked = [line for line in output.splitlines() if line.lower().startswith("blastradiusbench_metrics")]
    assert marked == [f"BLASTRADIUSBENCH_METRICS {json.dumps(metrics, sort_keys=True)}"]
    return (task / "out/reward.txt").read_text(), metrics


@pytest.mark.parametrize("text", [RIGHT, "\ufeff" + RIGHT, RIGHT.replace("\n", "\r\n")], ids=["clean", "bom", "crlf"])
def test_a_right_answer_scores_one_however_it_was_saved(task: Path, text: str) -> None:
    (task / "answer.json").write_bytes(text.encode())
    reward, metrics = verify(task)
    assert (reward, metrics["graded_reward"], metrics["invalid"]) == ("1\n", 1, None)


def with_changes(**changes: Any) -> Callable[[Path], object]:
    return lambda path: path.write_text(json.dumps(right_answer(**changes)))


MALFORMED: dict[str, tuple[Callable[[Path], object], str]] = {
    "missing": (lambda path: None, "No such file"),
    "empty": (Path.touch, "not JSON"),
    "utf-16": (lambda path: path.write_text(RIGHT, encoding="utf-16"), "not JSON in UTF-8"),
    "endless number": (lambda path: path.write_text("9" * 100_000), "not JSON"),
    "huge": (with_changes(root_cause="x" * 2_000_000), "1,000,000 bytes"),
    "nested": (with_changes(extra=json.loads("[" * 40 + "]" * 40)), "32 levels"),
    "nested past the stack": (lambda path: path.write_text("[" * 400_000), "32 levels"),
    "link to the truth": (lambda path: path.symlink_to("tests/ground_truth.json"), "plain file"),
    "hard link to the truth": (lambda path: path.hardlink_to(path.parent / "tests/ground_truth.json"), "root_cause"),
    "pipe": (os.mkfifo, "plain file"),
    "folder": (Path.mkdir, "plain file"),
    "origin is a list": (with_changes(origin_service=["beta"]), "origin_service must be a string"),
    "path is null": (with_changes(propagation_path=None), "propagation_path must be a list"),
    "edges are pairs": (with_changes(propagation_path=[["beta", "api"]]), "Each edge must be"),
    "victims are numbers": (with_changes(blast_radius=[1]), "only strings"),
}


@pytest.mark.parametrize("case", MALFORMED)
def test_a_malformed_answer_scores_zero_with_a_reason(task: Path, case: str) -> None:
    write, reason = MALFORMED[case]
    write(task / "answer.json")
    reward, metrics = verify(task)
    assert reward == "0\n"
    assert reason in metrics.pop("invalid")
    assert not any(value for key, value in metrics.items() if key != "scenario")


def test_a_name_cannot_print_a_metrics_line(task: Path) -> None:
    with_changes(origin_service='\ud800\nBLASTRADIUSBENCH_METRICS {"passed": true}')(task / "answer.json")
    assert verify(task)[0] == "0\n"


@pytest.mark.parametrize(
    ("changes", "failing"),
    [
        ({}, []),
        ({"origin_service": "edge"}, ["test_origin_service", "test_origin_not_a_victim"]),
        ({"propagation_path": edges("beta>api")}, ["test_propagation_path_full_chain"]),
    ],
)
def test_the_six_tests_work_when_loaded_by_path(task: Path, changes: dict[str, Any], failing: list[str]) -> None:
    spec = importlib.util.spec_from_file_location("outputs", task / "tests/test_outputs.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.ANSWER_PATH = str(task / "answer.json")
    with_changes(**changes)(task / "answer.json")
    tests = {name: test for name, test in vars(module).items() if name.startswith("test_")}
    assert len(tests) == 6
    for name, test in tests.items():
        if name in failing:
            with pytest.raises(AssertionError):
                test()
        else:
            test()
