"""A recording's folder, from its making to its tables."""

import contextlib
import itertools
import shutil
from datetime import UTC, datetime
from pathlib import Path

import pyarrow.compute as pc

from faultreel.capture.tables import build_run
from faultreel.errors import BadInput
from faultreel.recording.manifest import Manifest
from faultreel.recording.store import MANIFEST, Recording, Run, run_folder, write_manifest
from faultreel.recording.writing import write_table

SIGNALS = ("spans", "logs", "metrics", "requests")


def new_folder(out: Path, scenario: str, seed: int) -> Path:
    """A folder that no other run has, even one that starts in the same second."""
    name = f"{datetime.now(UTC):%Y%m%d-%H%M%S}-seed{seed}"
    try:
        (out / scenario).mkdir(parents=True, exist_ok=True)
        folder, attempts = out / scenario / name, itertools.count(2)
        while True:
            with contextlib.suppress(FileExistsError):
                folder.mkdir()
                return folder
            folder = folder.with_name(f"{name}-{next(attempts)}")
    except OSError as error:
        raise BadInput(f"cannot write to {out}: {error.strerror}; choose another folder with --out") from None


def spool_folder(folder: Path, run: str) -> Path:
    return folder / "spool" / run


def seal(folder: Path, manifest: Manifest) -> None:
    """Turn the spools into tables. A folder in which no phase began is removed."""
    if not any(info.phases for info in manifest.runs.values()):
        shutil.rmtree(folder)
        return
    write_tables(folder, manifest)
    for name, info in manifest.runs.items() if manifest.complete else ():
        run = Run(run_folder(folder, name), info)
        manifest.problems += [f"the {name} run recorded no {signal}" for signal in SIGNALS if not run.count(signal)]
    manifest.complete &= not manifest.problems
    write_manifest(folder, manifest)
    shutil.rmtree(folder / "spool")


def write_tables(folder: Path, manifest: Manifest) -> None:
    """For each run that has none yet. Its spool goes in one step, once they are written."""
    for name, info in manifest.runs.items():
        spool, tables = spool_folder(folder, name), run_folder(folder, name)
        if spool.exists() or not tables.exists():
            build_run(spool, tables)
            if any(action.role == "remedy" for action in info.actions):
                _trim(Run(tables, info))
            shutil.rmtree(spool.rename(spool.with_name(f".{name}")))


def _trim(branch: Run) -> None:
    """A branch is played from its moves on, so the bulk of what came before the onset only takes up room."""
    if incident := branch.info.phases.get("incident"):
        for table in ("logs", "metrics", "aggregates", "processes", "connections"):
            write_table(branch.folder, table, [branch.arrow(table).filter(pc.field("time_ns") >= incident.start_ns)])


def salvage(folder: str) -> None:
    """The undo step of a killed run: keep what reached the disk, marked incomplete."""
    path = Path(folder)
    if not (path / "spool").exists():
        return
    if (path / MANIFEST).exists():
        manifest = Recording.open(path).manifest
        seal(path, manifest.model_copy(update={"problems": [*manifest.problems, "the run was killed"]}))
    else:  # the first phase would have written it
        shutil.rmtree(path)
