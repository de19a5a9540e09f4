"""Run git, unaffected by the user's own configuration."""

import os
import subprocess
from collections.abc import Mapping
from pathlib import Path

from faultreel.errors import BadInput, MachineError


def git(folder: Path, *arguments: str, stdin: str = "", env: Mapping[str, str] | None = None) -> str:
    """Git's output. If git refuses, BadInput carries its complaint."""
    # Hooks, signing and line-end settings would change the commits; a stray GIT_DIR would redirect them.
    isolated = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    isolated |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", "LC_ALL": "C", **(env or {})}
    command = ["git", "-C", str(folder), "-c", "core.quotePath=false", *arguments]
    try:
        done = subprocess.run(command, input=stdin.encode(), capture_output=True, env=isolated, check=False)
    except FileNotFoundError:
        raise MachineError("git was not found; install it and try again") from None
    if done.returncode:
        complaints = done.stderr.decode(errors="replace").strip().splitlines()
        raise BadInput("; ".join(line.removeprefix("error: ").removeprefix("fatal: ") for line in complaints[:3]))
    return done.stdout.decode(errors="replace")
