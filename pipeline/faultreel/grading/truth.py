"""Reading a task's ground truth from a path that a user gave."""

import json
from contextlib import suppress
from pathlib import Path

from faultreel.errors import BadInput
from faultreel.grading import causes, grader
from faultreel.grading.causes import CausesTruth
from faultreel.grading.grader import Score, Truth

TRUTH_FILE = "tests/ground_truth.json"
_BUILT_IN = ("chain", "causes")


def read_truth(task: Path) -> Truth | CausesTruth:
    """`task` is a task's folder, or its truth file."""
    path = task / TRUTH_FILE if task.is_dir() else task
    if not path.is_file():
        raise BadInput(f"{path} does not exist. Give a task's folder, or its ground_truth.json.")
    try:
        fields = json.loads(path.read_text(encoding="utf-8-sig"))
        if isinstance(fields, dict) and fields.get("task", "chain") not in _BUILT_IN:
            raise BadInput(
                f"{path} is of the kind {fields['task']!a}, which has a verifier of its own. Run it in Harbor."
            )
        if isinstance(fields, dict) and fields.get("task") == "causes":
            return CausesTruth(fields)
        for key, kind in (("origin_service", str), ("propagation_path", list), ("blast_radius", list)):
            if not isinstance(fields, dict) or not isinstance(fields.get(key), kind):
                raise ValueError(f"it needs {key}, a {'string' if kind is str else 'list'}")
        return Truth(fields)
    except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise BadInput(f"{path} is not a valid truth file ({error}). Export the task again.") from None


def is_built_in(task: Path) -> bool:
    """A file that can't be read counts too, so that `read_truth` says what is wrong with it."""
    with suppress(OSError, ValueError, AttributeError, RecursionError):
        return json.loads((task / TRUTH_FILE).read_text(encoding="utf-8-sig")).get("task", "chain") in _BUILT_IN
    return True


def grade_file(truth: Truth | CausesTruth, answer: Path) -> Score:
    return causes.grade_file(truth, answer) if isinstance(truth, CausesTruth) else grader.grade_file(truth, answer)
