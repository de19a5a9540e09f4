"""Runs programs for the benchmarks, and measures what they use.

A child inherits the peak memory of the process that starts it, so this module imports nothing large.
"""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

FAULTREEL = Path(sys.executable).with_name("faultreel")


class Usage(NamedTuple):
    seconds: float
    cpu_seconds: float
    gigabytes: float


def timed(
    command: Sequence[object],
    folder: Path = Path(),
    exits: Sequence[int] = (0,),
    until: Callable[[str], None] | None = None,
) -> tuple[Usage, str]:
    """Run a program as a user would, start-up included. A server is ended once `until` has used its first line."""
    started, words = time.perf_counter(), [str(word) for word in command]
    errors = subprocess.STDOUT if until else None
    with subprocess.Popen(words, cwd=folder, stdout=subprocess.PIPE, stderr=errors, text=True) as process:
        assert process.stdout
        output = process.stdout.readline() if until else process.stdout.read()
        if until:
            try:
                until(output)
            finally:
                process.kill()
        _, status, usage = os.wait4(process.pid, 0)
    if not until and os.waitstatus_to_exitcode(status) not in exits:
        sys.exit(f"{output}{' '.join(words)} failed")
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Usage(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, peak_bytes / 1e9), output


@contextmanager
def receiving(folder: Path) -> Iterator[str]:
    """The loopback address of an OTLP receiver that writes to the folder."""
    command = [sys.executable, "-m", "faultreel.capture.receiver", str(folder)]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as receiver:
        try:
            yield f"http://127.0.0.1:{json.loads(next(iter(receiver.stdout or ())))['http']}"
        finally:
            receiver.kill()  # what it acknowledged must already be on disk
