"""Write a culprit by editing a checkout of the target's source."""

import shutil
import tempfile
import time
from pathlib import Path

from faultreel.authoring.proposal import CULPRIT_FILE
from faultreel.errors import BadInput
from faultreel.history.repository import Repository
from faultreel.spec.target import Target

CHECKOUT = "checkout"


def make_checkout(target: Target, scenario_folder: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        repository = _first_commit(target, scratch)
        shutil.copytree(repository.checkout(repository.base), scenario_folder / CHECKOUT, symlinks=True)


def capture_patch(target: Target, scenario_folder: Path, message: str, author: str) -> Path:
    """Write what the checkout changes, against the target's source, as the scenario's culprit."""
    checkout, path = scenario_folder / CHECKOUT, scenario_folder / CULPRIT_FILE
    if not checkout.is_dir():
        raise BadInput(f"there is no {checkout}; make a scenario that has one with `faultreel new --fault commit`")
    subject, _, body = message.strip().partition("\n")
    if not subject or not author.isprintable() or not author.strip():
        raise BadInput("give the commit a --message, and an --author of one line")
    with tempfile.TemporaryDirectory() as scratch:
        diff = _first_commit(target, scratch).changes_in(checkout.resolve())
    if not diff:
        raise BadInput(f"nothing in {checkout} differs from the source of {target.name}; edit it first")
    path.write_text(f"From: {author}\nSubject: {subject}\n\n{body.strip()}\n\n{diff}", encoding="utf-8")
    return path


def _first_commit(target: Target, scratch: str) -> Repository:
    return Repository.create(Path(scratch), target.source_folder, int(time.time()), target.setup)
