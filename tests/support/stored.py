"""Copies of the real recordings under tests/fixtures, which a test may alter."""

import shutil
from collections.abc import Callable
from pathlib import Path

import pyarrow as pa

from faultreel.paths import BUNDLED, SHIPPED_PREFIX
from faultreel.recording.manifest import Manifest
from faultreel.recording.store import Recording, Run, write_manifest
from faultreel.recording.writing import write_table

RECORDINGS = Path(__file__).parents[1] / "fixtures/recordings"
# Their causes were tested. slow-cards has its whole incident, and the others only their requests and promises.
EXPERIMENTS = RECORDINGS.with_name("experiments")


def stored(name: str, tmp_path: Path) -> Recording:
    (source,) = RECORDINGS.parent.glob(f"*/{name}")
    return Recording.open(shutil.copytree(source, tmp_path / name))


def shipped(scenario: str) -> Recording:
    """The bundled one, whatever else has been recorded in this checkout."""
    (folder,) = BUNDLED.glob(f"recorded/{scenario}/{SHIPPED_PREFIX}*")
    return Recording.open(folder)


def with_manifest(recording: Recording, change: Callable[[Manifest], object]) -> Recording:
    manifest = recording.manifest.model_copy(deep=True)
    change(manifest)
    write_manifest(recording.folder, manifest)
    return Recording.open(recording.folder)


def with_table(recording: Recording, run: Run, table: str, rows: pa.Table) -> Recording:
    write_table(run.folder, table, [rows])
    return with_manifest(recording, lambda _: None)


def unmeasured(recording: Recording) -> Recording:
    """Without its saved results, so that it is measured again on the traces that it has."""
    for name in ("measurement.json", "label.yaml", "verdict.json"):
        (recording.folder / name).unlink(missing_ok=True)
    return Recording.open(recording.folder)


def without_its_fault(recording: Recording) -> Recording:
    """The control run takes the incident's place, with the incident's actions: a culprit that did nothing."""
    shutil.copytree(recording.folder / "control", recording.folder / "incident", dirs_exist_ok=True)
    phases = recording.manifest.runs["control"].phases
    return unmeasured(with_manifest(recording, lambda manifest: setattr(manifest.runs["incident"], "phases", phases)))
