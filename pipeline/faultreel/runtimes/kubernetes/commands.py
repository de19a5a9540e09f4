"""Run docker, kind and helm."""

import subprocess
from pathlib import Path

from faultreel.errors import FaultreelError, MachineError


def run(
    doing: str,
    *command: str | Path,
    stdin: str = "",
    failure: type[FaultreelError] = MachineError,
    timeout: float | None = 600,
) -> str:
    """The command's output. If it fails, the message says what it was `doing`, with the end of its complaint."""
    name = Path(command[0]).name
    try:
        done = subprocess.run(command, input=stdin, capture_output=True, errors="replace", timeout=timeout, check=False)
    except FileNotFoundError:
        raise MachineError(f"could not {doing}: {name} was not found; install it") from None
    except subprocess.TimeoutExpired:
        raise MachineError(f"could not {doing}: {name} did not finish in {timeout:g} s") from None
    if done.returncode:
        lines = [line.strip() for line in done.stderr.splitlines() if line.strip()]
        errors = [index for index, line in enumerate(lines) if line.lower().startswith("error")]
        raise failure(f"could not {doing}: {' '.join(lines[errors[0] :][:3] if errors else lines[-3:])}")
    return done.stdout
