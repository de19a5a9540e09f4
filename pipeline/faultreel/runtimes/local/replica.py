"""One running instance of an entity."""

import contextlib
import signal
import time
from dataclasses import dataclass, field

import psutil

from faultreel.runtimes.local.process_trees import send, with_descendants
from faultreel.runtimes.local.spawner import Child
from faultreel.spec.settings import Settings

DRAIN_SECONDS = 8


@dataclass(eq=False)
class Replica:
    entity: str
    name: str
    version: str
    settings: Settings
    port: int
    child: Child
    restarts: int = 0
    started: float = field(default_factory=time.monotonic)
    ready: bool = False
    paused: bool = False
    retiring: bool = False
    restart_at: float | None = None
    throttled_seconds: float = 0

    @property
    def alive(self) -> bool:
        return not self.child.ended.is_set()

    def signal_all(self, signum: int) -> None:
        send([each for first in self.child.family[:1] for each in with_descendants(first)], signum)

    def cpu_seconds(self) -> float:
        total = 0.0
        for process in self.child.family:
            with contextlib.suppress(psutil.Error):
                total += sum(process.cpu_times()[:4])
        return total

    def wait_until_listening(self, seconds: float) -> bool:
        """Asks the process and not the port, which the instance that it replaces still answers on."""
        deadline = time.monotonic() + seconds
        while self.alive and not self.ready and time.monotonic() < deadline:
            self.child.ended.wait(0.1)
            self.check_listening()
        return self.ready

    def check_listening(self) -> None:
        with contextlib.suppress(psutil.Error, IndexError):
            sockets = self.child.family[0].net_connections("tcp4")
            self.ready = any(each.status == psutil.CONN_LISTEN and each.laddr[1] == self.port for each in sockets)

    def ask_to_stop(self) -> None:
        self.retiring, self.paused = True, False
        send(self.child.family, signal.SIGCONT)
        # On SIGTERM, PostgreSQL would wait for every client to leave.
        send(self.child.family[:1], signal.SIGINT if self.settings.program == "postgres" else signal.SIGTERM)

    def wait_until_stopped(self, deadline: float) -> None:
        if not self.child.ended.wait(max(0, deadline - time.monotonic())):
            self.signal_all(signal.SIGKILL)
            self.child.ended.wait(2)
