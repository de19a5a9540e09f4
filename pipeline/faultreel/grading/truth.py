"""Reading a task's ground truth from a path that a user gave."""

import json
from pathlib import Path

from faultreel.errors import BadInput
from faultreel.grading.grader import Truth

TRUTH_FILE = "tests/ground_truth.json"


def read_truth(task: Path) -> Truth:
    """`task` is a task's folder, or its truth file."""
    path = task / TRUTH_FILE if task.is_dir() else task
    if not path.is_file():
        raise BadInput(f"{path} does not exist. Give a task's folder, or its ground_truth.json.")
    try:
        fields = json.loads(path.read_text(encoding="utf-8-sig"))
        for key, kind in (("origin_service", str), ("propagation_path", list), ("blast_radius", list)):
            if not isinstance(fields, dict) or not isinstance(fields.get(key), kind):
                raise ValueError(f"it needs {key}, a {'string' if kind is str else 'list'}")
        return Truth(fields)
    except (OSError, ValueError, TypeError, AttributeError, RecursionError) as error:
        raise BadInput(f"{path} is not a valid truth file ({error}). Export the task again.") from None
