"""The grader of `causes` tasks. Like grader.py, it uses only the standard library and is copied into each task.

    python3 -m grading.causes [ANSWER [OUTPUT_FOLDER]]      # /workdir/answer.json, /logs/verifier

ground_truth.json has:

    causes      full shas, flag:NAME and condition:NAME
    any_of      [[cause]]: groups in which each is enough for the same harm. Any member names the group
    borderline  what counts neither way

An answer is {"causes": [...]}. It passes with exactly the causes, and its graded reward is the F1 score.
"""

import json
import re
import sys
from pathlib import Path
from typing import Any

from .grader import OUTPUT_FOLDER, InvalidAnswer, Json, Score, listed, normalise, quoted, read_answer, run_verifier

ANSWER_PATH = "/workdir/answer.json"
SHORTEST_SHA = 7


class CausesTruth:
    def __init__(self, fields: Json) -> None:
        self.fields = fields
        grouped = [frozenset(map(normalise, group)) for group in fields.get("any_of", [])]
        singles = [frozenset([cause]) for cause in map(normalise, fields["causes"])]
        self.groups = {*grouped, *(each for each in singles if not any(each <= group for group in grouped))}
        self.causes = frozenset[str]().union(*self.groups)
        self.borderline = frozenset(map(normalise, fields.get("borderline", [])))

    def name(self, given: str) -> str:
        """In full, where it is the start of a sha that matters."""
        name = re.sub(r"\s*:\s*", ":", normalise(given), count=1).removeprefix("commit:")
        if re.fullmatch(f"[0-9a-f]{{{SHORTEST_SHA},}}", name):
            return next(
                (each for each in sorted(self.causes | self.borderline) if each.startswith(name)), name[:SHORTEST_SHA]
            )
        return name


def grade_file(truth: CausesTruth, path: Path) -> Score:
    try:
        return grade(truth, read_answer(path))
    except InvalidAnswer as error:
        return _score(truth, 0, 0, {"answer": str(error)})


def grade(truth: CausesTruth, answer: Any) -> Score:
    given = answer.get("causes") if isinstance(answer, dict) else None
    if not isinstance(given, list) or not all(isinstance(each, str) for each in given):
        return _score(truth, 0, 0, {"answer": 'The answer must be {"causes": [...]}, with a string for each cause.'})
    named = {truth.name(each) for each in given}
    missed = sorted(min(group) for group in truth.groups if group.isdisjoint(named))
    wrong = sorted(named - truth.causes - truth.borderline)
    found = len(truth.groups) - len(missed)
    faults = {"missed": missed and f"These causes are missing: {listed([*map(quoted, missed)])}."}
    faults |= {"wrong": wrong and f"These are no causes: {listed([*map(quoted, wrong)])}."}
    precision = found / (found + len(wrong)) if found or wrong else float(not missed)
    recall = found / len(truth.groups) if truth.groups else 1.0
    return _score(truth, precision, recall, {check: reason for check, reason in faults.items() if reason})


def _score(truth: CausesTruth, precision: float, recall: float, faults: dict[str, str]) -> Score:
    reward = 2 * precision * recall / (precision + recall) if precision and recall else 0.0
    metrics = {"scenario": truth.fields.get("scenario", ""), "passed": not faults, "invalid": faults.get("answer")}
    figures = {"precision": precision, "recall": recall, "graded_reward": reward}
    return Score(metrics | {name: round(float(value), 4) for name, value in figures.items()}, faults)


def main(answer: str = ANSWER_PATH, folder: str = OUTPUT_FOLDER) -> None:
    truth = Path(__file__).parents[1] / "ground_truth.json"
    run_verifier(
        lambda: grade_file(CausesTruth(json.loads(truth.read_text(encoding="utf-8-sig"))), Path(answer)), folder
    )


if __name__ == "__main__":
    main(*sys.argv[1:3])
