"""Write a new scenario's folder."""

import json
import os
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import yaml

from faultreel.authoring.patching import make_checkout
from faultreel.authoring.placeholder import placeholder_task
from faultreel.authoring.proposal import (
    DIFFICULTIES,
    FAULTS,
    CallGraph,
    Fields,
    Proposal,
    fault_actions,
    paging_rules,
    propose,
)
from faultreel.errors import BadInput
from faultreel.recording.writing import new_folder
from faultreel.spec.fields import suggestion
from faultreel.spec.loading import SCENARIO_FILE
from faultreel.spec.target import Target, load_target
from faultreel.tasks.output import write_files
from faultreel.templating import render

TARGET_FILE = "target.yaml"


@dataclass(frozen=True)
class Wish:
    name: str
    origin: str
    services: tuple[str, ...] = ()
    fault: str = "pause"
    difficulty: str = "medium"
    distractors: int = 12
    target: str | None = None
    """By default the shop, unless it lacks one of the services."""


def scaffold(wish: Wish, parent: Path) -> Path:
    """Make `parent/<name>`, whole or not at all."""
    _check(wish)
    folder = parent / wish.name
    if folder.exists() or folder.is_symlink():
        raise BadInput(f"{folder} exists already; choose another name, or remove it")
    target = load_target(wish.target or "shop")
    unknown = [name for name in (wish.origin, *wish.services) if name not in target.entity_names]
    if unknown and (wish.target or not wish.services):
        raise BadInput(f"{target.name} has no '{unknown[0]}'; {suggestion(unknown[0], target.entity_names)}")
    with new_folder(folder) as draft:
        if unknown:
            _for_own_services(wish, draft)
        else:
            _for_known_target(wish, target, draft, folder)
    return folder


def _check(wish: Wish) -> None:
    for name in (wish.name, wish.origin, *wish.services):
        if not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,62}", name):
            raise BadInput(f"'{name}' is not a valid name; use up to 63 lower-case letters, digits, - and _")
    if repeated := [name for name, count in Counter(wish.services).items() if count > 1]:
        raise BadInput(f"'{repeated[0]}' is in --services twice; list it once")
    if wish.services and wish.origin not in wish.services:
        raise BadInput(f"the origin '{wish.origin}' is not in --services; {suggestion(wish.origin, wish.services)}")
    for what, given, known in (("fault", wish.fault, FAULTS), ("difficulty", wish.difficulty, DIFFICULTIES)):
        if given not in known:
            raise BadInput(f"unknown {what} '{given}'; {suggestion(given, known)}")


def _for_known_target(wish: Wish, target: Target, draft: Path, folder: Path) -> None:
    proposal = propose(CallGraph(target), wish.origin, wish.fault, wish.difficulty, wish.services)
    named = wish.target or "shop"
    reference = os.path.relpath(named, folder) if Path(named).is_file() else named
    _write_scenario(draft, wish, reference, proposal)
    if wish.fault == "commit":
        make_checkout(target, draft)


def _for_own_services(wish: Wish, draft: Path) -> None:
    """The services are taken to be in order of calling, from the front door down."""
    if wish.origin == wish.services[0]:
        raise BadInput(f"list the services from the front door down, with a caller of '{wish.origin}' before it")
    if wish.fault == "commit":
        raise BadInput("--fault commit needs a target's source; fill in a target file first, and give it with --target")
    edges = list(pairwise(wish.services[wish.services.index(wish.origin) :: -1]))
    proposal = Proposal(
        fault_actions(wish.fault, wish.origin, [edges[0][1]]), [], paging_rules(wish.services[0]), edges, []
    )
    _write_scenario(draft, wish, TARGET_FILE, proposal)
    (draft / TARGET_FILE).write_text(render("scaffold/target.yaml.j2", wish=wish))
    write_files(draft / "task", placeholder_task(wish.name, wish.services, edges))


def _write_scenario(draft: Path, wish: Wish, target: str, proposal: Proposal) -> None:
    text = render(
        "scaffold/scenario.yaml.j2",
        wish=wish,
        description=FAULTS[wish.fault].format(origin=wish.origin),
        target=json.dumps(target) if "/" in target else target,
        sections={key: _flow(getattr(proposal, key)) for key in ("faults", "noise", "alerts")},
        proposal=proposal,
    )
    (draft / SCENARIO_FILE).write_text(text)


def _flow(items: Iterable[Fields]) -> list[str]:
    return [yaml.safe_dump(item, default_flow_style=True, sort_keys=False, width=1000).strip() for item in items]
