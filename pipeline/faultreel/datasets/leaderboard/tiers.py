"""A task's difficulty, from how often models passed it."""

from collections import defaultdict
from pathlib import Path
from statistics import fmean

from pydantic import ValidationError

from faultreel.datasets.leaderboard.ranking import Leaderboard
from faultreel.errors import BadInput, describe

FEWEST_TRIALS = 3
EASY_SHARE, MEDIUM_SHARE = 2 / 3, 1 / 3
_NO_MODELS = ("oracle", "nop")


def read_tiers(results: Path) -> dict[str, str]:
    """By task. Each model counts once, however many attempts it had, and a crash says nothing of the task."""
    path = results / "leaderboard.json" if results.is_dir() else results
    try:
        trials = Leaderboard.model_validate_json(path.read_text(encoding="utf-8-sig")).trials
    except (OSError, ValueError) as error:
        cause = "is no leaderboard" if isinstance(error, ValidationError) else f"can't be read ({describe(error)})"
        raise BadInput(f"{path} {cause}. Give the folder that `faultreel leaderboard --out` wrote.") from None
    passes: dict[str, dict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
    for trial in trials:
        if not trial.crash and trial.model not in _NO_MODELS:
            passes[trial.task][trial.model].append(trial.passed)
    return {
        task: _tier(fmean(map(fmean, by_model.values())))
        for task, by_model in passes.items()
        if sum(map(len, by_model.values())) >= FEWEST_TRIALS
    }


def _tier(share: float) -> str:
    return "easy" if share >= EASY_SHARE else "medium" if share >= MEDIUM_SHARE else "hard"
