"""A rendered task, run as Harbor would run it."""

import json
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from faultreel.analysis.chain import Chain
from faultreel.analysis.label import Label
from faultreel.errors import BadInput, Refused
from faultreel.recording.store import Recording
from faultreel.tasks.kind import TaskKind
from faultreel.tasks.output import LEDGER, write_files
from faultreel.tasks.render import render_task, write_task
from support.simulated_incident import CULPRIT, LABEL


def run_script(task: Path, script: str, root: Path) -> None:
    """With the container's absolute paths moved under `root`."""
    text = (task / script).read_text().replace("/workdir", str(root)).replace("/logs/verifier", str(root))
    grading = f"{sys.executable} {task}/tests/grader.py {root}/failure_chain.json {root}"
    subprocess.run(["bash", "-c", text.replace("python3 -I /tests/grader.py", grading)], check=True)


def test_the_oracle_passes_and_no_answer_fails(recording: Recording, tmp_path: Path) -> None:
    task = tmp_path / "task"
    write_task(recording, LABEL, task)

    run_script(task, "tests/test.sh", tmp_path)
    assert (tmp_path / "reward.txt").read_text() == "0\n"
    run_script(task, "solution/solve.sh", tmp_path)
    run_script(task, "tests/test.sh", tmp_path)
    assert (tmp_path / "reward.txt").read_text() == "1\n"
    assert json.loads((tmp_path / "metrics.json").read_text())["culprit_named"] is True
    assert tomllib.loads((task / "task.toml").read_text())["verifier"]["environment_mode"] == "separate"


def test_a_fault_with_no_commit_promises_and_grades_none(recording: Recording) -> None:
    for culprit, graded in ((CULPRIT, CULPRIT), (None, None), ("9" * 40, None)):
        files = render_task(recording, LABEL.model_copy(update={"culprit": culprit}), 20_000).files
        assert json.loads(files["tests/ground_truth.json"])["root_cause_culprit_sha"] == graded
        assert (b"culprit" in files["instruction.md"]) == bool(graded)


def test_a_small_budget_is_refused_with_a_size_that_does(recording: Recording) -> None:
    with pytest.raises(Refused, match="would do") as refusal:
        render_task(recording, LABEL, 1000)
    (kilobytes,) = map(int, re.findall(r"--budget (\d+)KB", str(refusal.value)))

    assert render_task(recording, LABEL, kilobytes * 1000).metadata["workdir_bytes"] <= kilobytes * 1000 < 24_000


def test_a_label_that_the_data_does_not_show_is_refused(recording: Recording) -> None:
    with pytest.raises(Refused, match="no causal chain"):
        render_task(recording, Label(), None)
    with pytest.raises(Refused, match="Correct the label"):
        render_task(recording, Label(chain=Chain(origin="price-list")), None)


def test_writing_again_replaces_only_our_own_files(tmp_path: Path) -> None:
    write_files(tmp_path, {"a/one": b"1", "b/two": b"2", "c/three": b"3"})
    (tmp_path / "b/notes").write_text("mine")
    write_files(tmp_path, {"a/one": b"new"})

    left = {path.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("*")}
    assert left == {LEDGER, "a", "a/one", "b", "b/notes"}
    assert (tmp_path / "a/one").read_text() == "new"


@pytest.mark.parametrize("theirs", ["a/one", "two", "z"])
def test_a_file_that_is_not_ours_stops_all_writing(tmp_path: Path, theirs: str) -> None:
    write_files(tmp_path, {"a/one": b"1", "a/other": b"1"})
    (tmp_path / theirs).write_text("mine")

    with pytest.raises(BadInput, match="Move it away"):
        write_files(tmp_path, {"a/other": b"2", "two": b"2", "z/three": b"3"})
    assert ((tmp_path / theirs).read_text(), (tmp_path / "a/other").read_text()) == ("mine", "1")


def test_nothing_is_written_through_a_link(tmp_path: Path) -> None:
    (tmp_path / "out").mkdir()
    (tmp_path / "out/a").symlink_to(tmp_path)
    with pytest.raises(BadInput, match="in the way"):
        write_files(tmp_path / "out", {"a/one": b"1"})
    assert not (tmp_path / "one").exists()


class PagerTask(TaskKind):
    """A kind of the tests' own, whose workdir is one line."""

    name = "pager"
    description, artifacts, line = "Say who was hit.", ("/workdir/answer",), b"web is slow"

    def render(self):
        return {"page.txt": self.line}

    def check(self, label, files):
        return None

    def truth(self, name, label, files):
        return {"origin": label.chain.origin}

    @staticmethod
    def grade(truth):
        return {"instruction.md": b"Who was hit?", "tests/truth": f"the culprit is {truth['origin']}".encode()}


def test_another_kind_gets_the_same_packaging_and_leak_scan(recording: Recording, monkeypatch) -> None:
    files = render_task(recording, LABEL, None, kind=PagerTask).files
    assert files["environment/workdir/page.txt"] == b"web is slow"
    assert tomllib.loads(files["task.toml"].decode())["artifacts"] == ["/workdir/answer"]
    monkeypatch.setattr(PagerTask, "line", b"pool-shrink has begun")
    with pytest.raises(Refused, match="the scenario's name"):
        render_task(recording, LABEL, None, kind=PagerTask)
