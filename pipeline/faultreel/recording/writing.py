"""Writing tables, and putting a file or a whole folder in place at once."""

import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from faultreel.errors import BadInput, MachineError
from faultreel.recording.schemas import ANY_SCHEMA

ROW_GROUP = 65_536
# Columns for which Parquet's dictionaries are a waste of time, by the ends of their names.
_RISING = ("_ns", "_row", "trace_no")
_UNIQUE = ("_id", "point")


def write_table(run_folder: Path, table: str, parts: Iterable[pa.Table]) -> int:
    """Write the parts, which share one schema, as <table>.parquet, and count the rows.

    Text columns may be dictionary-encoded. They are read back as plain text.
    """
    remaining = iter(parts)
    first = next(remaining, ANY_SCHEMA[table].empty_table())
    names = ANY_SCHEMA[table].names
    run_folder.mkdir(parents=True, exist_ok=True)
    paths = [path for field in ANY_SCHEMA[table] for path in leaves(field.name, field.type)]
    rows = 0
    with pq.ParquetWriter(
        run_folder / f"{table}.parquet",
        first.select(names).schema,
        compression="zstd",
        store_schema=False,
        write_statistics=[name for name in ("time_ns", "start_ns") if name in names],
        use_dictionary=[path for path in paths if not path.endswith((*_RISING, *_UNIQUE))],
        column_encoding={path: "DELTA_BINARY_PACKED" for path in paths if path.endswith(_RISING)},
        dictionary_pagesize_limit=64 << 20,
    ) as writer:
        for part in chain([first], remaining):
            writer.write_table(part.select(names), row_group_size=ROW_GROUP)
            rows += part.num_rows
    return rows


def leaves(path: str, kind: pa.DataType) -> list[str]:
    """The names that Parquet gives to the parts of a column."""
    if pa.types.is_map(kind):
        return [f"{path}.key_value.key", f"{path}.key_value.value"]
    if pa.types.is_list(kind):
        return leaves(f"{path}.list.element", kind.value_type)
    if pa.types.is_struct(kind):
        return [leaf for field in kind for leaf in leaves(f"{path}.{field.name}", field.type)]
    return [path]


def replace_file(path: Path, text: str) -> None:
    """In one step, so that a reader, or a run that is killed, finds the old text or the new."""
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        draft.write_bytes(text.encode())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def new_folder(folder: Path) -> Iterator[Path]:
    """A scratch folder that becomes `folder` if the block ends well, and is removed if it doesn't."""
    folder = folder.resolve()
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise BadInput(f"{folder} already exists, and a recording is never overwritten. Choose another folder.")
    nearest = next(place for place in (folder, *folder.parents) if place.exists())
    try:
        scratch = Path(tempfile.mkdtemp(prefix=".faultreel-", dir=nearest))
    except OSError as error:
        raise BadInput(f"Can't write {folder}: {error.strerror}. Choose another folder.") from error
    try:
        (scratch / "new").mkdir()
        yield scratch / "new"
        if nearest == folder:  # it may be a mount point or the current folder, which can't be replaced
            for entry in sorted((scratch / "new").iterdir(), key=Path.is_file):
                entry.replace(folder / entry.name)
        else:
            folder.parent.mkdir(parents=True, exist_ok=True)
            (scratch / "new").replace(folder)
    except OSError as error:
        raise MachineError(f"Can't write {folder}: {error}. Nothing was kept.") from error
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
