"""Put verified recordings with accepted labels into the bundled library, thinned and packed.

    python tools/ship_library.py SOURCE... [--spans N | --whole] [--note TEXT] [--out DIR]

A source is a recording, or a folder to search. Each scenario's newest replaces the one that the library has.
Nothing is written unless every copy still verifies, holds nothing of this machine, and fits the caps.
"""

import argparse
import getpass
import re
import shutil
import socket
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import pyarrow as pa

from faultreel.analysis.label import current_label
from faultreel.datasets.export import is_exported_by_default
from faultreel.datasets.thinning import thin
from faultreel.git import git
from faultreel.paths import BUNDLED, SHIPPED_PREFIX, cache_dir
from faultreel.recording.packing import pack
from faultreel.recording.schemas import ANY_SCHEMA, SCHEMAS
from faultreel.recording.store import HISTORY, MANIFEST, Recording, write_manifest
from faultreel.redaction.by_shape import SHAPES
from faultreel.redaction.host import HOME_FOLDER
from faultreel.spec.actions import Surge
from faultreel.spec.scenario import Scenario
from faultreel.verification.verify import verify

CAPS = {"cascades": 25_000_000, "episodes": 15_000_000, "whole recordings": 15_000_000}
SPANS = 5000  # about ten times what a task of the default size shows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sources", nargs="+", type=Path, metavar="SOURCE")
    parser.add_argument("--spans", type=int, default=SPANS, help="how many to keep of each incident run")
    parser.add_argument("--whole", dest="spans", action="store_const", const=None, help="keep every span")
    parser.add_argument("--note", action="append", default=[], help="what users of the recordings should know")
    parser.add_argument("--out", type=Path, default=BUNDLED / "recorded", help="the library")
    options = parser.parse_args()
    if problems := ship(options.sources, options.out, options.spans, options.note):
        sys.exit("\n".join([*problems, "Nothing was written."]))


def ship(sources: list[Path], library: Path, spans: int | None, notes: Sequence[str] = ()) -> list[str]:
    """What stood in the way, if anything did."""
    chosen, problems = _newest_accepted(sources)
    with tempfile.TemporaryDirectory() as scratch:
        copies = {}
        for variant, whole in chosen.items():
            name = whole.manifest.scenario
            folder = Path(scratch, name, SHIPPED_PREFIX + whole.folder.resolve().name.removeprefix(SHIPPED_PREFIX))
            problems += _failed_gates(whole)  # which also brings its measurement up to date
            copies[variant] = copy = pack(_copy(whole, folder, spans, notes))
            problems += [*_failed_gates(copy), *(f"{name}: {each}" for each in private_text(copy))]
            kept = copy.manifest.thinned or 1
            print(f"{name:<36}{_group(copy):<18}{_size(copy) / 1e6:5.2f} MB  {kept:4.0%} of its traces")
        before = [Recording.open(folder) for folder in library.glob(f"*/{SHIPPED_PREFIX}*")]
        staying = [each for each in before if _variant(each) not in copies]
        problems += _over_the_caps([*staying, *copies.values()])
        if problems:
            return problems
        for replaced in set(before) - set(staying):
            shutil.rmtree(replaced.folder)
        shutil.copytree(scratch, library, dirs_exist_ok=True)
    return []


def _copy(whole: Recording, folder: Path, spans: int | None, notes: Sequence[str]) -> Recording:
    if spans is None:
        shutil.copytree(whole.folder, folder, ignore=shutil.ignore_patterns("report.html", "task", ".*"))
    else:
        thin(whole, folder, min(1, spans / whole.incident.count("spans")))
    manifest = Recording.open(folder).manifest
    write_manifest(folder, manifest.model_copy(update={"notes": [*manifest.notes, *notes]}))
    return Recording.open(folder)


def _newest_accepted(sources: list[Path]) -> tuple[dict[tuple[str, ...], Recording], list[str]]:
    found, problems = [], []
    for source in sources:
        recordings = [Recording.open(path.parent) for path in source.rglob(MANIFEST)]
        ready = [each for each in recordings if each.verified and current_label(each).accepted]
        for name in sorted(
            {each.manifest.scenario for each in recordings} - {each.manifest.scenario for each in ready}
        ):
            print(f"{name:<36}left out: no run in {source} is verified and has an accepted label")
        if not ready:
            problems.append(f"{source} has nothing to ship. Read `faultreel label REC`, and accept it with --accept.")
        found += ready
    found.sort(key=lambda each: (each.manifest.scenario, each.incident.info.extent.start_ns))
    return {_variant(each): each for each in found}, problems


def _variant(recording: Recording) -> tuple[str, ...]:
    """Where the seed chooses the crowd, it chooses the answer too, so the library has a recording of each."""
    manifest = recording.manifest
    faults = recording.as_model(Scenario, manifest.spec).faults
    return manifest.scenario, *(fault.crowd(manifest.seed) for fault in faults if isinstance(fault, Surge))


def _failed_gates(recording: Recording) -> list[str]:
    which = f"{recording.manifest.scenario}, {'thinned' if recording.manifest.thinned else 'whole'}"
    return [f"{which}: {gate.name}: {gate.detail}" for gate in verify(recording).open_gates]


def _group(recording: Recording) -> str:
    if not recording.manifest.thinned:
        return "whole recordings"
    return "cascades" if is_exported_by_default(recording) else "episodes"


def _size(recording: Recording) -> int:
    return sum(path.stat().st_size for path in recording.folder.rglob("*") if path.is_file())


def _over_the_caps(library: list[Recording]) -> Iterator[str]:
    for group, cap in CAPS.items():
        sizes = [_size(each) for each in library if _group(each) == group]
        print(f"{len(sizes)} {group}: {sum(sizes) / 1e6:.2f} of {cap / 1e6:.0f} MB")
        if sum(sizes) > cap:
            yield f"The {group} are {(sum(sizes) - cap) / 1e6:.2f} MB over their cap. Lower --spans."


def private_text(recording: Recording) -> Iterator[str]:
    """Where it holds a path, the user or the host name of this machine, or what looks like a secret."""
    scratch = [tempfile.gettempdir()] if recording.manifest.runtime == "local" else []  # a container has its own
    folders = {str(each) for each in (Path.home(), BUNDLED, sys.prefix, cache_dir(), *scratch)} - {"/"}
    names = "|".join(map(re.escape, [getpass.getuser(), socket.gethostname()]))
    patterns = {
        "a path": re.compile(rf"(?<![\w.-])(?:{'|'.join(map(re.escape, folders))})/|{HOME_FOLDER.pattern}"),
        # Such names may be ordinary words, so they count only as a value or a part of an address.
        "a name": re.compile(rf"""(?m)(?:^|["'=@]|://)(?:{names})(?:$|["'@:,&]|(?<=\w) \w+=)"""),
    }
    for place, text in _texts(recording):
        for what, pattern in patterns.items():
            if match := pattern.search(text):
                yield f"{place} holds {what} of this machine: {text[max(match.start() - 40, 0) : match.end() + 40]!r}"
        for shape in SHAPES:
            if shape.kind == "secret" and (found := next(shape.find(text), None)):
                yield f"{place} holds what looks like a secret, after {text[max(found[1] - 40, 0) : found[1]]!r}"


def _texts(recording: Recording) -> Iterator[tuple[str, str]]:
    for path in sorted([*recording.folder.glob("*.json"), *recording.folder.glob("*.yaml")]):
        yield path.name, path.read_text(encoding="utf-8")
    with tempfile.TemporaryDirectory() as clone:
        git(Path(clone), "clone", "--quiet", "--mirror", str((recording.folder / HISTORY).resolve()), ".")
        yield HISTORY, git(Path(clone), "log", "--all", "--patch", "--format=fuller")
    for table in {*SCHEMAS, recording.incident.all_spans}:
        schema, runs = ANY_SCHEMA[table], recording.runs.values()
        rows = pa.concat_tables(run.arrow(table).cast(schema) for run in runs if table in (*SCHEMAS, run.all_spans))
        for name in schema.names:
            # A point's text is in `attributes` too.
            if not name.endswith(("_id", "point")):
                yield f"{table}.{name}", "\n".join(_distinct_text(rows[name].combine_chunks()))


def _distinct_text(values: pa.Array) -> Iterator[str]:
    if pa.types.is_struct(values.type):
        for part in values.flatten():
            yield from _distinct_text(part)
    elif pa.types.is_nested(values.type):
        yield from _distinct_text(values.values)
    elif values.type in (pa.string(), pa.binary()):
        yield from (each.decode(errors="replace") for each in values.unique().cast(pa.binary()).to_pylist())


if __name__ == "__main__":
    main()
