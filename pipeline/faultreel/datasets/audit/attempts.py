"""Every baseline and script, tried on one task and graded."""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from faultreel.datasets.audit.baselines import baseline_answers
from faultreel.datasets.audit.guesses import PLAIN_PICK, answer, draw_paths, pick_origins
from faultreel.datasets.audit.suspects import BLIND_FAMILIES, rank_suspects
from faultreel.datasets.audit.symptoms import Symptoms
from faultreel.grading.grader import OUR_FIELDS, Edge, Json, Truth, grade
from faultreel.tasks.chain.evidence.files import TaskFiles

BASELINE = "baseline"


class GuessResult(NamedTuple):
    origin: bool
    passed: bool
    passed_without_precision: bool  # under BlastRadiusBench's rules


@dataclass(frozen=True)
class Attempts:
    outcomes: dict[tuple[str, str], dict[str, GuessResult]]  # by (family, script), then by variant
    blind_picks: dict[str, str]  # the origin that each script of order or counts names
    candidates: list[str]  # what a guess at random could name
    origin: str

    def solvers(self) -> list[tuple[str, str]]:
        return [key for key, variants in self.outcomes.items() if any(each.passed for each in variants.values())]


def attempt(workdir: TaskFiles, truth: Truth) -> Attempts:
    """Scripts are granted the culprit, so their scores are the most that any way to guess it could give."""
    symptoms, truth = Symptoms(workdir), Truth(truth.fields | {"culprits": []})
    their_truth = Truth({key: value for key, value in truth.fields.items() if key not in OUR_FIELDS})

    def judge(guess: Json) -> GuessResult:
        ours = grade(truth, guess)
        origin = truth.name(guess["origin_service"]) in truth.origins or ours.metrics["origin_correct"]
        return GuessResult(origin, not ours.faults, not grade(their_truth, guess).faults)

    @cache
    def judge_path(origin: str, edges: frozenset[Edge]) -> GuessResult:
        return judge(answer(origin, edges))

    @cache
    def by_path(origin: str) -> dict[str, GuessResult]:
        return {way: judge_path(origin, frozenset(edges)) for way, edges in draw_paths(symptoms, origin).items()}

    outcomes = {(BASELINE, name): {"": judge(guess)} for name, guess in baseline_answers(workdir).items()}
    blind_picks = {}
    for (family, script), suspects in rank_suspects(symptoms).items():
        origins = pick_origins(symptoms, suspects)
        outcomes[family, script] = {
            f"{pick}, {way}": outcome for pick, origin in origins.items() for way, outcome in by_path(origin).items()
        }
        if family in BLIND_FAMILIES:
            blind_picks[script] = truth.name(origins[PLAIN_PICK])
    candidates = (truth.names(list(symptoms.graph)) - {truth.name(symptoms.pager)}) | {truth.origin}
    return Attempts(outcomes, blind_picks, sorted(candidates), truth.origin)
