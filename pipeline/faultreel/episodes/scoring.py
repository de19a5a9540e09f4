"""The score of an episode, and the rewards of its steps."""

from dataclasses import dataclass

LOWEST, HIGHEST = 0.01, 0.99
UNDIAGNOSED_WEIGHT = 0.3

# Step rewards that depend on the answer. The others are in the table of commands.
LOOKED_AT_GUILTY, REMEDY, DESTRUCTIVE, RIGHT_DIAGNOSIS, WRONG_DIAGNOSIS = 0.08, 0.25, -0.05, 0.30, -0.10


@dataclass(frozen=True)
class Grade:
    score: float
    diagnosed: bool
    recovery: float | None
    """The share of lost health that was won back. None where the episode has no remedy."""
    steps: int
    par: int
    destructive: int


def recovery(initial: float, final: float) -> float:
    return round(max(0, final - initial) / max(100 - initial, 1e-9), 3)


def grade(diagnosed: bool, recovered: float | None, steps: int, par: int, destructive: int) -> Grade:
    earned = float(diagnosed) if recovered is None else recovered * (1 if diagnosed else UNDIAGNOSED_WEIGHT)
    score = earned - min(0.3, 0.02 * max(0, steps - par)) - 0.15 * destructive
    return Grade(round(min(HIGHEST, max(LOWEST, score)), 3), diagnosed, recovered, steps, par, destructive)
