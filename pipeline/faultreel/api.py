"""The functions that `import faultreel` offers. Each loads only the stages that it needs."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from faultreel.errors import BadInput
from faultreel.recording.store import Recording, find_recording
from faultreel.telemetry import levels as metric_levels

if TYPE_CHECKING:
    import pandas as pd

    from faultreel.analysis.measurement import Measurement
    from faultreel.capture.emitting.emitter import Delivery
    from faultreel.datasets.export import Dataset
    from faultreel.tasks.kind import TaskKind
    from faultreel.verification.verdict import Verdict

Place = Path | str


def open_recording(recording: Recording | Place) -> Recording:
    """A recording's folder, or a scenario's name for its newest verified run."""
    return recording if isinstance(recording, Recording) else find_recording(recording)


def import_telemetry(
    files: Place | Sequence[Place],
    out: Place,
    *,
    onset: datetime | str | None = None,
    repo: Place | None = None,
    commits: str | None = None,
) -> Recording:
    """Make a recording from files or folders, with a range of commits if one is given."""
    from faultreel.capture.importing.importer import import_files
    from faultreel.capture.importing.times import parse_time
    from faultreel.git_log import read_commits

    if repo is not None and not commits:
        raise BadInput(f"Say which commits of {repo} to include, such as --commits v1.4..main.")
    onset_ns = None if onset is None else parse_time(str(onset))
    history = read_commits(Path(repo or "."), commits) if commits else []
    if commits and not history:
        raise BadInput(f"The range {commits} holds no commit. Write the older end first, as in v1.4..main.")
    paths = [files] if isinstance(files, Place) else files
    return import_files([Path(path) for path in paths], Path(out), onset_ns, history)


def levels(recording: Recording | Place, names: Collection[str] | None = None) -> pd.DataFrame:
    """The incident's metrics by second and entity, with counters as rates and histograms as means."""
    return metric_levels.levels(open_recording(recording).incident, [names] if isinstance(names, str) else names)


def analyse(recording: Recording | Place) -> Measurement:
    """Measure the causal chain, and rank the candidates for its origin."""
    from faultreel.analysis.measurement import measure

    return measure(open_recording(recording))


def verify(recording: Recording | Place) -> Verdict:
    """Draft the label if need be, run the gates, and write the verdict."""
    from faultreel.verification import verify as verification

    return verification.verify(open_recording(recording))


def export(
    recordings: Recording | Place | Sequence[Recording | Place],
    out: Place,
    budget: str | int = "256KB",
    *,
    task: str | type[TaskKind] = "chain",
) -> Dataset:
    """Write a Harbor task for each recording, which must be verified or have an accepted label."""
    from faultreel.datasets.export import export_dataset, find_recordings
    from faultreel.redaction.scrubber import DEFAULT_DISGUISE
    from faultreel.tasks.budget import parse_budget
    from faultreel.tasks.kinds import task_kind

    several = [recordings] if isinstance(recordings, Recording | Place) else list(recordings)
    if not several:
        raise BadInput("Give at least one recording to export.")
    found = [one for each in several for one in ([each] if isinstance(each, Recording) else find_recordings([each]))]
    return export_dataset(found, Path(out), parse_budget(str(budget)), DEFAULT_DISGUISE, task_kind(task))


def emit(recording: Recording | Place, endpoint: str, *, speed: float | None = None, now: bool = False) -> Delivery:
    """Send the incident's spans, logs and metrics over OTLP."""
    from faultreel.capture.emitting import emitter

    return emitter.emit(open_recording(recording).incident, endpoint, speed, now)


def thin(recording: Recording | Place, out: Place, keep_share: float, seed: int = 0) -> Recording:
    """Copy a recording with only a share of its traces."""
    from faultreel.datasets import thinning

    return thinning.thin(open_recording(recording), Path(out), keep_share, seed)
