"""A whole proof on the mini shop, from a git branch to a task."""

import json

import pytest
from typer.testing import CliRunner

from faultreel.cli.main import app
from faultreel.recording.store import Recording
from support.edits import Workbench
from support.mini_shop import write_mini_shop

pytestmark = pytest.mark.live

SCENARIO = """\
target: target.yaml
branch: {repository: work/shop, commits: main..topic}
phases: {warmup: 2s, baseline: 3s, incident: 9s, recovery: 1s}
distractors: {flags: 1}
reported_by: ticket
changes:
  - {kind: flag, service: cart, name: strict-ids, value: true, at: -2d}
  - {kind: flag, service: cart, name: short-ids, value: true, at: 0s}
  - {kind: flag, service: cart, name: plain-ids, value: true, at: 0.2s}
expect:
  causes: [check-ids, strict-ids, {any_of: [short-ids, plain-ids]}]
"""
READ = '    user_id = request.query["userId"]\n'
CHECK = """\
    narrow = await flags.value("short-ids", False) or await flags.value("plain-ids", False)
    if narrow and await flags.value("strict-ids", False) and len(user_id) > 3:
        raise RuntimeError("the id is too long")
"""


def run(*arguments):
    done = CliRunner().invoke(app, [*map(str, arguments), "--json"])
    assert done.exit_code == 0, done.output
    return json.loads(done.stdout)


def test_an_old_commit_an_old_flag_and_either_of_two_new_ones(tmp_path):
    write_mini_shop(tmp_path)
    bench = Workbench(tmp_path)
    bench.commit("Check ids", READ, READ + CHECK)
    bench.commit("Keep carts longer\n\nDeployed: -3d", "= 3600", "= 7200")
    (scenario := tmp_path / "refusals.yaml").write_text(SCENARIO)

    (result,) = run("record", scenario, "--out", tmp_path / "recorded")
    recording = Recording.open(result["recording"])
    guilty, released = recording.incident.frame("commits")["sha"]
    truth = json.loads((recording.folder / "task/tests/ground_truth.json").read_text())
    assert truth["causes"] == [guilty, "flag:strict-ids", "flag:short-ids", "flag:plain-ids"]
    assert truth["any_of"] == [["flag:short-ids", "flag:plain-ids"]]
    assert "got an error (500)" in (recording.folder / "task/environment/workdir/ticket.md").read_text()
    entities = recording.incident.frame("entities")
    assert list(entities["version"][entities["name"] == "cart"]) == [released], "it ran from the start"

    (by_hand,) = run("record", scenario, "--out", tmp_path / "recorded", "--without", "flag:Strict-Ids")
    again = Recording.open(by_hand["recording"])
    assert (by_hand["harms"], by_hand["verified"], by_hand["task"]) == ([], False, None)
    assert again.manifest.spec == recording.manifest.spec
    assert set(recording.incident.frame("changes")["key"]) - set(again.incident.frame("changes")["key"]) == {
        "strict-ids"
    }


def test_a_run_with_no_fault_makes_a_task_whose_answer_is_empty(tmp_path):
    write_mini_shop(tmp_path)
    (scenario := tmp_path / "quiet.yaml").write_text(
        "target: target.yaml\nphases: {warmup: 2, baseline: 3, incident: 4, recovery: 1}"
    )
    run("record", scenario, "--out", tmp_path / "recorded")
    (name,) = run("export", tmp_path / "recorded", "--task", "causes", "--out", tmp_path / "dataset")["tasks"]
    truth = json.loads((tmp_path / "dataset" / name / "tests/ground_truth.json").read_text())
    assert (truth["causes"], truth["reported_by"]) == ([], "nothing")
