"""A task's difficulty, from which scripts solve it."""

from faultreel.datasets.audit.attempts import BASELINE, Attempts

# Among so many scripts a few name the origin by luck, so tiers go by the share that pass.
EASY_SHARE = 0.25
MEDIUM_SHARE = 0.10


def tier(attempts: Attempts) -> str:
    solvers = attempts.solvers()
    share = len(solvers) / len(attempts.outcomes)
    if share >= EASY_SHARE or any(family == BASELINE for family, _ in solvers):
        return "easy"
    return "medium" if share >= MEDIUM_SHARE else "hard"


def causes_tier(solved_by_a_script: bool, causes: int) -> str:
    return "easy" if solved_by_a_script else "hard" if causes > 2 else "medium"
