"""Files and folders of telemetry, made into a recording."""

import re
from collections.abc import Iterator, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

from faultreel.capture.importing.formats import Unrecognised, contents
from faultreel.capture.importing.phases import clock_notes, extent, propose_onset
from faultreel.capture.importing.records import NotTelemetry, RecordFile
from faultreel.capture.tables import RunBuilder
from faultreel.errors import BadInput, MachineError
from faultreel.recording.manifest import Manifest, RunInfo, Window
from faultreel.recording.schemas import SECOND, from_rows
from faultreel.recording.store import Recording, Run, run_folder, write_manifest
from faultreel.recording.writing import new_folder, write_table

_SETTLING = 30 * SECOND  # a version that shows up this soon after its service's first was probably there all along


def import_files(
    paths: Sequence[Path], out: Path, onset: int | None = None, commits: Sequence[dict[str, Any]] = ()
) -> Recording:
    """Write a recording at `out`, or nothing at all. What was cut off, skipped or guessed is in its `problems`."""
    files = dict(_files(paths))
    with new_folder(out) as folder:
        run = Run(run_folder(folder, "incident"), RunInfo())
        with RunBuilder(run.folder) as builder:
            builder.add_rows("commits", commits)
            notes = _read_files(files, builder)
            counts = builder.finish()
        if not any(counts[table] for table in ("spans", "logs", "metrics", "events")):
            raise NotTelemetry(paths[0], "holds no telemetry")
        repeats = {"spans": builder.repeated_spans, "batches of logs or metrics": builder.repeated_batches}
        notes += [f"Repeated {what} were left out: {count:,}." for what, count in repeats.items() if count]
        write_table(run.folder, "changes", [from_rows("changes", list(_deploys(run, commits))).sort_by("time_ns")])

        window = extent(run, onset)
        start = propose_onset(run, window) if onset is None else onset
        if start is None or not window.start_ns <= start < window.end_ns:
            start = (window.start_ns + window.end_ns) // 2
            notes.append(
                "Errors and latency never clearly get worse, so the onset is just the middle of the telemetry."
            )
        notes += clock_notes(run, window)
        phases = {
            "baseline": Window(start_ns=window.start_ns, end_ns=start),
            "incident": Window(start_ns=start, end_ns=window.end_ns),
        }
        manifest = Manifest(
            scenario="imported",
            source="imported",
            problems=[note.encode(errors="replace").decode() for note in notes],  # a file's name may be any bytes
            versions={"faultreel": version("faultreel")},
            onset_proposed=onset is None,
            runs={"incident": RunInfo(phases=phases)},
        )
        write_manifest(folder, manifest)
    return Recording.open(out)


def _files(paths: Sequence[Path]) -> Iterator[tuple[Path, bool]]:
    """Each file, and whether it was named itself rather than found in a folder."""
    if not paths:
        raise BadInput("Name at least one file or folder to import.")
    for path in paths:
        if not path.exists():
            raise BadInput(f"{path} does not exist. Check the name.")
        yield from ((file, False) for file in _files_under(path, set())) if path.is_dir() else [(path, True)]


def _files_under(folder: Path, visited: set[Path]) -> Iterator[Path]:
    """Unlike rglob, which would lose data without a word, this follows links and fails on a folder it can't read."""
    if folder.resolve() in visited:
        return
    visited.add(folder.resolve())
    try:
        for entry in sorted(folder.iterdir()):
            if entry.name.startswith("."):
                continue
            if entry.is_dir():
                yield from _files_under(entry, visited)
            elif entry.is_file():
                yield entry
    except OSError as error:
        raise BadInput(f"{folder} can't be read: {error.strerror}. Allow that, or name the files.") from error


def _read_files(files: dict[Path, bool], builder: RunBuilder) -> list[str]:
    """Notes on the files that were cut off, and on those that were skipped."""
    notes = []
    seen_events: dict[str, int] = {}
    for path, named in files.items():
        file = RecordFile(path)
        try:
            _read_file(file, builder, seen_events)
        except NotTelemetry as error:
            if named:
                raise
            notes.append(f"{error.finding}, and was skipped.")
        except MemoryError:
            raise MachineError(f"Memory ran out while reading {path}. Split it into smaller records.") from None
        else:
            if file.cut_off:
                notes.append(f"{file.cut_off}: the last record is cut off. Everything before it was kept.")
    return notes


def _read_file(file: RecordFile, builder: RunBuilder, seen_events: dict[str, int]) -> None:
    found = False
    for record in file:
        try:
            for kind, content in contents(record.content, seen_events):
                found = True
                if kind != "events":
                    builder.add_batch(kind, content, record.place)
                elif content:
                    builder.add_rows(kind, [content])
        except ValueError as error:
            if isinstance(error, Unrecognised) and not found:
                raise NotTelemetry(file.path) from error
            raise BadInput(f"{record.place}: {error}. Mend or remove this record.") from error
    if not found:
        raise NotTelemetry(file.path, "is cut off within its first record" if file.cut_off else "holds no telemetry")


def _deploys(run: Run, commits: Sequence[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """A deploy for each time that a service begins to report another version."""
    entities = run.frame("entities", ["time_ns", "name", "version"])
    versions = entities[entities["version"].ne("") & entities["time_ns"].gt(0)].drop_duplicates(["name", "version"])
    for name, rows in versions.groupby("name"):
        for old, new, time_ns in zip(rows["version"], rows["version"][1:], rows["time_ns"][1:], strict=False):
            if time_ns - rows["time_ns"].min() > _SETTLING:
                commit = _commit_of(new, commits)
                yield {"time_ns": time_ns, "kind": "deploy", "entity": name, "commit": commit, "old": old, "new": new}


def _commit_of(version: str, commits: Sequence[dict[str, Any]]) -> str:
    """The imported commit that a version such as 1.4.2-g3fa9c1e names, or ""."""
    prefixes = tuple(re.findall(r"[0-9a-f]{7,}", version.lower()))
    return next((commit["sha"] for commit in commits if commit["sha"].startswith(prefixes)), "")
