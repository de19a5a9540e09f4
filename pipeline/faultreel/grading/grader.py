"""The grader of `chain` tasks. It uses only the standard library, because it is copied into every task as the verifier:

    python3 grader.py [ANSWER [OUTPUT_FOLDER]]      # /workdir/failure_chain.json, /logs/verifier

It reads ground_truth.json beside itself, writes reward.txt and metrics.json, and prints the metrics line.

ground_truth.json has BlastRadiusBench's fields. With these alone, the results are that benchmark's:

    scenario                  the task's name, echoed in the metrics
    origin_service            the entity that failed first
    accept_origin_aliases     [name]: other spellings, for the answer's origin only
    propagation_path          [{"from": cause, "to": effect}]: the required edges
    blast_radius              [name]: the required victims
    edge_overlap_threshold    the share of required edges that a pass needs; 1.0 when absent
    root_cause_keywords       [text]: reported, never scored
    loudest_but_innocent      the entity that paged; read by the audit only
    root_cause_culprit_sha    the culprit commit, or null: reported, and not scored without `culprits`

Faultreel's tasks add these:

    edge_precision_threshold  the share of the answer's edges that must be true (0.75). With this field the answer's
                              types are checked in full, and the metrics gain edge_precision, culprit_named, invalid
    aliases                   {name: [spelling]}: applied to the origin, the edges and the victims
    optional_edges            [{"from", "to"}]: borderline; left out of both recall and precision
    optional_victims          [name]: borderline; left out of the blast-radius overlap
    trigger                   the service whose change harmed the origin, or null. It is a right origin when the
                              answer's path passes through origin_service. The edge between the two is optional
    culprits                  [sha]: where there are any, culprit_commit must name one of them and no other commit.
                              Otherwise the answer fails, with half the graded reward

An answer is an object with origin_service, propagation_path, root_cause, blast_radius and culprit_commit.
Names are compared trimmed and in lower case. A missing or invalid answer scores 0 on every measure.
"""

import json
import os
import re
import stat
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

ANSWER_PATH = "/workdir/failure_chain.json"
OUTPUT_FOLDER = "/logs/verifier"
METRICS_MARKER = "BLASTRADIUSBENCH_METRICS"
EDGE_PRECISION_THRESHOLD = 0.75
OUR_FIELDS = ("edge_precision_threshold", "aliases", "optional_edges", "optional_victims", "trigger", "culprits")
MAX_ANSWER_BYTES = 1_000_000
MAX_ANSWER_DEPTH = 32
_SHA = re.compile(r"\b[0-9a-f]{7,40}\b")

Json = dict[str, Any]
Edge = tuple[str, str]


class InvalidAnswer(Exception):
    """The answer can't be graded. The message says why."""


class Score(NamedTuple):
    metrics: Json
    faults: dict[
        str, str
    ]  # why the answer fails, under "answer", "origin", "victim", "path" or "culprit"; empty on a pass


class Truth:
    """ground_truth.json, with every name in its one canonical spelling."""

    def __init__(self, fields: Json) -> None:
        self.fields = fields
        self.strict = "edge_precision_threshold" in fields
        self._canonical = {
            normalise(spelling): normalise(name)
            for name, spellings in fields.get("aliases", {}).items()
            for spelling in spellings
        }
        self.origin = self.name(fields["origin_service"])
        self.origins = {self.origin} | self.names(fields.get("accept_origin_aliases", []))
        self.trigger = self.name(fields["trigger"]) if fields.get("trigger") else None
        self.edges = self.path(fields["propagation_path"])
        self.victims = self.names(fields["blast_radius"])
        self.optional_edges = self.path(fields.get("optional_edges", []))
        self.optional_victims = self.names(fields.get("optional_victims", []))
        if self.trigger:
            self.optional_edges |= {(self.trigger, self.origin)} - self.edges
            self.optional_victims |= {self.trigger, self.origin}
        self.min_recall = float(fields.get("edge_overlap_threshold", 1.0))
        self.min_precision = float(fields.get("edge_precision_threshold", 0.0))
        self.keywords = [normalise(word) for word in fields.get("root_cause_keywords", [])]
        self.culprit = normalise(fields.get("root_cause_culprit_sha") or "")
        self.culprits = [normalise(sha) for sha in fields.get("culprits", [])]

    def name(self, value: object) -> str:
        spelling = normalise(value)
        return self._canonical.get(spelling, spelling)

    def names(self, values: list[Any]) -> set[str]:
        return {self.name(value) for value in values}

    def path(self, items: list[Any]) -> set[Edge]:
        whole = (item for item in items if isinstance(item, dict) and None not in (item.get("from"), item.get("to")))
        return {(self.name(item["from"]), self.name(item["to"])) for item in whole}


def normalise(value: object) -> str:
    return str(value).strip().lower()


def grade_file(truth: Truth, path: Path) -> Score:
    try:
        return grade(truth, read_answer(path))
    except InvalidAnswer as error:
        return _zero(truth, str(error))


def grade(truth: Truth, answer: Any) -> Score:
    if problem := _schema_problem(answer, truth.strict):
        return _zero(truth, problem)
    origin, edges = truth.name(answer["origin_service"]), truth.path(answer["propagation_path"])
    correct = origin in truth.origins or (origin == truth.trigger and any(truth.origin in edge for edge in edges))
    is_victim = origin in truth.victims

    found, wrong = edges & truth.edges, edges - truth.edges - truth.optional_edges
    mirrored = {(cause, effect) for cause, effect in wrong if (effect, cause) in truth.edges}
    recall = _share(len(found), len(truth.edges))
    precision = _share(len(found), len(found) + len(wrong))
    victims = truth.names(answer["blast_radius"]) - (truth.optional_victims - truth.victims)
    overlap = _share(len(victims & truth.victims), len(victims | truth.victims))

    path_faults = []
    if mirrored:
        path_faults.append(f"These edges run from effect to cause, which scores 0: {_arrows(mirrored)}.")
    if recall < truth.min_recall:
        path_faults.append(f"These required edges are missing: {_arrows(truth.edges - edges)}.")
    if precision < truth.min_precision:
        path_faults.append(f"Edge precision is under {truth.min_precision}. These edges are wrong: {_arrows(wrong)}.")
    faults = {
        "origin": "" if correct else _origin_fault(truth, origin),
        "victim": f"{quoted(origin)} is a victim, and blaming a victim scores 0." if is_victim else "",
        "path": " ".join(path_faults),
        "culprit": _culprit_fault(truth, answer),
    }
    faults = {check: reason for check, reason in faults.items() if reason}

    if is_victim or mirrored:
        reward = 0.0
    elif correct:
        # Leaderboards rank by this figure, so guessing many edges must cost here too.
        discount = precision / truth.min_precision if precision < truth.min_precision else 1.0
        reward = (0.5 + 0.5 * recall * discount) * (0.5 if "culprit" in faults else 1)
    else:
        reward = 0.25 * overlap

    metrics = {
        "scenario": truth.fields.get("scenario", ""),
        "origin_correct": correct,
        "origin_is_victim": is_victim,
        "edge_recall": round(recall, 4),
        "reversed_edges": len(mirrored),
        "blast_radius_jaccard": round(overlap, 4),
        "root_cause_keyword_match": any(word in normalise(answer["root_cause"]) for word in truth.keywords),
        "passed": not faults,
        "graded_reward": round(reward, 4),
    }
    if truth.strict:
        metrics |= {"edge_precision": round(precision, 4), "culprit_named": _names_culprit(truth, answer)}
        metrics["invalid"] = None
    return Score(metrics, faults)


def read_answer(path: Path) -> Any:
    """The agent wrote this file, so it is never followed as a link, waited on as a pipe, or read without a bound."""
    try:
        if not stat.S_ISREG(path.lstat().st_mode):
            raise InvalidAnswer(f"{path} is a link, a folder or a device; it must be a plain file.")
        with path.open("rb") as file:
            data = file.read(MAX_ANSWER_BYTES + 1)
    except OSError as error:
        raise InvalidAnswer(f"{path} can't be read: {error.strerror}.") from None
    if len(data) > MAX_ANSWER_BYTES:
        raise InvalidAnswer(f"The answer is over the limit of {MAX_ANSWER_BYTES:,} bytes.")
    too_deep = InvalidAnswer(f"The answer is nested over the limit of {MAX_ANSWER_DEPTH} levels.")
    try:
        answer = json.loads(data.decode("utf-8-sig"))
    except RecursionError:
        raise too_deep from None
    except ValueError as error:
        raise InvalidAnswer(f"The answer is not JSON in UTF-8: {error}.") from None
    level = [answer]
    for _ in range(MAX_ANSWER_DEPTH):
        nested = (item.values() if isinstance(item, dict) else item for item in level if isinstance(item, dict | list))
        level = [child for children in nested for child in children]
    if level:
        raise too_deep
    return answer


def _schema_problem(answer: Any, strict: bool) -> str | None:
    if not isinstance(answer, dict):
        return "The answer must be one JSON object."
    lists, texts = ("propagation_path", "blast_radius"), ("origin_service", "root_cause")
    if missing := [key for key in texts + lists if key not in answer]:
        return f"The answer lacks {', '.join(missing)}."
    rules = [(isinstance(answer[key], list), f"{key} must be a list.") for key in lists]
    if strict and all(holds for holds, _ in rules):
        rules += [(isinstance(answer[key], str), f"{key} must be a string.") for key in texts]
        rules += [
            (all(map(_is_edge, answer["propagation_path"])), 'Each edge must be {"from": "name", "to": "name"}.'),
            (all(isinstance(name, str) for name in answer["blast_radius"]), "blast_radius must hold only strings."),
        ]
    return next((problem for holds, problem in rules if not holds), None)


def _is_edge(item: object) -> bool:
    return isinstance(item, dict) and isinstance(item.get("from"), str) and isinstance(item.get("to"), str)


def _zero(truth: Truth, reason: str) -> Score:
    metrics = {"scenario": truth.fields.get("scenario", ""), "reversed_edges": 0}
    metrics |= dict.fromkeys(("origin_correct", "origin_is_victim", "root_cause_keyword_match", "passed"), False)
    metrics |= dict.fromkeys(("edge_recall", "blast_radius_jaccard", "graded_reward"), 0.0)
    if truth.strict:
        metrics |= {"edge_precision": 0.0, "culprit_named": False if truth.culprit else None, "invalid": reason}
    return Score(metrics, {"answer": reason})


def _origin_fault(truth: Truth, origin: str) -> str:
    if origin == truth.trigger:
        return f"{quoted(origin)} is the trigger, but the path never passes through {quoted(truth.origin)}."
    return f"The origin is {quoted(truth.origin)}, not {quoted(origin)}."


def _culprit_fault(truth: Truth, answer: Json) -> str:
    given = normalise(answer.get("culprit_commit") or "")
    named = _SHA.findall(given)
    if not truth.culprits or (named and all(any(sha.startswith(each) for sha in truth.culprits) for each in named)):
        return ""
    return f"The culprit is {truth.culprits[0][:12]}, not {quoted(given)}." if given else "culprit_commit is missing."


def _names_culprit(truth: Truth, answer: Json) -> bool | None:
    if not truth.culprit:
        return None
    if truth.culprits:
        return not _culprit_fault(truth, answer)
    text = normalise(answer.get("culprit_commit") or answer["root_cause"])
    return any(truth.culprit.startswith(sha) for sha in _SHA.findall(text))


def _share(part: int, whole: int) -> float:
    return part / whole if whole else 1.0


def quoted(name: str) -> str:
    """Escaped, so that a name in an answer can't start a metrics line of its own."""
    return ascii(name[:80])


def listed(texts: list[str], most: int = 8) -> str:
    return ", ".join(texts[:most]) + (f" and {len(texts) - most} more" if len(texts) > most else "")


def _arrows(edges: set[Edge]) -> str:
    return listed([f"{quoted(cause)} -> {quoted(effect)}" for cause, effect in sorted(edges)])


def own_truth() -> Truth:
    """The truth of the task that this file was copied into."""
    return Truth(json.loads(Path(__file__).with_name("ground_truth.json").read_text(encoding="utf-8-sig")))


def report(score: Score, folder: str = OUTPUT_FOLDER) -> None:
    line = json.dumps(score.metrics, sort_keys=True)
    print(METRICS_MARKER, line)
    path = Path(os.environ.get("BLASTRADIUSBENCH_METRICS_PATH") or Path(folder, "metrics.json"))
    if path.parent.is_dir():
        path.write_text(line + "\n")


def run_verifier(scored: Callable[[], Score], folder: str) -> None:
    reward = Path(folder, "reward.txt")
    reward.parent.mkdir(parents=True, exist_ok=True)
    reward.write_text("0\n")  # first, because Harbor leaves a trial with no reward out of its mean
    score = scored()
    print("\n".join(score.faults.values()) or "The answer passes.")
    report(score, folder)
    reward.write_text("0\n" if score.faults else "1\n")


def main(answer: str = ANSWER_PATH, folder: str = OUTPUT_FOLDER) -> None:
    run_verifier(lambda: grade_file(own_truth(), Path(answer)), folder)


if __name__ == "__main__":
    main(*sys.argv[1:3])
