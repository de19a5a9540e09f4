"""Stops a run as soon as the machine itself would spoil it."""

import shutil
import time
from pathlib import Path

import psutil

from faultreel.errors import MachineError

NO_IDLE = 0.97
"""The share of all cores in use past which programs wait for a core, and not for each other."""
LONGEST_STALL_SECONDS = 3
SPARE_DISK_BYTES = 20_000_000
_SHORTEST_JUDGED_SECONDS = 10  # a shorter baseline may be all start-up


class Saturated(MachineError):
    """The machine had no idle time left."""


class MachineWatch:
    def __init__(self, spool: Path) -> None:
        self._spool = spool
        self._looked = time.time()  # the monotonic clock stops while a machine sleeps
        self._phase_began = _cpu_ticks()
        self.busy: dict[str, float] = {}
        """By phase, the share of all cores that was in use."""

    def check(self) -> None:
        """To be called at least once a second."""
        before, self._looked = self._looked, time.time()
        if (gap := abs(self._looked - before)) > LONGEST_STALL_SECONDS:
            raise MachineError(
                f"the run stood still for {gap:.0f} s, which would look like an outage. It or the machine was "
                "suspended, or the clock was set. Keep the machine awake, and record again"
            )
        if (free := shutil.disk_usage(self._spool).free) < SPARE_DISK_BYTES:
            raise MachineError(
                f"the disk of {self._spool} has only {free / 1e6:.0f} MB left. Make room, or choose another --out"
            )

    def end_phase(self, phase: str, seconds: float) -> None:
        (busy, total), (busy_before, total_before) = _cpu_ticks(), self._phase_began
        self._phase_began = busy, total
        self.busy[phase] = share = (busy - busy_before) / max(total - total_before, 1e-9)
        if phase == "baseline" and seconds >= _SHORTEST_JUDGED_SECONDS and share > NO_IDLE:
            raise Saturated(
                f"the machine was {share:.0%} busy before any fault, so its own delays would pass for the incident's. "
                "Stop other work on it. If there is none, lower --jobs or load.rate"
            )


def _cpu_ticks() -> tuple[float, float]:
    """Busy and total CPU time. Work at low priority gives way to the run, and so counts as idle."""
    times = psutil.cpu_times()
    return sum(times) - times.idle - times.nice - getattr(times, "iowait", 0), sum(times)
