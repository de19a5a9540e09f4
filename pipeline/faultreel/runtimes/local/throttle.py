"""CPU limits without root: stop a process when it has used its share, as the kernel's own limit does."""

import signal
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass

from faultreel.runtimes.local.process_trees import send
from faultreel.runtimes.local.replica import Replica

PERIOD = 0.25
"""A process may spend this many seconds' worth of its share in one burst."""
_SHORTEST_WAIT = 0.01


@dataclass
class _Allowance:
    used: float
    seconds: float
    checked: float
    due: float = 0
    stopped: bool = False


def enforce_cpu_limits(replicas: Callable[[], list[Replica]], stopping: threading.Event) -> None:
    allowances: dict[Replica, _Allowance] = {}
    wait = 0.0
    while not stopping.wait(wait):
        now = time.monotonic()
        # Start-up and draining are left alone, so that a tight limit doesn't stall a rollout.
        limits = {
            each: cores for each in replicas() if (cores := each.settings.cpu) and each.ready and not each.retiring
        }
        for replica in allowances.keys() - limits.keys():
            _set_stopped(replica, allowances.pop(replica), False)
        for replica, cores in limits.items():
            if replica not in allowances:
                allowances[replica] = _Allowance(replica.cpu_seconds(), cores * PERIOD, now)
            if allowances[replica].due <= now:
                _settle(replica, allowances[replica], cores, now)
        wait = max(_SHORTEST_WAIT, min((each.due for each in allowances.values()), default=now + PERIOD) - now)
    for replica, allowance in allowances.items():
        _set_stopped(replica, allowance, False)


def _settle(replica: Replica, allowance: _Allowance, cores: float, now: float) -> None:
    used, elapsed = replica.cpu_seconds(), now - allowance.checked
    allowance.seconds = min(cores * PERIOD, allowance.seconds + cores * elapsed - max(0, used - allowance.used))
    allowance.used, allowance.checked = used, now
    replica.throttled_seconds += elapsed * allowance.stopped
    _set_stopped(replica, allowance, allowance.seconds < 0)
    # Look again when the debt is paid, or when a busy core could have used up what is left.
    allowance.due = now + (-allowance.seconds / cores if allowance.stopped else allowance.seconds)


def _set_stopped(replica: Replica, allowance: _Allowance, stopped: bool) -> None:
    if stopped != allowance.stopped and not replica.paused:
        send(replica.child.family, signal.SIGSTOP if stopped else signal.SIGCONT)
    allowance.stopped = stopped
