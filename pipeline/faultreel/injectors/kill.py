"""Keep an entity down by killing it whenever it comes back."""

import threading
import time

from faultreel.injectors.base import Injector
from faultreel.spec.actions import Kill

RESTART_SECONDS = 60


class KillInjector(Injector[Kill]):
    ends_with_run = False

    def inject(self) -> None:
        self._spared = threading.Event()
        self.runtime.kill(self.action.service)
        self._killer = self.runtime.background.repeat(
            f"keeping {self.action.service} down", self._kill_if_up, 0.1, until=self._spared
        )
        self._wait_until(down=True, seconds=5)

    def in_effect(self) -> bool:
        return not any(each.ready for each in self.runtime.instances(self.action.service))

    def revert(self) -> None:
        self._spared.set()
        self._killer.join()
        self._wait_until(down=False, seconds=RESTART_SECONDS)

    def _kill_if_up(self) -> None:
        if not self.in_effect():
            self.runtime.kill(self.action.service)

    def _wait_until(self, down: bool, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while self.in_effect() != down and time.monotonic() < deadline:
            time.sleep(0.1)
