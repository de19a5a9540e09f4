"""Reading Harbor's job folders into one record a trial, crashed ones included."""

import json
import tomllib
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import BaseModel, FiniteFloat, ValidationError

from faultreel.errors import BadInput

UNKNOWN = "unknown"


@dataclass(frozen=True)
class Trial:
    folder: str
    model: str
    task: str
    scenario: str
    tier: str
    crash: str | None = None  # why there is no score; such a trial counts as 0
    passed: bool = False
    graded_reward: float = 0.0
    reversed_edges: int = 0
    cost_usd: float | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    seconds: float | None = None


class _Agent(BaseModel):
    name: str | None = "oracle"  # Harbor leaves defaults out of config.json
    model_name: str | None = None


class _Task(BaseModel):
    path: Path | None = None
    name: str | None = None


class _Config(BaseModel):
    trial_name: str
    task: _Task
    agent: _Agent = _Agent()


class _Usage(BaseModel):
    cost_usd: FiniteFloat | None = None
    n_input_tokens: int | None = None
    n_output_tokens: int | None = None


class _Rewards(BaseModel):
    rewards: dict[str, FiniteFloat] | None = None


class _Failure(BaseModel):
    exception_type: str


class _Result(BaseModel):
    config: _Config
    reward_valid: bool = True
    verifier_result: _Rewards | None = None
    agent_result: _Usage | None = None
    exception_info: _Failure | None = None
    started_at: datetime | None = None
    finished_at: datetime | None = None


class _Metrics(BaseModel):
    graded_reward: FiniteFloat
    reversed_edges: int = 0


class _Catalog:
    """The tasks that trials name. Many trials share a task, and many tasks a key, so each file is read once."""

    def __init__(self, dataset: Path | None) -> None:
        self._dataset = dataset
        self._document = cache(_document)
        self._find = cache(self._place)

    def identify(self, folder: Path, config: _Config) -> Trial:
        path = config.task.path or Path(config.task.name or folder.name.rpartition("__")[0])
        task = self._find(folder.parent, path)
        tier = _section(self._document(task / "task.toml", tomllib.loads), "metadata").get("difficulty", UNKNOWN)
        scenario = _section(self._document(task.parent / "key.json", json.loads), path.name).get("scenario", path.name)
        agent = config.agent
        model = f"{agent.model_name} ({agent.name})" if agent.model_name else agent.name or UNKNOWN
        return Trial(str(folder), model, path.name, str(scenario), str(tier))

    def _place(self, job: Path, path: Path) -> Path:
        if self._dataset:
            return self._dataset / path.name
        # Harbor keeps the path as typed, so it is relative to wherever it ran: usually a folder above the job.
        places = [base / path for base in (job.resolve(), *job.resolve().parents, Path.cwd())]
        return next((place for place in places if (place / "task.toml").is_file()), places[0])


def read_trials(jobs: list[Path], dataset: Path | None = None) -> tuple[list[Trial], int]:
    """The trials, and how many more the jobs planned and never started."""
    if dataset and not dataset.is_dir():
        raise BadInput(f"{dataset} is not a folder. Give --dataset the folder that export wrote.")
    folders: dict[Path, list[Path]] = {}
    for given in jobs:
        found = {job.resolve(): trials for job in (given, *sorted(given.glob("*/"))) if (trials := _trial_folders(job))}
        if not found:
            raise BadInput(f"{given} holds no Harbor trial. Give a folder that `harbor run` wrote, such as jobs/.")
        folders |= found
    planned = {job: _document(job / "result.json", json.loads).get("n_total_trials") for job in folders}
    unstarted = sum(max(0, count - len(folders[job])) for job, count in planned.items() if isinstance(count, int))
    catalog = _Catalog(dataset)
    return [_read_trial(folder, catalog) for trials in folders.values() for folder in trials], unstarted


def _trial_folders(job: Path) -> list[Path]:
    """Harbor names a trial <task>__<id>, and a job <date>__<time>; only a trial has these files."""
    marks = ("trial.log", "verifier", "agent")
    return [folder for folder in sorted(job.glob("*__*/")) if any((folder / mark).exists() for mark in marks)]


def _read_trial(folder: Path, catalog: _Catalog) -> Trial:
    try:
        result = _Result.model_validate(_document(folder / "result.json", json.loads))
    except ValidationError:
        try:
            config = _Config.model_validate(_document(folder / "config.json", json.loads))
        except ValidationError:
            config = _Config(trial_name=folder.name, task=_Task(), agent=_Agent(name=UNKNOWN))
        return replace(catalog.identify(folder, config), crash="no readable result.json")

    usage = result.agent_result or _Usage()
    trial = replace(
        catalog.identify(folder, result.config),
        cost_usd=usage.cost_usd,
        input_tokens=usage.n_input_tokens,
        output_tokens=usage.n_output_tokens,
    )
    if result.started_at and result.finished_at:
        trial = replace(trial, seconds=result.finished_at.timestamp() - result.started_at.timestamp())
    reward = ((result.verifier_result or _Rewards()).rewards or {}).get("reward")
    if reward is None or not result.reward_valid:
        return replace(trial, crash=result.exception_info.exception_type if result.exception_info else "no reward")
    try:
        metrics = _Metrics.model_validate(_document(folder / "verifier/metrics.json", json.loads))
    except ValidationError:
        metrics = _Metrics(graded_reward=reward)  # BlastRadiusBench's verifier writes none for an invalid answer
    return replace(trial, passed=reward >= 1, **metrics.model_dump())


def _section(document: dict[str, Any], key: str) -> dict[str, Any]:
    section = document.get(key)
    return section if isinstance(section, dict) else {}


def _document(path: Path, parse: Callable[[str], Any]) -> dict[str, Any]:
    """Empty where a killed job left the file out or cut it short."""
    try:
        document = parse(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError, RecursionError):
        return {}
    return document if isinstance(document, dict) else {}
