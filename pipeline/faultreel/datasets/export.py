"""Recordings as a Harbor dataset: the tasks, dataset.toml, job configs, and the key to the tasks' names."""

import json
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path

from faultreel.datasets.audit.audit import Audit, audit_dataset
from faultreel.errors import BadInput, Refused
from faultreel.paths import is_shipped
from faultreel.recording.store import MANIFEST, Recording, find_recording, newest_verified, recorded_runs
from faultreel.redaction.scrubber import DEFAULT_DISGUISE, Disguise
from faultreel.tasks.budget import DEFAULT_BUDGET
from faultreel.tasks.causes.kind import CausesTask
from faultreel.tasks.chain.kind import ChainTask
from faultreel.tasks.chain.workdir import rendering_ahead
from faultreel.tasks.kind import TaskKind
from faultreel.tasks.kinds import BUILT_IN, usual_kind
from faultreel.tasks.layout import Files, Record
from faultreel.tasks.output import digest, write_files
from faultreel.tasks.render import Task, render_task
from faultreel.templating import render
from faultreel.verification.verify import judge, label_to_judge

KEY_FILE = "key.json"


@dataclass(frozen=True)
class Dataset:
    folder: Path
    tasks: dict[str, Record]  # by name: the scenario, and what task.toml says of it
    audit: Audit
    notes: list[str]  # what a default export took, and which of the user's own recordings it passed over


def export_dataset(
    recordings: Sequence[Recording],
    out: Path,
    budget: int | None = DEFAULT_BUDGET,
    disguise: Disguise = DEFAULT_DISGUISE,
    kind: type[TaskKind] = ChainTask,
    model_tiers: Mapping[str, str] | None = None,
) -> Dataset:
    """With no recordings, every verified one of that kind. Nothing is written unless all of them make a task."""
    chosen, notes = (recordings, []) if recordings else _verified_of_kind(kind)
    tasks: dict[str, Task] = {}
    key: dict[str, Record] = {}
    for recording in chosen:
        task = _proven_task(recording, budget, disguise, kind)
        if tasks.setdefault(task.name, task) != task:
            raise BadInput(
                f"{recording.folder} has the telemetry of {key[task.name]['run']}, with another onset or label, "
                "so their tasks would share a name. Export one of them."
            )
        manifest = recording.manifest
        key[task.name] = {
            "scenario": manifest.scenario,
            "run": recording.folder.resolve().name,
            "source": manifest.source,
        }

    with tempfile.TemporaryDirectory() as scratch:
        write_files(Path(scratch), _in_folders(list(tasks.values())))
        audit = audit_dataset(Path(scratch))
    tiers = {audited.name: (audited.tier, "scripts") for audited in audit.tasks}
    if model_tiers is not None:
        tiers |= {name: (tier, "models") for name, tier in model_tiers.items()}
        notes.append(f"Models' results rate {len(model_tiers.keys() & tasks.keys())} of the {len(tasks)} tasks.")
    rated = [task.rated(*tiers[name]) if name in tiers else task for name, task in sorted(tasks.items())]
    digests = {task.name: harbor_digest(task.files) for task in rated}
    files = _in_folders(rated) | {KEY_FILE: (json.dumps(key, indent=2, sort_keys=True) + "\n").encode()}
    for name in ("dataset.toml", "smoke.yaml", "models.yaml"):
        files[name] = render(f"jobs/{name}.j2", digests=digests).encode()
    write_files(out, files)
    return Dataset(out, {task.name: key[task.name] | task.metadata for task in rated}, audit, notes)


def find_recordings(names: Iterable[Path | str]) -> list[Recording]:
    """Each is a recording, a scenario's name, or a folder of recordings, of which the verified ones are taken."""
    found = []
    for name in names:
        folder = Path(name)
        inner = (
            [] if (folder / MANIFEST).is_file() else [*folder.glob(f"*/{MANIFEST}"), *folder.glob(f"*/*/{MANIFEST}")]
        )
        verified = [each for path in sorted(inner) if (each := Recording.open(path.parent)).verified]
        if inner and not verified:
            raise Refused(
                f"No recording under {name} is verified. Run `faultreel verify {min(inner).parent}` to see why."
            )
        found += verified or [find_recording(name)]
    return found


def is_exported_by_default(recording: Recording) -> bool:
    return (recording.manifest.spec or {}).get("export") is not False


def harbor_digest(files: Files) -> str:
    """The content hash that `harbor sync` gives a task."""
    return digest("".join(f"{path}\0{digest(files[path])}\n" for path in sorted(files)).encode())


def _in_folders(tasks: list[Task]) -> Files:
    return {f"{task.name}/{path}": data for task in tasks for path, data in task.files.items()}


def _proven_task(recording: Recording, budget: int | None, disguise: Disguise, kind: type[TaskKind]) -> Task:
    """Rendering runs the gates on the task itself."""
    with rendering_ahead(recording, disguise, budget) if kind is ChainTask else nullcontext():
        folder, label = recording.folder, label_to_judge(recording)
        verdict = judge(recording, label)
    if verdict.imported and not label.accepted:
        raise Refused(
            f"{folder} is an import, so no control run vouches for its label. Read `faultreel label {folder}`, "
            "and accept it with --accept --by NAME, or --accept --model NAME."
        )
    if not verdict.exportable:
        raise Refused(f"{folder} is not verified, so it can't be exported: {verdict.open_gates[0].detail}")
    return render_task(recording, label, budget, disguise, verdict.verified, kind)


def _verified_of_kind(kind: type[TaskKind]) -> tuple[list[Recording], list[str]]:
    """One of each scenario, the user's own before the bundled one, and notes on the choice."""
    cascades, notes = [], []
    for name, folders in recorded_runs().items():
        recording, own = newest_verified(folders), not is_shipped(folders[0])
        if recording and not is_exported_by_default(recording):
            notes += [f"Your {name} was left out, since it has `export: false`. Name it to export it."] * own
        elif recording and (kind is CausesTask) != bool(recording.manifest.suspects) and kind in BUILT_IN.values():
            notes += [f"Your {name} was left out: export it with --task {usual_kind(recording).name}."] * own
        elif recording and not recording.is_fault_free:
            cascades.append(recording)
        if own and (recording is None or recording.folder != folders[0]):
            notes.append(f"Your {folders[0]} was left out, since it is not verified.")
    if not cascades:
        fix = "Name one, or make one: `faultreel record`."
        raise BadInput(
            " ".join([f"There is no verified recording for a {kind.name} task under ./recorded.", *notes, fix])
        )
    yours = [recording.manifest.scenario for recording in cascades if not is_shipped(recording.folder)]
    if 0 < len(yours) < len(cascades):
        notes.append(
            f"Your own recordings ({', '.join(yours)}) were exported with {len(cascades) - len(yours)} bundled ones. "
            "To export only yours, name them."
        )
    return cascades, notes
