import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

import faultreel
from faultreel.capture.tables import build_run
from faultreel.errors import BadInput
from faultreel.recording.manifest import RunInfo
from faultreel.recording.store import Run
from support.otlp import json_lines, receiver, span, traces
from support.stored import stored


def command(folder, *arguments):
    program = Path(sys.executable).with_name("faultreel")
    return subprocess.run([program, *arguments], cwd=folder, capture_output=True, text=True, check=False)


def test_import_into_an_empty_folder_and_inspect(tmp_path):
    (tmp_path / "in.jsonl").write_bytes(json_lines(traces(span(1)), traces(span(2)))[:-9])
    (tmp_path / "out").mkdir()
    done = command(tmp_path / "out", "import", "../in.jsonl", "--out", ".")
    assert "line 2: the last record is cut off" in done.stdout
    assert "is a proposal" in done.stdout
    summary = json.loads(command(tmp_path, "inspect", "out", "--json").stdout)
    assert [summary[key] for key in ("spans", "logs", "metric_points", "events")] == [1, 0, 0, 0]

    failed = command(tmp_path, "import", "missing.json", "--out", "other")
    assert (failed.returncode, failed.stderr) == (2, "error: missing.json does not exist. Check the name.\n")


def test_the_documented_example_runs(tmp_path, monkeypatch, capsys):
    page = (Path(__file__).parents[2] / "docs/python-api.md").read_text()
    folder = stored("pool-shrink", tmp_path).folder
    monkeypatch.chdir(tmp_path)
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1].replace('"pool-shrink"', repr(str(folder))), {})
    assert faultreel.analyse(folder).chain.origin in capsys.readouterr().out
    assert len(list(tmp_path.glob("tasks/*/task.toml"))) == 1


def test_a_recorded_run_comes_back_with_its_runtime_metrics(tmp_path):
    recording = stored("pool-shrink", tmp_path)
    with receiver(tmp_path / "spool") as ports:
        faultreel.emit(recording, f"http://127.0.0.1:{ports['http']}")
    build_run(tmp_path / "spool", tmp_path / "again")
    for table, columns in (
        ("spans", ["trace_id", "span_id", "parent_id", "start_ns", "service", "version", "error", "attributes"]),
        ("logs", ["time_ns", "service", "severity", "body", "trace_id", "attributes"]),
        ("metrics", ["time_ns", "entity", "instance", "name", "unit", "kind", "value", "attributes"]),
    ):
        runs = (recording.incident, Run(tmp_path / "again", RunInfo()))
        before, after = (sorted(map(repr, run.arrow(table, columns).to_pylist())) for run in runs)
        assert before == after


def test_the_api_takes_what_people_pass(tmp_path):
    recording = stored("pool-shrink", tmp_path)
    assert set(faultreel.levels(recording, "cpu.usage")["name"]) == {"cpu.usage"}
    (task,) = faultreel.export(recording, tmp_path / "tasks", budget=64_000).tasks.values()
    assert task["workdir_bytes"] <= 64_000
    with pytest.raises(BadInput, match="at least one"):
        faultreel.export(tmp_path.glob("nothing*"), tmp_path / "tasks")
    with pytest.raises(BadInput, match="as a list"):
        recording.incident.frame("spans", "service")
