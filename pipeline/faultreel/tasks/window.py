"""The stretch of a recording that a task shows."""

import random
from dataclasses import dataclass
from datetime import UTC, datetime

from faultreel.errors import BadInput
from faultreel.recording.schemas import NEVER, SECOND
from faultreel.recording.store import Recording


@dataclass(frozen=True)
class TaskWindow:
    """In nanoseconds. The agent is told start, split and end, which are whole seconds, and never the onset."""

    start: int
    split: int
    onset: int
    end: int
    revert: int

    def __str__(self) -> str:
        return period(self.start, self.end)


def task_window(recording: Recording, alert_ns: int) -> TaskWindow:
    phases = recording.incident.info.phases
    if "incident" not in phases:
        raise BadInput(f"{recording.folder} has no incident phase, as its run was cut short. Record it again.")
    onset, end = phases["incident"].start_ns, phases["incident"].end_ns
    start = phases["baseline"].start_ns if "baseline" in phases else onset
    if recording.manifest.source == "imported":
        return TaskWindow(_floor(start), _floor(onset), onset, _floor(end + SECOND - 1), NEVER)

    # Phases have known lengths, so exact bounds would give away the onset, and with it the deploy that landed then.
    blur = random.Random(recording.fingerprint)
    revert = first_revert(recording)
    split = onset - int((onset - start) * blur.uniform(0.2, 0.4))
    end = max(end - int((end - onset) * blur.uniform(0, 0.08)), alert_ns + SECOND)
    return TaskWindow(_floor(start), _floor(split), onset, _floor(min(end, revert)), revert)


def first_revert(recording: Recording) -> int:
    """When the first remedy, or the undoing of a fault, may have begun."""
    if recording.manifest.source == "imported":
        return NEVER
    info = recording.incident.info
    # Where causes were tested, a fault that ends early is part of the story, as a trigger that was rolled back is.
    faults = [] if recording.manifest.suspects else [action for action in info.actions if action.role == "fault"]
    reverts = [action.reverted_ns for action in faults if action.reverted_ns]
    remedies = [action.started_ns for action in info.actions if action.role == "remedy"]
    return min(info.phases["incident"].end_ns, *reverts, *remedies, NEVER)


def stamp(time_ns: int, precision: str = "milliseconds") -> str:
    seconds, rest = divmod(int(time_ns), SECOND)
    moment = datetime.fromtimestamp(seconds, UTC).replace(microsecond=rest // 1000, tzinfo=None)
    return moment.isoformat(timespec=precision) + "Z"


def period(start_ns: int, end_ns: int) -> str:
    return f"{stamp(start_ns, 'seconds')}..{stamp(end_ns, 'seconds')}"


def _floor(time_ns: int) -> int:
    return time_ns - time_ns % SECOND
