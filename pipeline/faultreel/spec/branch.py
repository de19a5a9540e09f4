"""A scenario's commits, written as a git branch of the target. Trailers say when each goes out."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from faultreel.errors import BadInput
from faultreel.git_log import read_commits
from faultreel.spec.actions import Deploy
from faultreel.spec.fields import Model
from faultreel.spec.patches import Patch
from faultreel.spec.settings import deployed_entities, own_files, read_settings
from faultreel.spec.target import Target

MOST_COMMITS = 500
_TRAILER = re.compile(r"^(?<=\n)(deploy(?:ed)?|for|name):[ \t]*(.*?)[ \t]*$\n?", re.IGNORECASE | re.MULTILINE)


class Branch(Model):
    commits: str
    """A range, such as main..slow-cards. It starts from the target's source."""
    repository: str | None = None
    """The folder in a git repository that stands for the target's source. By default, the source itself."""


def read_branch(
    branch: Branch, target: Target, folder: Path, checks: Mapping[str, Any]
) -> tuple[list[Deploy], list[Patch]]:
    """Its deploys, and the commits after the last of them.

    A commit with no `Deployed:` trailer goes out with the next that has one, to each service that they change.
    """
    repository = folder / branch.repository if branch.repository else target.source_folder
    options = ("--first-parent", "--relative", "--binary", f"--max-count={MOST_COMMITS + 1}")
    rows = read_commits(repository, branch.commits, *options) if ".." in branch.commits else []
    if not 0 < len(rows) <= MOST_COMMITS:
        raise BadInput(f"'{branch.commits}' must be a range of 1 to {MOST_COMMITS} commits, such as main..topic")
    deploys: list[Deploy] = []
    train: list[Patch] = []
    for row in rows:
        trailers = {key.lower().removesuffix("ed"): value for key, value in _TRAILER.findall(row["message"])}
        train.append(
            Patch(
                name=trailers.get("name", ""),
                author=row["author"],
                message=_TRAILER.sub("", row["message"]).strip(),
                service=row["service"].strip() or next(_owners(target, row["files"]), None),
                diff=row["diff"],
            )
        )
        if "deploy" in trailers:
            release = _release(train, {"at": trailers["deploy"], "for": trailers.get("for")}, checks)
            if deploys and release[0].at < deploys[-1].at:
                raise BadInput(f"'{train[-1].subject}' is deployed before its parent; put the times in order")
            deploys, train = deploys + release, []
    return deploys, train


def _release(train: list[Patch], when: dict[str, str | None], checks: Mapping[str, Any]) -> list[Deploy]:
    services = list(dict.fromkeys(patch.service for patch in train if patch.service))
    if not services:
        raise BadInput(f"it is not clear where '{train[-1].subject}' is deployed; add a 'Service:' trailer to it")
    fields = ({"service": each, "patch": train if each == services[0] else [], **when} for each in services)
    try:
        return [Deploy.model_validate(each, context=checks) for each in fields]
    except ValidationError as error:
        complaint = error.errors()[0]["msg"].removeprefix("Value error, ")
        raise BadInput(f"in the trailers of '{train[-1].subject}', {complaint}") from None


def _owners(target: Target, files: list[str]) -> Iterator[str]:
    """The entities whose module or deploy file is among these."""
    source = target.source_folder
    for entity in sorted(set(target.entity_names).intersection(deployed_entities(source))):
        if set(files).intersection(own_files(entity, read_settings(source, entity))):
            yield entity
