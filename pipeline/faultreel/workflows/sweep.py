"""Try kinds of fault across a target's entities, and keep the scenarios that verify."""

import shutil
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from faultreel.authoring.proposal import CallGraph
from faultreel.authoring.scaffold import Wish, scaffold
from faultreel.errors import BadInput
from faultreel.spec.loading import load_spec
from faultreel.spec.target import load_target
from faultreel.workflows.record import Batch, RecordResult, new_seed


def wishes(target: str, services: Sequence[str], faults: Sequence[str]) -> list[Wish]:
    """A scenario for each fault on each service; by default on every entity whose trouble could page."""
    if "commit" in faults:
        raise BadInput("a sweep can't write commits; choose other --faults")
    graph = CallGraph(load_target(target))
    pairs = [(origin, fault) for origin in services or graph.possible_origins for fault in faults]
    worth_trying = [pair for pair in pairs if not graph.tolerates(*pair)] or pairs
    return [Wish(f"{o}-{fault}", o, fault=fault, target=target) for o, fault in dict.fromkeys(worth_trying)]


def sweep(batch: Batch, tries: Sequence[Wish], folder: Path, jobs: int) -> Iterator[RecordResult]:
    """Record each one that `folder` doesn't hold yet. A scenario is moved there once it verifies."""
    folder.mkdir(parents=True, exist_ok=True)
    # Beside the folder, so that a path from a draft to its target stays right after the move.
    with tempfile.TemporaryDirectory(prefix=".sweep-", dir=folder.resolve().parent) as scratch:
        drafts = {each.name: scaffold(each, Path(scratch)) for each in tries if not (folder / each.name).exists()}
        runs = [(load_spec(str(draft), batch.options.runtime), new_seed()) for draft in drafts.values()]
        for outcome in batch.record(runs, jobs):
            if not outcome.exit_code:
                shutil.move(drafts[outcome.scenario], folder / outcome.scenario)
            yield outcome


def summarise(outcomes: Sequence[RecordResult]) -> dict[str, Any]:
    """The yield, and for each failure its first cause."""
    failures = {each.scenario: _cause(each) for each in outcomes if each.exit_code}
    return {
        "tried": len(outcomes),
        "kept": [each.scenario for each in outcomes if not each.exit_code],
        "failed": {name: {"gate": gate, "detail": detail} for name, (gate, detail) in failures.items()},
        "causes": dict(Counter(gate for gate, _ in failures.values()).most_common()),
    }


def _cause(outcome: RecordResult) -> tuple[str, str]:
    if outcome.error or not outcome.verdict:
        return "run", str(outcome.error)
    gate = outcome.verdict.open_gates[0]
    return gate.name, gate.detail
