"""Each model's standing, with an interval computed over tasks."""

from collections import defaultdict
from collections.abc import Iterable
from math import sqrt
from statistics import fmean, stdev
from typing import TypeVar

import numpy as np
from pydantic import BaseModel

from faultreel.datasets.leaderboard.trials import Trial

Number = TypeVar("Number", int, float)


class Passes(BaseModel):
    passed: int
    trials: int


class Standing(BaseModel):
    model: str
    tasks: int
    trials: int
    crashed: int
    graded_reward: float  # the mean of the tasks' means, with a crashed trial as 0
    interval: tuple[float, float] | None  # 95%; None with one task
    graded_reward_without_crashes: float | None
    pass_rate: float
    by_tier: dict[str, Passes]
    by_scenario: dict[str, Passes]
    reversed_edges: int
    cost_usd: float | None
    input_tokens: int | None
    output_tokens: int | None
    mean_seconds: float | None


class Leaderboard(BaseModel):
    standings: list[Standing]
    tasks: int
    unstarted_trials: int
    trials: list[Trial]


def rank(trials: list[Trial], unstarted: int = 0) -> Leaderboard:
    standings = [_standing(model, own) for model, own in _grouped(trials, "model").items()]
    standings.sort(key=lambda standing: (-standing.graded_reward, -standing.pass_rate))
    tasks = len(_grouped(trials, "task"))
    return Leaderboard(standings=standings, tasks=tasks, unstarted_trials=unstarted, trials=trials)


def _standing(model: str, trials: list[Trial]) -> Standing:
    rewards = _task_means(trials, "graded_reward")
    finished = [trial for trial in trials if not trial.crash]
    times = [trial.seconds for trial in trials if trial.seconds is not None]
    return Standing(
        model=model,
        tasks=len(rewards),
        trials=len(trials),
        crashed=len(trials) - len(finished),
        graded_reward=fmean(rewards),
        interval=_interval(rewards),
        graded_reward_without_crashes=fmean(_task_means(finished, "graded_reward")) if finished else None,
        pass_rate=fmean(_task_means(trials, "passed")),
        by_tier=_passes(trials, "tier"),
        by_scenario=_passes(trials, "scenario"),
        reversed_edges=sum(trial.reversed_edges for trial in trials),
        cost_usd=_total(trial.cost_usd for trial in trials),
        input_tokens=_total(trial.input_tokens for trial in trials),
        output_tokens=_total(trial.output_tokens for trial in trials),
        mean_seconds=fmean(times) if times else None,
    )


def _interval(task_means: list[float]) -> tuple[float, float] | None:
    """Student's t over tasks. Attempts at one task are not independent, so they add no degrees of freedom."""
    count = len(task_means)
    if count < 2:
        return None
    margin = _critical_t(count - 1) * stdev(task_means) / sqrt(count)
    return max(0.0, fmean(task_means) - margin), min(1.0, fmean(task_means) + margin)


def _critical_t(freedom: int) -> float:
    """For 95%, two-sided. With t = sqrt(freedom) * tan(angle), the angle's density goes as cos ** (freedom - 1)."""
    angles, step = np.linspace(0, np.pi / 2, 20_000, endpoint=False, retstep=True)
    mass = np.cumsum(np.cos(angles + step / 2) ** (freedom - 1))
    return sqrt(freedom) * float(np.tan(np.interp(0.95 * mass[-1], mass, angles + step)))


def _task_means(trials: list[Trial], measure: str) -> list[float]:
    return [fmean(getattr(trial, measure) for trial in own) for own in _grouped(trials, "task").values()]


def _passes(trials: list[Trial], field: str) -> dict[str, Passes]:
    groups = _grouped(trials, field).items()
    return {name: Passes(passed=sum(trial.passed for trial in own), trials=len(own)) for name, own in groups}


def _grouped(trials: list[Trial], field: str) -> dict[str, list[Trial]]:
    groups = defaultdict(list)
    for trial in trials:
        groups[getattr(trial, field)].append(trial)
    return dict(sorted(groups.items()))


def _total(values: Iterable[Number | None]) -> Number | None:
    known = [value for value in values if value is not None]
    return sum(known) if known else None
