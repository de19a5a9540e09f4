"""The audit finds what was planted in small synthetic tasks, and nothing in sound ones."""

import os
from pathlib import Path

import pytest

from faultreel.datasets.audit.audit import Audit, ScriptScore, audit_dataset
from faultreel.datasets.audit.report import describe
from faultreel.datasets.export import export_dataset
from faultreel.errors import BadInput
from support.small_task import BACKENDS, CULPRIT, at, write_small_task
from support.stored import shipped

WORKDIR = "environment/workdir"


def dataset(folder: Path, origins: tuple[str, ...] = BACKENDS * 2, origin_first: bool = False) -> Audit:
    for number, origin in enumerate(origins):
        write_small_task(folder / f"task-{number}", origin, origin_first)
    return audit_dataset(folder)


def script(audit: Audit, name: str) -> ScriptScore:
    return next(score for score in audit.scripts if score.name == name)


def edit(path: Path, old: str, new: str) -> None:
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_a_sound_dataset_passes_and_scripts_get_their_scores(tmp_path: Path) -> None:
    audit = dataset(tmp_path)
    assert audit.ok
    passes = {"loudest-service": 0, "deep-walk": 2, "request-flow-path": 0, "earliest-metric-jump": 8}
    assert {name: script(audit, name).passed for name in passes} == passes
    assert script(audit, "request-flow-path").origins == 2
    assert "At best a script passes 8 (100%)" in describe(audit)


def test_the_critical_path_leads_past_louder_trouble_in_a_real_task(tmp_path: Path) -> None:
    audit = export_dataset([shipped("pool-shrink")], tmp_path).audit
    assert script(audit, "commonest-traced-end-of-critical-paths").origins == 1


def test_an_origin_in_the_first_row_is_a_leak(tmp_path: Path) -> None:
    audit = dataset(tmp_path, origin_first=True)
    assert (audit.ok, audit.chance.best_script, audit.chance.origins_found) == (False, "first-row-of-metrics", 8)
    assert "LEAK" in describe(audit)


def test_one_origin_throughout_is_lopsided_but_no_leak(tmp_path: Path) -> None:
    chance = dataset(tmp_path, ("alpha",) * 8).chance
    assert chance.p_within_tasks < 0.05
    assert (chance.p_between_tasks, chance.leak) == (1, False)


def test_guessing_every_edge_passes_only_without_precision(tmp_path: Path) -> None:
    task = write_small_task(tmp_path, origin_first=True)
    edit(task / "tests/ground_truth.json", '{"from": "api", "to": "edge"}', '{"from": "beta", "to": "omega"}')
    score = script(audit_dataset(task), "first-row-of-metrics")
    assert (score.origins, score.passed, score.passed_without_precision) == (1, 0, 1)


def test_a_tier_rises_as_scripts_stop_solving_the_task(tmp_path: Path) -> None:
    assert audit_dataset(write_small_task(tmp_path / "walked-to", "alpha")).tasks[0].tier == "easy"
    task = write_small_task(tmp_path / "off-the-map")
    edit(task / "tests/ground_truth.json", '{"from": "api", "to": "edge"}', '{"from": "gamma", "to": "omega"}')
    assert audit_dataset(task).tasks[0].tier == "hard"


@pytest.mark.parametrize(
    ("file", "old", "new", "check", "problem"),
    [
        ("solution/solve.sh", '"to": "edge"', '"to": "moon"', "oracle", "required edges are missing"),
        ("solution/solve.sh", "origin_service", "origin", "oracle", "no literal answer"),
        ("tests/ground_truth.json", '["api", "edge"]', '["beta", "api", "edge"]', "truth", "an origin and a victim"),
        ("tests/ground_truth.json", '["api", "edge"]', '["api"]', "truth", "yet no victim: edge"),
        ("tests/ground_truth.json", '["api", "edge"]', '["api", "edge", "omega"]', "truth", "reaches: omega"),
        ("tests/ground_truth.json", '"edge"', '"moon"', "truth", "not in the service map"),
        ("tests/ground_truth.json", CULPRIT, "1234567", "truth", "culprit is not in commits.json"),
        (f"{WORKDIR}/logs.ndjson", '"t1"', '"t2"', "telemetry", "1 of 1 trace ids"),
        (f"{WORKDIR}/traces.json", '"parent_id": "edge"', '"parent_id": "gone"', "telemetry", "lack their parent"),
        (f"{WORKDIR}/patterns.json", "+9", "+10", "telemetry", "more than their count"),
        (f"{WORKDIR}/patterns.json", '"count": 9', '"count": 0', "telemetry", "fewer lines than the logs"),
        (f"{WORKDIR}/metrics.csv", at(5), at(0), "telemetry", "samples are repeated"),
        (f"{WORKDIR}/metrics.csv", at(5), at(59), "telemetry", "out of time order"),
        (f"{WORKDIR}/metrics.csv", ",900", ",10", "evidence", "trouble in beta"),
        (f"{WORKDIR}/context/commits.json", at(1), at(50), "telemetry", "precede their commit"),
    ],
)
def test_a_planted_flaw_is_found(tmp_path: Path, file: str, old: str, new: str, check: str, problem: str) -> None:
    edit(write_small_task(tmp_path) / file, old, new)
    audit = audit_dataset(tmp_path)
    assert not audit.ok
    assert problem in " ".join(audit.tasks[0].problems[check])


def test_a_deploy_of_settings_names_no_commit_and_is_sound(tmp_path: Path) -> None:
    edit(write_small_task(tmp_path) / WORKDIR / "context/deploys.json", f'"{CULPRIT}"', "null")
    assert not audit_dataset(tmp_path).tasks[0].problems["telemetry"]


def test_the_oracle_script_is_never_run_on_the_host(tmp_path: Path) -> None:
    edit(write_small_task(tmp_path) / "solution/solve.sh", "#!/bin/bash", f"touch {tmp_path}/ran")
    assert audit_dataset(tmp_path).ok
    assert not (tmp_path / "ran").exists()


def test_files_saved_with_a_bom_and_crlf_give_the_same_audit(tmp_path: Path) -> None:
    clean = audit_dataset(write_small_task(tmp_path))
    for path in [path for path in tmp_path.rglob("*") if path.is_file()]:
        path.write_text(path.read_text(), encoding="utf-8-sig", newline="\r\n")
    assert audit_dataset(tmp_path) == clean


def test_bad_input_is_named(tmp_path: Path) -> None:
    with pytest.raises(BadInput, match="holds no task"):
        audit_dataset(tmp_path)
    edit(write_small_task(tmp_path) / WORKDIR / "metrics.csv", ",value", ",amount")
    with pytest.raises(BadInput, match=r"metrics\.csv .* lacks 'value'"):
        audit_dataset(tmp_path)


@pytest.mark.skipif("BLASTRADIUSBENCH_TASKS" not in os.environ, reason="BLASTRADIUSBENCH_TASKS names no task folder")
def test_blastradiusbench_gives_its_published_baselines_and_leaks() -> None:
    audit = audit_dataset(Path(os.environ["BLASTRADIUSBENCH_TASKS"]))
    assert [score.passed for score in audit.scripts if score.family == "baseline"] == [0, 0, 1, 3, 0]
    assert (audit.chance.leak, script(audit, "first-row-of-metrics").passed) == (True, 17)


@pytest.mark.containers
def test_containers_pass_a_sound_task_and_catch_flawed_ones(tmp_path: Path) -> None:
    write_small_task(tmp_path / "a-sound")
    leaky = write_small_task(tmp_path / "b-leaky")
    (leaky / WORKDIR / "notes.txt").write_text((leaky / "tests/ground_truth.json").read_text())
    (write_small_task(tmp_path / "c-lenient") / "tests/test.sh").write_text("echo 1 > /logs/verifier/reward.txt\n")
    assert [task.problems["containers"] for task in audit_dataset(tmp_path, containers=True).tasks] == [
        [],
        ["the agent's container holds the truth: /workdir/notes.txt"],
        ["with no network, an empty answer scores 1, not 0"],
    ]
