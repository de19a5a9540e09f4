"""A list on disk of the processes that a run started, so that they can be ended whoever survives."""

import contextlib
import os
import shutil
import signal
import time
from collections.abc import Iterable
from pathlib import Path

import psutil

from faultreel.errors import MachineError

_LIST = "processes"


def note_process(scratch: Path, pid: int) -> None:
    # With its start time, since the number may belong to a stranger by the time that it is read.
    with contextlib.suppress(psutil.Error), (scratch / _LIST).open("a") as file:
        file.write(f"{pid} {psutil.Process(pid).create_time()}\n")


def with_descendants(process: psutil.Process) -> list[psutil.Process]:
    try:
        return [process, *process.children(recursive=True)]
    except psutil.Error:
        return []


def send(processes: Iterable[psutil.Process], signum: int) -> None:
    for process in processes:
        with contextlib.suppress(psutil.Error):
            process.send_signal(signum)


def end_noted(scratch: Path) -> None:
    """End every noted process but the caller, with its descendants."""
    found: set[psutil.Process] = set()
    with contextlib.suppress(FileNotFoundError):
        for pid, started in map(str.split, (scratch / _LIST).read_text().splitlines()):
            with contextlib.suppress(psutil.Error):
                if abs((process := psutil.Process(int(pid))).create_time() - float(started)) < 1.5:
                    found.update(with_descendants(process))
    alive = [process for process in found if process.pid != os.getpid()]
    # SIGQUIT is PostgreSQL's quickest exit that still frees its shared memory.
    for signum, patience in ((signal.SIGQUIT, 0.5), (signal.SIGKILL, 5)):
        send(alive, signal.SIGCONT)
        send([each for each in alive if signum == signal.SIGKILL or _is_postgres(each)], signum)
        deadline = time.monotonic() + patience
        while time.monotonic() < deadline and (alive := list(filter(_is_running, alive))):
            if signum == signal.SIGQUIT and not any(map(_is_postgres, alive)):
                break
            time.sleep(0.02)
    if alive:
        raise MachineError(f"process {alive[0].pid} would not end; end it by hand")


def remove_run(scratch: str) -> None:
    """The undo step of a local run."""
    end_noted(Path(scratch))
    shutil.rmtree(scratch, ignore_errors=True)


def _is_running(process: psutil.Process) -> bool:
    with contextlib.suppress(psutil.Error):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def _is_postgres(process: psutil.Process) -> bool:
    with contextlib.suppress(psutil.Error):
        return process.name() == "postgres"
    return False
