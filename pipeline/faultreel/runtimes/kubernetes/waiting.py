"""Waiting for a cluster to get somewhere."""

import time
from collections.abc import Callable

from faultreel.errors import MachineError


def wait_until(obstacle: Callable[[], str], seconds: float, complaint: str = "{}") -> None:
    """Wait until `obstacle` names nothing. If it still does at the end, it goes in the complaint's braces."""
    deadline = time.monotonic() + seconds
    while found := obstacle():
        if time.monotonic() > deadline:
            raise MachineError(complaint.replace("{}", found))
        time.sleep(0.2)
