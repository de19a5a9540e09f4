"""Ranking from job folders in Harbor's layout. .ci/harbor-trial does the same on a job that Harbor wrote."""

import json
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import pytest

from faultreel.datasets.export import export_dataset
from faultreel.datasets.leaderboard.outputs import as_markdown, write_outputs
from faultreel.datasets.leaderboard.ranking import Leaderboard, rank
from faultreel.datasets.leaderboard.tiers import read_tiers
from faultreel.datasets.leaderboard.trials import read_trials
from faultreel.errors import BadInput
from support.stored import shipped


def write(path: Path, content: object) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content))


def add_trial(job: Path, task: str, graded: float, model: str = "lab/small", **changes: Any) -> Path:
    folder = job / f"{task}__{len(list(job.glob('*')))}"
    config = {
        "trial_name": folder.name,
        "task": {"path": f"tasks/{task}"},
        "agent": {"name": "t2", "model_name": model},
    }
    result = {
        "config": config,
        "verifier_result": {"rewards": {"reward": int(graded)}},
        "agent_result": {"cost_usd": 0.25, "n_input_tokens": 1000, "n_output_tokens": 10},
        "started_at": "2026-01-01T00:00:00Z",
        "finished_at": "2026-01-01T00:00:30Z",
    }
    write(folder / "config.json", config)
    write(folder / "result.json", result | changes)
    write(folder / "verifier/metrics.json", {"graded_reward": graded, "reversed_edges": int(graded == 0)})
    return folder


def board(*jobs: Path) -> Leaderboard:
    return rank(*read_trials(list(jobs)))


def test_repeats_of_a_task_do_not_narrow_the_interval(tmp_path: Path) -> None:
    for model, attempts in (("once", 1), ("thrice", 3)):
        for task, graded in [("a", 0.5), ("b", 0.6), ("c", 0.7)] * attempts:
            add_trial(tmp_path, task, graded, model)
    margin = 4.3027 * 0.1 / 3**0.5  # Student's t at two degrees of freedom
    for standing in board(tmp_path).standings:
        assert standing.interval == pytest.approx((0.6 - margin, 0.6 + margin), abs=1e-4)


@pytest.mark.parametrize(("tasks", "critical_t"), [(2, 12.7062), (10, 2.2622), (30, 2.0452)])
def test_the_interval_agrees_with_the_tables_of_t(tmp_path: Path, tasks: int, critical_t: float) -> None:
    for task in range(tasks):
        add_trial(tmp_path, f"t{task}", 0.49 if task % 2 else 0.51, "model")
    margin = critical_t * 0.01 / (tasks - 1) ** 0.5
    assert board(tmp_path).standings[0].interval == pytest.approx((0.5 - margin, 0.5 + margin), abs=1e-5)


def test_models_are_ranked_with_tiers_scenarios_and_usage(tmp_path: Path) -> None:
    write(tmp_path / "tasks/a/task.toml", '[metadata]\ndifficulty = "hard"')
    write(tmp_path / "tasks/key.json", {"a": {"scenario": "slow-query"}})
    job = tmp_path / "jobs/2026-01-01__00-00-00"
    for task, graded, model in (("a", 0, "weak"), ("a", 1, "strong"), ("a", 1, "strong"), ("b", 0.5, "strong")):
        add_trial(job, task, graded, model)
    result = board(tmp_path / "jobs", job)  # the same job twice
    strong, weak = result.standings
    assert (strong.model, strong.graded_reward, strong.pass_rate) == ("strong (t2)", 0.75, 0.5)
    assert (strong.cost_usd, strong.input_tokens, strong.mean_seconds, weak.reversed_edges) == (0.75, 3000, 30, 1)
    assert strong.by_tier["hard"].passed == 2
    assert "| slow-query | 2/2 | 0/1 |" in as_markdown(result)
    assert "Not comparable" in as_markdown(result)


def test_crashed_and_unstarted_trials_are_counted_and_shown(tmp_path: Path) -> None:
    add_trial(tmp_path, "a", 1, exception_info={"exception_type": "AgentTimeoutError"})  # still graded
    add_trial(tmp_path, "b", 1, reward_valid=False, exception_info={"exception_type": "ApiError"})
    add_trial(tmp_path, "c", 1, verifier_result=None)
    write(add_trial(tmp_path, "d", 1) / "result.json", '{"config": {')
    write(tmp_path / "result.json", {"n_total_trials": 6})
    (standing,) = board(tmp_path).standings
    assert (standing.crashed, standing.graded_reward, standing.graded_reward_without_crashes) == (3, 0.25, 1)
    for shown in ("ApiError", "no reward", "no readable result.json", "2 planned trial(s) never started"):
        assert shown in as_markdown(board(tmp_path))


def test_a_model_name_stays_text_in_every_output(tmp_path: Path) -> None:
    add_trial(tmp_path / "job", "a", 1, "<b>|x")
    write_outputs(board(tmp_path / "job"), tmp_path / "out")
    assert r"| \<b\>\|x (t2) | 1.000 |" in (tmp_path / "out/leaderboard.md").read_text()
    assert "<b>|x (t2)" in ElementTree.parse(tmp_path / "out/leaderboard.svg").getroot().itertext()
    assert json.loads((tmp_path / "out/leaderboard.json").read_text())["standings"][0]["model"] == "<b>|x (t2)"


def test_a_folder_without_trials_is_refused(tmp_path: Path) -> None:
    with pytest.raises(BadInput, match="holds no Harbor trial"):
        board(tmp_path / "absent")


def test_edited_task_files_leave_the_tier_and_scenario_unknown(tmp_path: Path) -> None:
    write(tmp_path / "tasks/a/task.toml", 'metadata = "hard"')
    write(tmp_path / "tasks/key.json", {"a": "slow-query"})
    add_trial(tmp_path / "job", "a", 1)
    assert [(trial.tier, trial.scenario) for trial in board(tmp_path / "job").trials] == [("unknown", "a")]


def test_models_results_rate_the_tasks_that_enough_of_them_tried(tmp_path: Path) -> None:
    recording = shipped("pool-shrink")
    name, job = f"incident-{recording.fingerprint[-10:]}", tmp_path / "job"
    for task, model, graded in (
        [(name, "small", 0)] * 4 + [(name, "large", 1), ("once", "large", 1)] + [("solved", "small", 1)] * 3
    ):
        add_trial(job, task, graded, model)
    add_trial(job, "once", 0, verifier_result=None)
    add_trial(job, "once", 0, verifier_result=None)
    write_outputs(board(job), tmp_path / "results")
    tiers = read_tiers(tmp_path / "results")
    assert tiers == {name: "medium", "solved": "easy"}
    task = export_dataset([recording], tmp_path / "dataset", model_tiers=tiers).tasks[name]
    assert (task["difficulty"], task["rated_by"]) == ("medium", "models")
    with pytest.raises(BadInput, match="leaderboard --out"):
        read_tiers(job)
