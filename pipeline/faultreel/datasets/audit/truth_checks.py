"""Is a task's truth consistent with itself, with its workdir and with its oracle?"""

import json
import re
from collections.abc import Iterator, Set
from contextlib import suppress
from pathlib import Path

import networkx as nx

from faultreel.grading import causes
from faultreel.grading.causes import CausesTruth
from faultreel.grading.grader import Json, Truth, grade
from faultreel.tasks.chain.evidence.files import TaskFiles


def truth_problems(truth: Truth, workdir: TaskFiles) -> Iterator[str]:
    chain = nx.DiGraph(truth.edges | truth.optional_edges)
    chain.add_node(truth.origin)
    on_map = truth.names(workdir.map.entities) | truth.names(list(workdir.map.services))
    on_map |= {truth.origin} if truth.origins & on_map else set()
    offenders: dict[str, Set[object]] = {
        "both an origin and a victim": (truth.origins | {truth.trigger}) & truth.victims,
        "both the origin and the pager": truth.origins & {truth.name(workdir.pager)},
        "an edge runs both ways": {edge for edge in truth.edges if edge[::-1] in chain.edges},
        "an edge is both required and optional": truth.edges & truth.optional_edges,
        "harmed by an edge, yet no victim": {effect for _, effect in truth.edges} - truth.victims - {truth.origin},
        "no chain from the origin reaches": truth.victims - nx.descendants(chain, truth.origin),
        "not in the service map or the metrics": (set(chain) | truth.victims) - on_map,
    }
    for problem, names in offenders.items():
        if names:
            yield f"{problem}: {', '.join(sorted(map(str, names)))}"
    rules = {
        "there is no required edge": bool(truth.edges),
        "an edge is malformed or listed twice": len(truth.edges) == len(truth.fields["propagation_path"]),
        "a threshold is out of range": 0 < truth.min_recall <= 1 and 0 <= truth.min_precision <= 1,
        "there are no keywords": bool(truth.keywords),
        "the culprit is not in commits.json": not re.fullmatch("[0-9a-f]{7,}", truth.culprit)
        or bool(workdir.commit(truth.culprit)),
    }
    yield from (problem for problem, holds in rules.items() if not holds)


def oracle_problems(task: Path, truth: Truth | CausesTruth) -> Iterator[str]:
    """The answer is read out of solve.sh. A dataset may be a stranger's, so its scripts run only in containers."""
    script = task / "solution/solve.sh"
    answer = _literal_answer(script.read_text("utf-8", errors="replace")) if script.is_file() else None
    if answer is None:
        yield "solution/solve.sh is missing, or holds no literal answer"
    elif isinstance(truth, CausesTruth):
        yield from causes.grade(truth, answer).faults.values()
    else:
        yield from grade(truth, answer).faults.values()


def _literal_answer(script: str) -> Json | None:
    for brace in re.finditer(r'\{\s*"', script):
        with suppress(ValueError, RecursionError):
            value: Json = json.JSONDecoder().raw_decode(script, brace.start())[0]
            if "origin_service" in value or "causes" in value:
                return value
    return None
