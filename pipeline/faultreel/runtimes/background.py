"""Threads that work beside a run. When one fails, the run must hear of it, or its data would be missing unnoticed."""

import threading
import time
from collections import Counter
from collections.abc import Callable

from faultreel.errors import BadInput, FaultreelError, MachineError, describe

LONGEST_GAP_SECONDS = 30


class Background:
    def __init__(self) -> None:
        self._failures: list[FaultreelError] = []
        self._missed_rounds: Counter[str] = Counter()
        self._last_complaint: dict[str, str] = {}

    def start(self, doing: str, work: Callable[[], object]) -> threading.Thread:
        """`doing` names the work in a message, as in "reading the kubelets"."""

        def run() -> None:
            try:
                work()
            except Exception as error:
                self.fail(doing, error)

        thread = threading.Thread(target=run, name=doing, daemon=True)
        thread.start()
        return thread

    def repeat(
        self, doing: str, work: Callable[[], object], every: float, until: threading.Event, at_once: bool = False
    ) -> threading.Thread:
        """A round that the machine refuses is a gap in the data. Too long a gap is a failure."""

        def rounds() -> None:
            pause, last_success = 0 if at_once else every, time.monotonic()
            while not until.wait(pause):
                pause = every
                try:
                    work()
                    last_success = time.monotonic()
                except MachineError as error:
                    self._missed_rounds[doing] += 1
                    self._last_complaint[doing] = str(error)
                    if time.monotonic() - last_success > LONGEST_GAP_SECONDS + every:
                        raise

        return self.start(doing, rounds)

    def fail(self, doing: str, error: Exception) -> None:
        kind = BadInput if isinstance(error, BadInput) else MachineError
        self._failures.append(kind(f"{doing} failed: {describe(error)}"))

    def check(self) -> None:
        """Raise the first failure, if there has been one."""
        if self._failures:
            raise self._failures[0]

    @property
    def gaps(self) -> list[str]:
        return [
            f"{doing} failed in {count} of its rounds ({self._last_complaint[doing]})"
            for doing, count in self._missed_rounds.items()
        ]
