"""Starts the load driver, and passes on what it reports."""

import contextlib
import json
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

from faultreel.errors import BadInput
from faultreel.recording.manifest import Pace
from faultreel.runtimes.background import Background
from faultreel.runtimes.local.spawner import clean_environment
from faultreel.spec.scenario import Load

Requests = list[dict[str, Any]]


class LoadGenerator:
    """Loads the locustfile as soon as it is made, while the target starts. It sends nothing until `begin`."""

    def __init__(self, locustfile: Path, on_requests: Callable[[Requests], None]) -> None:
        self.pace: Pace | None = None
        self.receipts: Requests = []
        """Requests that were promised something, each with what was asked and answered."""
        self._name = locustfile.name
        self._on_requests = on_requests
        self._errors = tempfile.TemporaryFile("w+", errors="replace")  # noqa: SIM115
        self._ready = threading.Event()
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "faultreel.load.driver", str(locustfile)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._errors,
            cwd=locustfile.parent,
            env=clean_environment(),
            text=True,
            start_new_session=True,
        )
        self._background = Background()
        self._reader = self._background.start("recording the load's requests", self._read)

    def wait_until_ready(self) -> None:
        self._ready.wait()
        self.check()

    def begin(self, host: str, load: Load, seconds: float, seed: int) -> None:
        plan = {"host": host, "rate": load.rate, "weights": load.weights, "seconds": seconds, "seed": seed}
        print(json.dumps(plan), file=self._process.stdin, flush=True)

    @property
    def is_running(self) -> bool:
        return self._process.poll() is None

    def check(self) -> None:
        """Raise if the driver has failed."""
        self._background.check()
        if self._process.poll():
            self._errors.seek(0)
            reason = (self._errors.read().strip().splitlines() or ["it printed nothing"])[-1]
            raise BadInput(f"the load stopped: {reason}. Fix {self._name} or the scenario's 'load'")

    def stop(self) -> None:
        assert self._process.stdin
        with contextlib.suppress(BrokenPipeError):
            self._process.stdin.close()
        self._reader.join(10)
        self._process.kill()
        self._process.wait()
        self._errors.close()

    def _read(self) -> None:
        assert self._process.stdout
        with self._process.stdout as lines:
            for report in map(json.loads, lines):
                self._ready.set()
                if requests := report.get("requests"):
                    self.receipts += [each.pop("receipt") | each for each in requests if "receipt" in each]
                    self._on_requests(requests)
                if "pace" in report:
                    self.pace = Pace(**report["pace"])
        self._process.wait()
        self._ready.set()
