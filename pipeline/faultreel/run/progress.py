"""How far a run has come, for whoever is watching."""

import time
from collections import deque
from dataclasses import dataclass, field

from faultreel.load.generator import Requests

RECENT_SECONDS = 3


@dataclass
class Progress:
    name: str
    phases: dict[str, float]
    stage: str = "waiting"
    """A phase's name, or what happens before and after the phases."""
    began: float | None = None
    _recent: deque[tuple[int, int, bool]] = field(default_factory=lambda: deque(maxlen=10_000))

    def add(self, requests: Requests) -> None:
        self._recent.extend(
            (each["time_ns"] + each["duration_ns"], each["duration_ns"], each["ok"]) for each in requests
        )

    @property
    def seconds_done(self) -> float:
        return 0 if self.began is None else min(time.monotonic() - self.began, sum(self.phases.values()))

    def traffic(self) -> str:
        """The last few seconds as users saw them."""
        since = time.time_ns() - RECENT_SECONDS * 10**9
        recent = [each for each in self._recent.copy() if each[0] >= since]
        if not recent:
            return ""
        p95 = sorted(duration for _, duration, _ in recent)[int(0.95 * len(recent))] / 1e6
        errors = sum(not ok for _, _, ok in recent) / len(recent)
        return f"{len(recent) / RECENT_SECONDS:4.0f} req/s  errors {errors:6.1%}  p95 {p95:5.0f} ms"
