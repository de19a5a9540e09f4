"""Keep an entity down by killing it whenever it comes back."""

import contextlib
import threading
import time

from faultreel.errors import MachineError
from faultreel.injectors.base import Injector
from faultreel.spec.actions import Kill

RESTART_SECONDS = 60


class KillInjector(Injector[Kill]):
    ends_with_run = False

    def inject(self) -> None:
        self._spared = threading.Event()
        self.runtime.kill(self.action.service)
        self._killer = threading.Thread(target=self._keep_down, daemon=True)
        self._killer.start()
        self._wait_until(down=True, seconds=5)

    def in_effect(self) -> bool:
        return not any(each.ready for each in self.runtime.instances(self.action.service))

    def revert(self) -> None:
        self._spared.set()
        self._killer.join()
        self._wait_until(down=False, seconds=RESTART_SECONDS)

    def _keep_down(self) -> None:
        while not self._spared.wait(0.1):
            with contextlib.suppress(MachineError):
                if not self.in_effect():
                    self.runtime.kill(self.action.service)

    def _wait_until(self, down: bool, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while self.in_effect() != down and time.monotonic() < deadline:
            time.sleep(0.1)
