"""Plays a recording. A listed response moves to the branch that was recorded with it, and nothing else changes it."""

from faultreel.episodes.incident import Incident, Response
from faultreel.episodes.sources.base import STEP_SECONDS
from faultreel.spec.episode import Move


class RecordedSource:
    def __init__(self, incident: Incident) -> None:
        self._incident = incident
        self.frame = incident.untouched.frame(incident.opens)
        self.touched = False

    def advance(self) -> None:
        """The clock stops where the tape ends."""
        tape = self.frame.tape
        self.frame = tape.frame(min(self.frame.second + STEP_SECONDS, tape.last))

    def make(self, move: Move, pid: int | None, completes: Response | None) -> None:
        if completes:
            tape, second = self._incident.after(completes.branch)
            self.frame, self.touched = tape.frame(second), True

    def settle(self) -> None:
        if self.touched:
            self.frame = self.frame.tape.frame(self.frame.tape.last)

    def close(self) -> None:
        """Tapes are shared, and stay."""
