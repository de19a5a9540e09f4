"""A scenario's commits, written as a git branch of the target. Trailers say when each goes out."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from faultreel.errors import BadInput
from faultreel.git_log import read_commits
from faultreel.spec.fields import Model
from faultreel.spec.patches import Patch
from faultreel.spec.settings import DEPLOY_FOLDER, read_settings
from faultreel.spec.target import Target

MOST_COMMITS = 500
_TRAILER = re.compile(r"^(deployed|for|name):[ \t]*(\S+)[ \t]*$\n?", re.IGNORECASE | re.MULTILINE)


class Branch(Model):
    commits: str
    """A range, such as main..slow-cards. It starts from the target's source."""
    repository: str | None = None
    """The folder in a git repository that stands for the target's source. By default, the source itself."""


def read_branch(branch: Branch, target: Target, folder: Path) -> tuple[list[dict[str, Any]], list[Patch]]:
    """Its deploys, as a file would give them, and the commits after the last of them.

    A commit with no `Deployed:` trailer goes out with the next that has one, to each service that they change.
    """
    repository = folder / branch.repository if branch.repository else target.source_folder
    options = ("--first-parent", "--relative", "--binary", f"--max-count={MOST_COMMITS + 1}")
    rows = read_commits(repository, branch.commits, *options)
    if not 0 < len(rows) <= MOST_COMMITS:
        raise BadInput(
            f"'{branch.commits}' must hold 1 to {MOST_COMMITS} commits; write the older end first: main..topic"
        )
    deploys: list[dict[str, Any]] = []
    train: list[Patch] = []
    for row in rows:
        trailers = {key.lower(): value for key, value in _TRAILER.findall(row["message"])}
        train.append(
            Patch(
                name=trailers.get("name", ""),
                author=row["author"],
                message=_TRAILER.sub("", row["message"]).strip(),
                service=row["service"].strip() or next(_owners(target, row["files"]), None),
                diff=row["diff"],
            )
        )
        if "deployed" in trailers:
            deploys += _deploys(train, {"at": trailers["deployed"], "for": trailers.get("for")})
            train = []
    return deploys, train


def _deploys(train: list[Patch], when: dict[str, str | None]) -> Iterator[dict[str, Any]]:
    services = list(dict.fromkeys(patch.service for patch in train if patch.service))
    if not services:
        raise BadInput(f"it is not clear where '{train[-1].subject}' is deployed; add a 'Service:' trailer to it")
    for service in services:
        yield {"kind": "deploy", "service": service, "patch": train if service == services[0] else [], **when}


def _owners(target: Target, files: list[str]) -> Iterator[str]:
    """The entities whose module or deploy file is among these."""
    for entity in target.entity_names:
        if (target.source_folder / (own := f"{DEPLOY_FOLDER}/{entity}.yaml")).is_file():
            module = read_settings(target.source_folder, entity).module or ""
            if {own, module.replace(".", "/") + ".py"}.intersection(files):
                yield entity
