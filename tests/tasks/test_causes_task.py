"""The `causes` task of a real recording, as an agent and a verifier get it."""

import json
import subprocess
import sys

import pytest
from typer.testing import CliRunner

import faultreel
from faultreel.cli.main import app
from faultreel.errors import BadInput, Refused
from faultreel.paths import BUNDLED
from faultreel.tasks.causes import sql
from faultreel.tasks.causes.evidence import count_rows
from faultreel.tasks.causes.signs import count_signs
from support.stored import EXPERIMENTS, shipped, stored

SLOW_CARDS = EXPERIMENTS / "slow-cards"


@pytest.fixture(scope="module")
def task(tmp_path_factory):
    dataset = faultreel.export(SLOW_CARDS, tmp_path_factory.mktemp("causes"), task="causes")
    assert dataset.audit.ok
    return dataset.folder / min(dataset.tasks)


@pytest.fixture(scope="module")
def truth(task):
    return json.loads((task / "tests/ground_truth.json").read_text())


def lines_in(task):
    return lambda table: (task / f"environment/workdir/telemetry/{table}.ndjson").read_bytes().splitlines()


def query(task, text):
    done = subprocess.run([sys.executable, "-I", task / "environment/workdir/sql.py", text], capture_output=True)
    assert done.returncode == 0, done.stderr
    return list(map(json.loads, done.stdout.splitlines()))


def verified(task, causes, folder):
    (folder / "answer.json").write_text(json.dumps({"causes": causes}))
    command = [sys.executable, "-B", "-E", "-s", "-m", "grading.causes", folder / "answer.json", folder]
    subprocess.run(command, cwd=task / "tests", check=True, capture_output=True)
    return (folder / "reward.txt").read_text(), json.loads((folder / "metrics.json").read_text())["graded_reward"]


def test_the_tasks_own_verifier_wants_exactly_the_causes(task, truth, tmp_path):
    causes = truth["causes"]
    innocent = next(row["sha"] for row in query(task, "SELECT sha FROM commits") if row["sha"] not in causes)
    assert verified(task, causes, tmp_path) == ("1\n", 1)
    assert verified(task, causes[1:], tmp_path) == ("0\n", 0.8571)
    assert verified(task, [*causes, innocent], tmp_path) == ("0\n", 0.8889)
    graded = CliRunner().invoke(app, ["grade", str(task), str(tmp_path / "answer.json")])
    assert graded.exit_code == 1 and innocent[:7] in graded.output


def test_the_label_and_the_task_name_the_same_commits(truth, task, tmp_path):
    label = json.loads(CliRunner().invoke(app, ["label", str(stored("slow-cards", tmp_path).folder), "--json"]).stdout)
    assert label["causes"] == truth["causes"] and len(truth["causes"]) == 4
    assert all(any(task.glob(f"environment/workdir/history/*-{sha[:12]}.patch")) for sha in truth["causes"])


def test_the_agent_has_whole_tables_that_end_before_the_remedy(task):
    incident = faultreel.open_recording(SLOW_CARDS).incident
    (row,) = query(
        task, "SELECT count(*) AS spans, min(time) AS first, max(time + duration_ms / 1000) AS last FROM spans"
    )
    recorded = incident.frame("spans", ["start_ns", "end_ns"]) / 1e9
    within = (recorded["start_ns"] >= row["first"] - 1e-5) & (recorded["end_ns"] <= row["last"] + 1e-5)
    assert row["spans"] == within.sum() and row["last"] < incident.info.phases["incident"].end_ns / 1e9
    assert query(task, "SELECT * FROM changes WHERE kind = 'rollback'") == []


def test_the_partners_and_the_load_are_out_of_sight(task):
    files = {
        path.relative_to(task).as_posix(): path.read_bytes() for path in task.glob("environment/**/*") if path.is_file()
    }
    assert "environment/workdir/repo/shoplib/audit.py" in files
    assert [path for path in files if any(word in path for word in ("partner", "locust", "outside", "auditor"))] == []
    assert [path for path, data in files.items() if b"MEDIAN_SECONDS" in data or b"line-items" in data] == []
    assert query(task, "SELECT * FROM metrics WHERE entity IN ('partner-apis', 'auditor')") == []


def test_each_stored_query_finds_rows_with_the_agents_own_program(task, truth):
    assert truth["evidence"].keys() == set(truth["causes"])
    assert all(len(query(task, text)) >= 6 for text in set(truth["evidence"].values()))


def test_a_signs_query_gives_the_rows_that_were_counted(task):
    database = sql.connect("spans logs", lines_in(task))
    commonest = {
        (sign.kind, bool(sign.attribute)): (sign, rows) for sign, rows in count_signs(database).most_common()[::-1]
    }
    assert len(commonest) >= 5
    for sign, rows in commonest.values():
        assert len(database.execute(sign.query).fetchall()) == rows, sign


@pytest.mark.parametrize("text", ["ATTACH 'stolen.db' AS spans", "DELETE FROM commits", "SELECT 1; SELECT 2", "SELEC"])
def test_a_query_can_only_read(task, text, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(Refused, match="one SELECT"):
        count_rows(text, lines_in(task))
    assert list(tmp_path.iterdir()) == []


def test_renaming_reaches_the_source_and_the_queries(tmp_path):
    done = CliRunner().invoke(app, ["export", str(SLOW_CARDS), "--task", "Causes", "--rename", "--out", str(tmp_path)])
    assert done.exit_code == 0 and "The audit passes" in done.output, done.output
    assert [path for path in tmp_path.glob("*/**/*") if path.is_file() and b"egress-gateway" in path.read_bytes()] == []


def test_a_recording_makes_only_the_kinds_that_it_proves(tmp_path):
    with pytest.raises(Refused, match=r"its causes were not tested\. List them under expect\.causes"):
        faultreel.export(shipped("pool-shrink"), tmp_path, task="causes")
    with pytest.raises(Refused, match="--task causes"):
        faultreel.export(SLOW_CARDS, tmp_path)
    with pytest.raises(BadInput, match="did you mean 'causes'"):
        faultreel.export(SLOW_CARDS, tmp_path, task="cause")


def test_a_kind_of_ones_own_is_scrubbed_and_packaged(tmp_path):
    own = f"{BUNDLED}/examples/own_task.py:LogsTask"
    done = CliRunner().invoke(
        app, ["export", str(shipped("pool-shrink").folder), "--task", own, "--rename", "--out", str(tmp_path)]
    )
    assert done.exit_code == 0, done.output
    (task,) = tmp_path.glob("incident-*-logs")
    assert all((task / path).is_file() for path in ("task.toml", "environment/Dockerfile", "tests/Dockerfile"))
    errors = (task / "environment/workdir/errors.log").read_text()
    assert (task / "tests/origin.txt").read_text() in errors and "payment" not in errors
