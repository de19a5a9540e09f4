"""Starts processes through the launcher, and learns when they end."""

import contextlib
import json
import os
import queue
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import psutil

from faultreel.errors import MachineError


def clean_environment() -> dict[str, str]:
    """What a child inherits. The user's tokens, proxies and OTEL_ settings stay out."""
    kept = {name: os.environ[name] for name in ("PATH", "PYTHONPATH", "LD_LIBRARY_PATH") if name in os.environ}
    return kept | {"LANG": "C.UTF-8", "TZ": "UTC", "PYTHONUNBUFFERED": "1", "OPENBLAS_NUM_THREADS": "1"}


@dataclass(frozen=True)
class Command:
    cwd: str
    module: str | None = None
    arguments: Sequence[str] = ()
    """The module's arguments, or a program and its arguments."""
    env: dict[str, str] = field(default_factory=dict)
    user: tuple[int, int] | None = None


class Child:
    def __init__(self, pid: int, output: Path) -> None:
        self.pid = pid
        self.output = output
        self.code: int | None = None
        self.ended = threading.Event()
        self.family: list[psutil.Process] = []
        """The process, then its descendants as last seen."""
        with contextlib.suppress(psutil.Error):
            self.family = [psutil.Process(pid)]

    def last_words(self) -> str:
        lines = self.output.read_text(errors="replace").strip().splitlines() if self.output.exists() else []
        return lines[-1] if lines else "it printed nothing"

    def announcement(self, what: str) -> Any:
        """The line of JSON that a helper prints once it listens."""
        deadline = time.monotonic() + 60
        while not self.ended.wait(0.02) and time.monotonic() < deadline:
            with contextlib.suppress(ValueError):
                return json.loads(self.last_words())
        raise MachineError(f"the {what} did not start: {self.last_words()}")


class Spawner:
    def __init__(self, scratch: Path, preload: Sequence[str]) -> None:
        self._errors = scratch / "launcher.log"
        self._scratch = scratch
        self._one_order = threading.Lock()
        self._output = Path()
        self._started: queue.Queue[Child | None] = queue.Queue()
        with self._errors.open("w") as errors:
            self._launcher = subprocess.Popen(
                [sys.executable, "-P", "-m", "faultreel.runtimes.local.launcher", str(scratch), *preload],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
                env=clean_environment(),
                text=True,
                start_new_session=True,  # Ctrl-C reaches the run alone, which then stops things in order
            )
        threading.Thread(target=self._listen, daemon=True).start()

    def spawn(self, name: str, command: Command) -> Child:
        assert self._launcher.stdin
        with self._one_order:
            self._output = self._scratch / f"{name}.log"
            with contextlib.suppress(BrokenPipeError):
                print(
                    json.dumps(asdict(command) | {"output": str(self._output)}), file=self._launcher.stdin, flush=True
                )
            if child := self._started.get():
                return child
            self._started.put(None)
        reason = Child(self._launcher.pid, self._errors).last_words()
        raise MachineError(f"could not start {name}: {reason}. Check the target's 'preload' list")

    def close(self) -> None:
        assert self._launcher.stdin
        with contextlib.suppress(BrokenPipeError):
            self._launcher.stdin.close()
        self._launcher.wait()

    def _listen(self) -> None:
        assert self._launcher.stdout
        children: dict[int, Child] = {}
        with self._launcher.stdout as lines:
            for news in map(json.loads, lines):
                if pid := news.get("started"):
                    children[pid] = Child(pid, self._output)
                    self._started.put(children[pid])
                elif child := children.pop(news["exited"], None):
                    child.code = news["code"]
                    child.ended.set()
        self._started.put(None)
