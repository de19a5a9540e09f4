"""The commits of one recording, with a git branch for each experiment."""

import random
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from faultreel.errors import BadInput
from faultreel.git_log import read_commits
from faultreel.history.repository import Conflict, Repository
from faultreel.spec.actions import BaseAction, Deploy
from faultreel.spec.experiments import Experiment
from faultreel.spec.patches import Patch
from faultreel.spec.scenario import Scenario
from faultreel.spec.settings import deployed_entities, read_settings
from faultreel.spec.target import Target

_GAP_SECONDS = (240, 1500)


@dataclass(frozen=True)
class _Entry:
    """A commit, or else the deploy of all the commits before it."""

    patch: Patch | None = None
    step: int = -1
    at: float = 0
    seconds: int = 0


@dataclass
class GitBranch:
    deploys: dict[int, str] = field(default_factory=dict)
    """The commit for each deploy, by its number among the experiment's steps."""
    commits: list[tuple[Patch, str]] = field(default_factory=list)
    dependents: list[Patch] = field(default_factory=list)
    """Those that had to be left out too, since they change lines that a left-out commit added."""


class History:
    """A resolved scenario's patches, committed in the order that they are deployed, so that none goes out early."""

    def __init__(self, folder: Path, target: Target, scenario: Scenario, seed: int) -> None:
        self._scenario = scenario
        self._entries = _dated(_in_order(scenario, random.Random(f"history/{seed}")), random.Random(f"dates/{seed}"))
        first = self._entries[0].seconds if self._entries else int(time.time())
        self.repository = Repository.create(folder, target.source_folder, first - 86_400, target.setup)
        self._originals: dict[str, str] = {}
        self._branches: dict[str, GitBranch] = {}
        self.incident = self._commit(self._entries, frozenset())
        self._originals = {patch.diff: sha for patch, sha in self.incident.commits}
        _check_settings(self.repository.checkout(self._head(self.incident)))

    def branch(self, experiment: Experiment) -> GitBranch:
        if not (experiment.without or experiment.remedy):
            return self.incident
        if experiment.name not in self._branches:
            steps = experiment.steps(self._scenario)
            added = _entries((number, action) for number, (role, action) in steps.items() if role == "remedy")
            entries = [*self._entries, *(replace(each, seconds=int(time.time())) for each in added)]
            self._branches[experiment.name] = self._commit(entries, experiment.without)
        return self._branches[experiment.name]

    def separable(self, names: frozenset[str]) -> frozenset[str]:
        """Of these changes, the ones that can be left out while all the rest stay in."""
        while dependents := self._commit(self._entries, names).dependents:
            earlier = [patch for patch, _ in self.incident.commits]
            earlier = earlier[: earlier.index(dependents[0])]
            names -= {[each for each in earlier if each.name in names and each.files & dependents[0].files][-1].name}
        return names

    def commit_rows(self, branch: GitBranch) -> list[dict[str, Any]]:
        return read_commits(self.repository.folder, f"{self.repository.base}..{self._head(branch)}")

    def bundle(self, path: Path) -> None:
        heads = {"incident": self.incident} | self._branches
        self.repository.bundle(path, {name: self._head(branch) for name, branch in heads.items()})

    def _head(self, branch: GitBranch) -> str:
        return branch.commits[-1][1] if branch.commits else self.repository.base

    def _commit(self, entries: list[_Entry], without: frozenset[str]) -> GitBranch:
        branch, whole = GitBranch(), iter(self.incident.commits if self._originals else ())
        for entry in entries:
            head = self._head(branch)
            if (patch := entry.patch) is None:
                branch.deploys[entry.step] = head
                continue
            # Up to the first commit that is left out, the history is the incident's.
            if (same := next(whole, None)) and patch.name not in without:
                branch.commits.append(same)
                continue
            whole = iter(())
            try:
                applied = _emptied(patch) if patch.name in without else patch
                sha = self.repository.commit(head, applied, entry.seconds, self._originals.get(patch.diff))
            except Conflict as conflict:
                if not without:
                    raise BadInput(f"{conflict}; change other lines, or put the patches in another order") from None
                branch.dependents.append(patch)
                sha = self.repository.commit(head, _emptied(patch), entry.seconds)
            branch.commits.append((patch, sha))
        return branch


def _entries(steps: Iterable[tuple[int, BaseAction]]) -> Iterator[_Entry]:
    for number, action in steps:
        if isinstance(action, Deploy):
            yield from map(_Entry, action.commits)
            yield _Entry(step=number, at=action.at if action.is_before_the_window else 0)


def _in_order(scenario: Scenario, chance: random.Random) -> list[_Entry]:
    """A commit with no deploy of its own goes anywhere before the first that might build on it."""
    entries = list(_entries(enumerate(action for _, action in scenario.timeline)))
    for patch in reversed(scenario.commits):
        near = (place for place, each in enumerate(entries) if each.patch and each.patch.files & patch.files)
        latest = next(near, len(entries))
        # Between releases, so that each deploy is of its own last commit.
        places = [0, *(place + 1 for place, each in enumerate(entries[:latest]) if each.patch is None)]
        entries.insert(chance.choice(places), _Entry(patch))
    return [*entries, *map(_Entry, scenario.unreleased)]


def _dated(entries: list[_Entry], chance: random.Random) -> list[_Entry]:
    now = clock = int(time.time())
    dated = []
    for entry in reversed(entries):
        clock = clock - chance.randint(*_GAP_SECONDS) if entry.patch else min(clock, now + int(entry.at))
        dated.append(replace(entry, seconds=clock))
    return dated[::-1]


def _emptied(patch: Patch) -> Patch:
    return patch.model_copy(update={"message": f"Rebuild {patch.service or 'everything'}", "diff": ""})


def _check_settings(checkout: Path) -> None:
    """A patch that breaks a deploy file is refused now, and not in mid-run."""
    for entity in deployed_entities(checkout):
        read_settings(checkout, entity)
