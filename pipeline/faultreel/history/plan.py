"""The commits of one recording: a branch for the incident, and one for its control."""

import random
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from faultreel.history.log import read_commits
from faultreel.history.repository import Repository
from faultreel.spec.actions import Deploy
from faultreel.spec.patches import Patch
from faultreel.spec.scenario import Scenario
from faultreel.spec.settings import deployed_entities, read_settings
from faultreel.spec.target import Target

_GAP_SECONDS = (240, 1500)


@dataclass
class GitBranch:
    name: str
    deploys: dict[int, str] = field(default_factory=dict)
    """The commit for each deploy, by its place in the scenario's timeline."""


@dataclass(frozen=True)
class History:
    repository: Repository
    incident: GitBranch
    control: GitBranch
    culprit: str | None

    def commit_rows(self, branch: GitBranch) -> list[dict[str, Any]]:
        return read_commits(self.repository.folder, f"{self.repository.base}..{branch.name}")


def build_history(folder: Path, target: Target, scenario: Scenario, seed: int) -> History:
    """Commit a resolved scenario's patches in the order that they are deployed, so that none goes out early."""
    chance = random.Random(f"history/{seed}")
    timeline = scenario.timeline
    entries: list[tuple[int | None, Patch]] = [
        (step, action.patch.model_copy(update={"service": action.service}))
        for step, (_, action) in enumerate(timeline)
        if isinstance(action, Deploy)
    ]
    for patch in scenario.commits:
        entries.insert(chance.randint(0, len(entries)), (None, patch))
    gaps = [chance.randint(*_GAP_SECONDS) for _ in range(len(entries) + 1)]
    clock = int(time.time()) - sum(gaps)

    repository = Repository.create(folder, target.source_folder, clock - 86_400, target.setup)
    incident, control = GitBranch("incident"), GitBranch("control")
    heads = dict.fromkeys((incident.name, control.name), repository.base)
    for name, head in heads.items():
        repository.point(name, head)
    culprits = []
    for (step, patch), gap in zip(entries, gaps, strict=False):
        clock += gap
        is_fault = step is not None and timeline[step][0] == "fault"
        for branch, applied in ((incident, patch), (control, _harmless(patch) if is_fault else patch)):
            heads[branch.name] = repository.commit(branch.name, heads[branch.name], applied, clock)
            if step is not None:
                branch.deploys[step] = heads[branch.name]
        if is_fault:
            culprits.append(heads[incident.name])
    _check_settings(repository.checkout(heads[incident.name]))
    return History(repository, incident, control, culprits[0] if culprits else None)


def _harmless(culprit: Patch) -> Patch:
    return culprit.model_copy(update={"message": f"Rebuild {culprit.service}", "diff": ""})


def _check_settings(checkout: Path) -> None:
    """A patch that breaks a deploy file is refused now, and not in mid-run."""
    for entity in deployed_entities(checkout):
        read_settings(checkout, entity)
