"""Send a crowd of further visitors to the run's own front door."""

import threading

from faultreel.errors import BadInput
from faultreel.injectors.base import Injector
from faultreel.load.generator import LoadGenerator, Requests
from faultreel.spec.actions import MAX_SURGE_SECONDS, Surge
from faultreel.spec.scenario import Load

FIRST_ANSWER_SECONDS = 10


class SurgeInjector(Injector[Surge]):
    ends_with_run = False
    _load: LoadGenerator | None = None

    def inject(self) -> None:
        installation = self.runtime.installation
        source = installation.repository.checkout(installation.repository.base).resolve()
        locustfile = (source / self.action.crowds[self.action.crowd(installation.seed)]).resolve()
        if not (locustfile.is_relative_to(source) and locustfile.is_file()):
            raise BadInput(f"the source has no {locustfile.name}; add it with a 'setup' patch")
        self._answered = threading.Event()
        self._load = load = LoadGenerator(locustfile, self._note)
        load.wait_until_ready()
        # With the run's own seed, the crowd would repeat the first visits of the usual load.
        load.begin(self.runtime.front_door, Load(rate=self.action.rate), MAX_SURGE_SECONDS, installation.seed + 1)
        self._answered.wait(FIRST_ANSWER_SECONDS)

    def in_effect(self) -> bool:
        return self._load is not None and self._load.is_running and self._answered.is_set()

    def revert(self) -> None:
        if self._load:
            self._load.stop()

    def shortfall(self) -> str:
        pace = self._load.pace if self._load else None
        if pace is None:
            return "its load reported no pace"
        return "" if pace.kept else f"it sent {pace.sent} of {pace.planned} arrivals, 99% within {pace.late_p99_ms} ms"

    def _note(self, requests: Requests) -> None:
        self.runtime.installation.spool.add_rows("requests", requests)
        if any(each["status"] for each in requests):
            self._answered.set()
