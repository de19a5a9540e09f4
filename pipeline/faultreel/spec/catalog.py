"""The scenarios that can be named."""

from pathlib import Path
from typing import NamedTuple

from faultreel.errors import BadInput
from faultreel.spec.loading import load_spec, scenario_files
from faultreel.spec.needs import runtimes_for


class Summary(NamedTuple):
    name: str
    runtime: str
    """The lightest runtime that can run it."""
    description: str
    path: Path


def summaries() -> list[Summary]:
    return [_summarise(name, path) for name, path in scenario_files().items()]


def _summarise(name: str, path: Path) -> Summary:
    try:
        spec = load_spec(str(path), apply_patches=False)
    except BadInput:
        return Summary(name, "-", f"not valid: see `faultreel check {name}`", path)
    return Summary(name, runtimes_for(spec.needs)[0], " ".join(spec.scenario.description.split()), path)
