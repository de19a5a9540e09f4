"""Commits of any git repository, as rows of a recording's commits table."""

import re
import uuid
from pathlib import Path
from typing import Any

from faultreel.errors import BadInput
from faultreel.git import git

_FIELDS = ("%H", "%ct", "%an", "%(trailers:key=Service,valueonly,separator=%x2C)", "%B", "")  # the diff comes last


def read_commits(repository: Path, revisions: str, *choices: str) -> list[dict[str, Any]]:
    """The commits in a range such as `v1..main`, oldest first. `service` is a commit's `Service:` trailer."""
    boundary = uuid.uuid4().hex  # a diff may hold any byte, even NUL
    options = [
        "--reverse",
        "--patch",
        "--no-ext-diff",
        "--no-textconv",
        "--no-color",
        "--src-prefix=a/",
        "--dst-prefix=b/",
    ]
    options.append("--format=tformat:" + "".join(boundary + field for field in _FIELDS))
    try:
        # Unlike the user's own, this repository's settings can't be ignored, so those that run programs are refused.
        log = git(repository, "log", *options, *choices, "--no-show-signature", "--end-of-options", revisions, "--")
    except BadInput as error:
        raise BadInput(f"cannot read '{revisions}' in {repository}: {error}; give a repository and a range") from None
    parts = log.split(boundary)[1:]
    return [_row(*parts[start : start + len(_FIELDS)]) for start in range(0, len(parts), len(_FIELDS))]


def _row(sha: str, seconds: str, author: str, service: str, message: str, diff: str) -> dict[str, Any]:
    return {
        "sha": sha,
        "time_ns": int(seconds) * 10**9,
        "author": author,
        "service": service,
        "message": re.sub(r"^Service: .*$", "", message, flags=re.MULTILINE).strip(),
        "files": re.findall(r"^diff --git .* \"?b/(.*?)\"?$", diff, flags=re.MULTILINE),
        "diff": diff.lstrip("\n"),
    }
