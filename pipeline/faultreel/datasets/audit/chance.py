"""A permutation test: do the scripts that use only order or counts of rows find origins more often than chance?"""

from dataclasses import dataclass

import numpy as np

from faultreel.datasets.audit.attempts import Attempts

SHUFFLES = 9999
SIGNIFICANCE = 0.05


@dataclass(frozen=True)
class ChanceTest:
    best_script: str
    origins_found: int
    p_within_tasks: float  # against any entity of a task being its origin
    p_between_tasks: float | None  # against origins dealt to other tasks; None where tasks don't share their entities
    leak: bool


def against_chance(tasks: list[Attempts]) -> ChanceTest:
    """The statistic is the best script's count, in every shuffle too, which pays for trying many scripts."""
    scripts = list(tasks[0].blind_picks)
    random = np.random.default_rng(0)

    def found(origins: np.ndarray) -> np.ndarray:
        """From origins by task and shuffle, to counts by shuffle and script."""
        counts = np.zeros((origins.shape[1], len(scripts)), dtype=int)
        for task, dealt in zip(tasks, origins, strict=True):
            counts += dealt[:, None] == np.array([task.blind_picks[script] for script in scripts])
        return counts

    origins = np.array([[task.origin] for task in tasks])
    observed = found(origins)[0]

    def p_value(shuffled: np.ndarray) -> float:
        return (1 + int((found(shuffled).max(axis=1) >= observed.max()).sum())) / (1 + SHUFFLES)

    within = p_value(np.array([random.choice(task.candidates, SHUFFLES) for task in tasks]))
    # Always naming the busiest store beats the first test if stores fail often, yet tells no task from another.
    shared = np.mean([other.origin in task.candidates for task in tasks for other in tasks]) > 0.5
    between = p_value(random.permuted(origins.repeat(SHUFFLES, axis=1), axis=0)) if shared else None
    leak = max(within, between or 0) < SIGNIFICANCE
    return ChanceTest(scripts[int(observed.argmax())], int(observed.max()), within, between, leak)
