"""The audit of `causes` tasks: is each sound, and do scripts that don't reason find its causes?"""

import json
from collections.abc import Iterator
from pathlib import Path

from faultreel.errors import BadInput, Refused
from faultreel.grading.causes import CausesTruth, grade
from faultreel.grading.grader import Json
from faultreel.run.naming import TRAFFIC
from faultreel.tasks.causes.evidence import count_rows
from faultreel.tasks.render import WORKDIR

FAMILY = "causes"


class CausesFiles:
    def __init__(self, task: Path) -> None:
        self._folder = task / WORKDIR / "telemetry"
        try:
            self.commits, self.changes, self.entities, self.spans = map(
                self._rows, ("commits", "changes", "entities", "spans")
            )
        except (OSError, ValueError) as error:
            raise BadInput(f"the tables of {task} can't be read ({error}). Export it again.") from None

    def lines(self, table: str) -> list[bytes]:
        return (self._folder / f"{table}.ndjson").read_bytes().splitlines()

    def _rows(self, table: str) -> list[Json]:
        return list(map(json.loads, self.lines(table)))

    @property
    def candidates(self) -> set[str]:
        flags = {f"flag:{row['key']}" for row in self.changes if row["kind"] == "flag"}
        conditions = {f"condition:{row['name']}" for row in self.entities}
        return {name.lower() for name in (TRAFFIC, *flags, *conditions, *(row["sha"] for row in self.commits))}


def truth_problems(truth: CausesTruth, files: CausesFiles) -> list[str]:
    return [f"{cause} is nowhere in the agent's files" for cause in sorted(truth.causes - files.candidates)]


def evidence_problems(truth: CausesTruth, files: CausesFiles) -> Iterator[str]:
    queries = truth.fields.get("evidence", {})
    for cause in truth.fields["causes"]:
        try:
            if not (cause in queries and count_rows(queries[cause], files.lines)):
                yield f"no stored query shows the harm of {cause}"
        except Refused as error:
            yield f"for {cause}, {error}"


def try_scripts(truth: CausesTruth, files: CausesFiles) -> dict[str, bool]:
    """Whether each passes."""
    return {name: not grade(truth, {"causes": causes}).faults for name, causes in _guesses(files).items()}


def _guesses(files: CausesFiles) -> dict[str, list[str]]:
    began, service = _first_trouble(files.spans)
    changes = [row for row in files.changes if row["kind"] in ("deploy", "flag")]
    spelled = [(row, row["new"] if row["kind"] == "deploy" else f"flag:{row['key']}") for row in changes]
    before = [name for row, name in spelled if row["time"] <= began]
    its_commits = [row["sha"] for row in files.commits if row["service"] == service]
    return {
        "nothing is wrong": [],
        "the traffic": [TRAFFIC],
        "a partner": [f"condition:{row['name']}" for row in files.entities if row["kind"] == "external"][:1],
        "the newest commit": [row["sha"] for row in files.commits[-1:]],
        "the last change before the trouble": before[-1:],
        "whatever was rolled back": [row["old"] for row in files.changes if row["kind"] == "rollback"],
        "the last commit to the first service in trouble": its_commits[-1:],
        "every commit to the first service in trouble": its_commits,
    }


def _first_trouble(spans: list[Json], few: int = 10) -> tuple[float, str]:
    """When, and where, an operation had first failed, or taken twice as long as it ever did at first, a few times."""
    early, worst, troubles = len(spans) // 5, dict[tuple[str, str], float](), dict[tuple[str, str], list[float]]()
    for number, span in enumerate(spans):
        key = span["service"], span["name"]
        if number < early:
            worst[key] = max(worst.get(key, 0), span["duration_ms"])
        elif span["error"] or span["duration_ms"] > 2 * worst.get(key, 0) + 50:
            troubles.setdefault(key, []).append(span["time"])
            if len(troubles[key]) == few:
                return troubles[key][0], span["service"]
    return (spans[-1]["time"] if spans else 0), ""
