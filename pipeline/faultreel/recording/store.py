"""Finding a recording, opening it, and reading its tables."""

import difflib
import hashlib
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import BaseModel, ValidationError

from faultreel.errors import BadInput
from faultreel.paths import BUNDLED, is_shipped
from faultreel.recording.manifest import FORMAT_VERSION, Manifest, RunInfo
from faultreel.recording.schemas import ANY_SCHEMA, OUTLINE, SCHEMAS, with_columns
from faultreel.recording.writing import leaves, replace_file

M = TypeVar("M", bound=BaseModel)

MANIFEST, HISTORY, VERDICT = "manifest.json", "history.bundle", "verdict.json"
_RESTORE = "Restore it from a copy, or record or import it again."
_LONG_AND_REPEATED = ("resource", "envelope")
_FEW_VALUES = (
    *("service", "entity", "instance", "version", "name", "kind", "peer", "system", "scope", "status_message"),
    *("severity", "unit", "temporality", "side"),
)


@dataclass(frozen=True, eq=False)
class Run:
    """The tables of one run: the incident, its control, or a branch.

    With `categorical=True`, columns of few distinct values (service, name, kind...) come dictionary-encoded,
    which is several times smaller and faster on a large run.
    """

    folder: Path
    info: RunInfo
    checksums: dict[str, str] = field(default_factory=dict, repr=False)
    _intact: set[str] = field(default_factory=set, init=False, repr=False)

    def arrow(self, table: str, columns: Sequence[str] | None = None, *, categorical: bool = False) -> pa.Table:
        with self._open(table, columns, _FEW_VALUES * categorical) as file:
            return with_columns(table, file.read(columns), columns).unify_dictionaries()

    def frame(self, table: str, columns: Sequence[str] | None = None, *, categorical: bool = False) -> pd.DataFrame:
        """The table in pandas. Each value of `attributes` is a dict."""
        frame: pd.DataFrame = self.arrow(table, columns, categorical=categorical).to_pandas(maps_as_pydicts="lossy")
        return frame

    def batches(
        self, table: str, columns: Sequence[str] | None = None, *, categorical: bool = False
    ) -> Iterator[pa.RecordBatch]:
        """The table in row order, a piece at a time."""
        with self._open(table, columns, _FEW_VALUES * categorical) as file:
            for group in range(file.num_row_groups):
                yield from with_columns(table, file.read_row_group(group, columns), columns).to_batches()

    def take(self, table: str, rows: Sequence[int] | pa.Array, columns: Sequence[str] | None = None) -> pa.Table:
        """The given rows, in row order, reading only the pieces that hold them."""
        wanted = pa.array(rows, pa.int64()).sort().to_numpy()
        with self._open(table, columns) as file:
            parts, first = [file.schema_arrow.empty_table()], 0
            for group in range(file.num_row_groups):
                size = file.metadata.row_group(group).num_rows
                low, high = wanted.searchsorted([first, first + size])
                if high > low:
                    parts.append(file.read_row_group(group, columns).take(wanted[low:high] - first))
                first += size
        return pa.concat_tables(with_columns(table, part, columns) for part in parts).unify_dictionaries()

    def coded(self, table: str, column: str) -> Iterator[pa.Array]:
        """One column, a piece at a time, with all its text dictionary-encoded, in attributes too."""
        with self._open(table, [column], leaves(column, ANY_SCHEMA[table].field(column).type)) as file:
            for group in range(file.num_row_groups):
                yield from file.read_row_group(group, [column])[column].chunks

    @property
    def all_spans(self) -> str:
        """The table that has a row for every span, even after thinning."""
        return OUTLINE if f"{OUTLINE}.parquet" in self.checksums else "spans"

    def count(self, table: str) -> int:
        with self._open(table, None) as file:
            return int(file.metadata.num_rows)

    def _open(self, table: str, columns: Sequence[str] | None, encoded: Sequence[str] = ()) -> pq.ParquetFile:
        if table not in ANY_SCHEMA:
            raise BadInput(f"A recording has no table {table!r}. It has {', '.join(SCHEMAS)}.")
        names = ANY_SCHEMA[table].names
        if isinstance(columns, str):
            raise BadInput(f"Give the columns as a list, such as [{columns!r}].")
        if unknown := [column for column in columns or () if column not in names]:
            raise BadInput(f"The {table} table has no column {unknown[0]!r}. It has {', '.join(names)}.")
        path = self.folder / f"{table}.parquet"
        if table == "promises" and path.name not in self.checksums and not path.exists():  # format 1 had none
            pq.write_table(SCHEMAS[table].empty_table(), empty := pa.BufferOutputStream())
            return pq.ParquetFile(pa.BufferReader(empty.getvalue()))
        if table not in self._intact:
            _check_file(path, self.checksums.get(path.name))
            self._intact.add(table)
        dictionaries = (*_LONG_AND_REPEATED, *encoded)
        try:
            stored = pq.read_schema(path).names if table == OUTLINE else names  # an older outline has fewer columns
            return pq.ParquetFile(
                path, read_dictionary=[each for each in dictionaries if each.partition(".")[0] in stored]
            )
        except (pa.ArrowException, OSError, KeyError) as error:
            raise BadInput(f"{path} is damaged: {error}. {_RESTORE}") from error


@dataclass(frozen=True, eq=False)
class Recording:
    folder: Path
    manifest: Manifest = field(repr=False)
    incident: Run = field(repr=False)
    control: Run | None = field(repr=False)
    branches: dict[str, Run] = field(repr=False)

    @classmethod
    def open(cls, folder: Path | str) -> "Recording":
        folder = Path(folder)
        manifest = _read_manifest(folder)
        runs = {}
        for name, info in manifest.runs.items():
            place = run_folder(Path(), name)
            sums = {Path(file).name: value for file, value in manifest.checksums.items() if Path(file).parent == place}
            runs[name] = Run(folder / place, info, sums)
        if "incident" not in runs:
            raise BadInput(f"{folder / MANIFEST} lists no incident run. {_RESTORE}")
        return cls(folder, manifest, runs.pop("incident"), runs.pop("control", None), runs)

    @property
    def runs(self) -> dict[str, Run]:
        return {"incident": self.incident, **({"control": self.control} if self.control else {}), **self.branches}

    @property
    def fingerprint(self) -> str:
        """The seed of every choice made for a task. It is the same for every copy of a recording, and says nothing."""
        checksums = sorted(self.incident.checksums.items())
        return hashlib.sha256(repr((self.manifest.seed, checksums)).encode()).hexdigest()

    @property
    def can_be_measured(self) -> bool:
        """False where it was thinned with no outline, as format 1 did it."""
        return not self.manifest.thinned or self.incident.all_spans == OUTLINE

    @property
    def is_fault_free(self) -> bool:
        manifest = self.manifest
        faults = any(action.role == "fault" for action in self.incident.info.actions)
        return manifest.source == "recorded" and not (manifest.injected_at or manifest.suspects or faults)

    @property
    def verified(self) -> bool:
        """Whether the last `faultreel verify` passed it. This picks among runs; tasks and episodes run the gates."""
        try:
            return json.loads((self.folder / VERDICT).read_bytes())["verified"] is True
        except (OSError, ValueError, LookupError, TypeError):
            return False

    def as_model(self, model: type[M], fields: object) -> M:
        """A part of the manifest's spec or target, which are read only by those who need them."""
        return _validated(model, fields, self.folder / MANIFEST)

    def check(self) -> None:
        """Raise BadInput if any file is missing or has changed. A table is also checked when it is first read."""
        for file, checksum in self.manifest.checksums.items():
            _check_file(self.folder / file, checksum)


def run_folder(recording_folder: Path, run: str) -> Path:
    return recording_folder / run if run in ("incident", "control") else recording_folder / "branches" / run


def write_manifest(folder: Path, manifest: Manifest) -> None:
    """Write the manifest in one step, with the checksums of the tables and the history as they are now."""
    files = [file for run in manifest.runs for file in run_folder(folder, run).glob("*.parquet")]
    files += folder.glob(HISTORY)
    checksums = {file.relative_to(folder).as_posix(): _checksum(file) for file in sorted(files)}
    summed = manifest.model_copy(update={"checksums": checksums})
    replace_file(folder / MANIFEST, summed.model_dump_json(indent=2) + "\n")


def recorded_runs() -> dict[str, list[Path]]:
    """Each scenario's recordings: the user's own, newest first, and then the bundled one."""
    found: dict[str, list[Path]] = {}
    for root in dict.fromkeys([Path.cwd().resolve() / "recorded", BUNDLED / "recorded"]):
        for manifest in sorted(root.glob(f"*/*/{MANIFEST}")):
            found.setdefault(manifest.parent.parent.name, []).append(manifest.parent)
    return {name: sorted(runs, key=_precedence) if len(runs) > 1 else runs for name, runs in sorted(found.items())}


def newest_verified(folders: Sequence[Path]) -> Recording | None:
    return next((recording for recording in map(Recording.open, folders) if recording.verified), None)


def find_recording(name_or_path: Path | str) -> Recording:
    """A recording's folder, or a scenario's name for its newest verified run."""
    name, path = str(name_or_path), Path(name_or_path)
    if (path / MANIFEST).is_file():
        return Recording.open(path)
    known = recorded_runs()
    if (name := name.lower() if name.lower() in known else name) in known:
        if recording := newest_verified(known[name]):
            return recording
        raise BadInput(f"No run of {name} is verified. Name a run by its folder, such as {known[name][0]}.")
    if path.exists():
        return Recording.open(path)
    close = difflib.get_close_matches(name, known, n=1)
    fix = f"Did you mean {close[0]}?" if close else "Make one with `faultreel record` or `faultreel import`."
    raise BadInput(f"{name} is neither a recording's folder nor a recorded scenario. {fix}")


def _precedence(folder: Path) -> tuple[bool, int]:
    """Age is by the recorded clock, since a copy or a checkout changes the times of files."""
    try:
        return is_shipped(folder), -_read_manifest(folder).runs["incident"].extent.start_ns
    except (BadInput, KeyError):
        return is_shipped(folder), 0


def _read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    if not path.is_file():
        inner = sorted(folder.glob(f"*/{MANIFEST}"))
        fix = f"Did you mean {inner[-1].parent}?" if inner else "Name a folder that `record` or `import` wrote."
        cause = f"is not a recording: it has no {MANIFEST}" if folder.exists() else "does not exist"
        raise BadInput(f"{folder} {cause}. {fix}")
    try:
        fields = json.loads(path.read_text(encoding="utf-8-sig"))
        version = fields.get("format_version") if isinstance(fields, dict) else None
        if isinstance(version, int) and version > FORMAT_VERSION:
            raise BadInput(
                f"{folder} is in recording format {version}, and this Faultreel reads up to {FORMAT_VERSION}. "
                "Upgrade Faultreel."
            )
        return _validated(Manifest, fields, path)
    except (OSError, ValueError, RecursionError) as error:
        raise BadInput(f"{path} can't be read: {error}. {_RESTORE}") from error


def _validated(model: type[M], fields: object, path: Path) -> M:
    try:
        return model.model_validate(fields)
    except ValidationError as error:
        problem = error.errors()[0]
        place = ".".join(map(str, (model.__name__.lower(), *problem["loc"])))
        raise BadInput(f"{path} is damaged at {place}: {problem['msg']}. {_RESTORE}") from error


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _check_file(path: Path, expected: str | None) -> None:
    if not path.is_file():
        raise BadInput(f"{path} is missing. {_RESTORE}")
    if expected and _checksum(path) != expected:
        raise BadInput(f"{path} is damaged or was edited: its checksum differs from the manifest's. {_RESTORE}")
