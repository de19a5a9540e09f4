"""What an episode needs of a source."""

from typing import Protocol

from faultreel.episodes.incident import Response
from faultreel.episodes.telemetry.tape import Frame
from faultreel.spec.episode import Move

STEP_SECONDS = 2


class Source(Protocol):
    frame: Frame
    """The present."""
    touched: bool
    """Whether any move has reached the system."""

    def advance(self) -> None:
        """Let one step pass."""

    def make(self, move: Move, pid: int | None, completes: Response | None) -> None:
        """Begin a move. `completes` is the listed response that it is the last move of."""

    def settle(self) -> None:
        """Go on until the moves have had their effect."""

    def close(self) -> None: ...
