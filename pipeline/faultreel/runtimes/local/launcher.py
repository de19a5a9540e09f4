"""The parent of every local process. It imports the services' libraries once and forks, so that a start is cheap.

Orders come on standard input and news goes to standard output, a line of JSON each. When its input closes, because
the run ended or was killed, it ends every process that it started.
"""

import contextlib
import gc
import importlib
import json
import os
import runpy
import select
import signal
import sys
from pathlib import Path
from typing import Any

from setproctitle import setproctitle

from faultreel.runtimes.local.process_trees import end_noted, note_process


def serve(scratch: Path) -> dict[str, Any] | None:
    """Fork for each order. Returns the order in a child, and None in the launcher once its input closes."""
    wake, woken = os.pipe()
    os.set_blocking(woken, False)
    signal.set_wakeup_fd(woken, warn_on_full_buffer=False)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    while True:
        ready, _, _ = select.select([sys.stdin, wake], [], [])
        if wake in ready:
            os.read(wake, 4096)
            _reap()
            continue
        # One order is in flight at a time, so no line can wait unseen in the buffer.
        if not (line := sys.stdin.readline()):
            return None
        if (pid := os.fork()) == 0:
            signal.set_wakeup_fd(-1)
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            os.close(wake)
            os.close(woken)
            return dict(json.loads(line))
        note_process(scratch, pid)
        _tell(started=pid)


def _reap() -> None:
    with contextlib.suppress(ChildProcessError):
        while (ended := os.waitpid(-1, os.WNOHANG))[0]:
            _tell(exited=ended[0], code=os.waitstatus_to_exitcode(ended[1]))


def _tell(**news: int) -> None:
    with contextlib.suppress(BrokenPipeError):
        os.write(1, json.dumps(news).encode() + b"\n")


def become(order: dict[str, Any]) -> None:
    output = os.open(order["output"], os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(output, 1)
    os.dup2(output, 2)
    os.chdir(order["cwd"])
    os.environ.update(order["env"])
    if order["user"]:
        os.setgroups([])
        os.setgid(order["user"][1])
        os.setuid(order["user"][0])
    if not order["module"]:
        os.execv(order["arguments"][0], order["arguments"])
    setproctitle(f"python -m {order['module']}")
    sys.argv[1:] = order["arguments"]
    sys.path.insert(0, order["cwd"])
    runpy.run_module(order["module"], run_name="__main__", alter_sys=True)


def main(scratch: str, *preload: str) -> None:
    note_process(Path(scratch), os.getpid())
    for module in preload:
        importlib.import_module(module)
    gc.freeze()  # or each child's first collection would copy every shared page
    if order := serve(Path(scratch)):
        become(order)
    else:
        end_noted(Path(scratch))


if __name__ == "__main__":
    main(*sys.argv[1:])
