"""How many experiments the machine holds at once, judged by what the incident and its control took."""

import os
from typing import NamedTuple

import psutil

from faultreel.recording.schemas import SECOND
from faultreel.recording.store import Recording, Run

MOST_BUSY = 0.85
"""The share of all cores that experiments may use together."""
_LIGHTER = 0.85  # of the CPU of a run whose telemetry is shown
_LEAST_CORES, _RUN_BYTES = 0.5, 1 << 30  # what one run is taken to need
_STAGGER_SECONDS = 0.77
_BURST_CORES, _LONGEST_BURST_SECONDS = 0.4, 5


class Sharing(NamedTuple):
    at_once: int
    stagger_seconds: float = 0
    """Between their starts. With one seed, runs in step would all want a core at the same instants."""


def sharing_for(recording: Recording, are_shown: bool) -> Sharing:
    """Runs whose telemetry is shown get the conditions of the incident itself."""
    first = recording.incident.info
    if first.alone or are_shown or recording.manifest.runtime != "local":
        return Sharing(1 if first.alone else 2)
    # A fault that needs a core lasts far longer where two runs have it at once, and is then another incident.
    if (burst := _burst_seconds(recording.incident)) > _LONGEST_BURST_SECONDS:
        return Sharing(2, _STAGGER_SECONDS)
    each_takes = max(_LIGHTER * (first.machine_busy or 1) / 2, _LEAST_CORES / (os.cpu_count() or 1))
    at_once = min(int(MOST_BUSY / each_takes), psutil.virtual_memory().available // _RUN_BYTES)
    return Sharing(max(2, at_once), _STAGGER_SECONDS + 3 * burst)


def _burst_seconds(run: Run) -> int:
    """For how long some instance used much of a core."""
    points, window = run.frame("metrics", ["time_ns", "name", "value"]), run.info.phases["incident"]
    hungry = points[(points["name"] == "cpu.usage") & (points["value"] >= _BURST_CORES)]
    return (hungry["time_ns"][hungry["time_ns"].between(window.start_ns, window.end_ns)] // SECOND).nunique()
