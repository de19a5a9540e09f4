"""Commits of any git repository, as rows of a recording's commits table."""

import re
from pathlib import Path
from typing import Any

from faultreel.errors import BadInput
from faultreel.git import git

_FORMAT = "%x00%H%x00%ct%x00%an%x00%(trailers:key=Service,valueonly,separator=%x2C)%x00%B%x00"
_FIELDS = _FORMAT.count("%x00")


def read_commits(repository: Path, revisions: str) -> list[dict[str, Any]]:
    """The commits in a range such as `v1..main`, oldest first. `service` is a commit's `Service:` trailer."""
    options = ["--reverse", "--patch", "--no-ext-diff", "--no-textconv", "--no-color", f"--format={_FORMAT}"]
    try:
        # Unlike the user's own, this repository's settings can't be ignored, so those that run programs are refused.
        log = git(repository, "log", *options, "--no-show-signature", "--end-of-options", revisions, "--")
    except BadInput as error:
        raise BadInput(f"cannot read '{revisions}' in {repository}: {error}; give a repository and a range") from None
    parts = log.split("\0")[1:]
    return [_row(*parts[start : start + _FIELDS]) for start in range(0, len(parts), _FIELDS)]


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
