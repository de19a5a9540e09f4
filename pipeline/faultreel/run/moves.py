"""What an on-call engineer does to a running target: restart, scale, roll back and kill."""

import contextlib
import time

import psutil

from faultreel.errors import MachineError, describe
from faultreel.recording.manifest import Action
from faultreel.run.timeline import Timeline
from faultreel.runtimes.base import Runtime
from faultreel.spec.episode import Move


def make_move(move: Move, runtime: Runtime, timeline: Timeline, pid: int | None = None) -> None:
    """Make a move, and note it among the run's actions. With a `pid`, kill_process ends that process alone."""
    now = time.time_ns()
    done = Action(role="remedy", kind=move.command, entity=move.service, started_ns=now, finished_ns=now)
    timeline.actions.append(done)
    try:
        if move.command == "restart_service":
            runtime.restart(move.service)
        elif move.command == "scale_up":
            _scale(move, runtime)
        elif move.command == "kill_process":
            _kill(move, runtime, pid)
        elif not timeline.roll_back(move.service):
            raise MachineError(f"{move.service} has had no rollout to undo")
        done.took_effect = True
    except Exception as error:
        done.took_effect, done.detail = False, describe(error)
    done.finished_ns = time.time_ns()


def _scale(move: Move, runtime: Runtime) -> None:
    settings = runtime.settings(move.service)
    if settings.program:
        raise MachineError(f"{move.service} is a store, and two servers can't share its data")
    runtime.override(move.service, {"replicas": max(move.replicas, settings.replicas)})


def _kill(move: Move, runtime: Runtime, pid: int | None) -> None:
    if runtime.name != "local":
        raise MachineError("only the local runtime can kill a single process")
    seen = {
        row["pid"]: row["time_ns"] / 1e9
        for table, rows in runtime.installation.spool.rows()
        if table == "processes"
        for row in rows
        if row["entity"] == move.service and move.process in row["command"] and pid in (None, row["pid"])
    }
    killed = False
    for process in psutil.Process().children(recursive=True):
        with contextlib.suppress(psutil.Error):
            # One that began after it was seen has only inherited the number. Start times are good to a second.
            if process.create_time() < seen.get(process.pid, 0) + 1:
                process.kill()
                killed = True
    if not killed:
        raise MachineError(f"{move.service} runs no process '{move.process}'")
