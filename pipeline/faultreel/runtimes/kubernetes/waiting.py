"""Waiting for a cluster to get somewhere."""

import time
from collections.abc import Callable

from faultreel.errors import MachineError


def wait_until(
    obstacle: Callable[[], str], seconds: float, complaint: str = "{}", progressing: Callable[[], bool] = bool
) -> None:
    """Wait until `obstacle` names nothing. If it still does at the end, it goes in the complaint's braces.

    The seconds are counted anew whenever `progressing` is true.
    """
    deadline = time.monotonic() + seconds
    while found := obstacle():
        if progressing():
            deadline = time.monotonic() + seconds
        elif time.monotonic() > deadline:
            raise MachineError(complaint.replace("{}", found))
        time.sleep(0.2)
