"""Runs a recording's scenario again, from its own history and seed, and lets moves act on the real system."""

import contextlib
import shutil
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

from faultreel.capture.spool import Spool
from faultreel.capture.tables import RunBuilder
from faultreel.episodes.incident import Incident, Response
from faultreel.episodes.sources.base import STEP_SECONDS
from faultreel.episodes.telemetry.baseline import Baseline
from faultreel.episodes.telemetry.tape import Frame, Tape
from faultreel.errors import MachineError, Refused
from faultreel.history.plan import History
from faultreel.history.repository import Repository
from faultreel.recording.schemas import SECOND
from faultreel.recording.store import HISTORY, Run
from faultreel.redaction.scrubbed import ScrubbedRun
from faultreel.run.recorder import RunOptions, new_live_run
from faultreel.runtimes.leftovers import Undo, remove_folder, sweep_before_run
from faultreel.runtimes.registry import runtime_class
from faultreel.spec.episode import Move
from faultreel.spec.experiments import SETTLE_SECONDS, Experiment
from faultreel.spec.target import Target

LIMIT_SECONDS = 600
"""How long the incident and its load may last."""
_EXPORT_LAG = 1.2  # services send their telemetry once a second
_KEPT_SECONDS = 30
_KEPT_WHOLE = ("entities", "events", "changes")
_PAGE_PATIENCE = 30


class LiveSource:
    """Starting takes as long as the scenario's warm-up and baseline, and its time to page."""

    def __init__(self, incident: Incident, slots: threading.Semaphore) -> None:
        if not slots.acquire(blocking=False):
            raise Refused("no live session is free; play a recorded episode, or serve with more --live-sessions")
        self.touched = False
        self._moved = self._capture_seconds = 0.0
        self._arrived: dict[str, float] = {}
        self._layout = incident.new_layout()
        with contextlib.ExitStack() as held:
            held.callback(slots.release)
            self._start(incident, held)
            self._await_page(incident)
            self._held = held.pop_all()

    def advance(self) -> None:
        self._pass(STEP_SECONDS - self._capture_seconds)
        began = time.monotonic()
        self.frame = self._capture()
        self._capture_seconds = time.monotonic() - began

    def make(self, move: Move, pid: int | None, completes: Response | None) -> None:
        self._pass(0)
        self._live.respond(move, pid)
        self.touched, self._moved = True, time.monotonic()

    def settle(self) -> None:
        if self.touched:
            self._pass(self._moved + SETTLE_SECONDS + _EXPORT_LAG - time.monotonic())
            self.frame = self._capture()

    def close(self) -> None:
        self._held.close()

    def _start(self, incident: Incident, held: contextlib.ExitStack) -> None:
        sweep_before_run()
        recording, manifest = incident.recording, incident.recording.manifest
        recording.check()
        self._scratch = Path(tempfile.mkdtemp(prefix="src-"))
        held.callback(Undo("a live episode's files", remove_folder, folder=str(self._scratch)).run)
        (self._scratch / "bundle").mkdir()
        source = Repository.source_from_bundle(recording.folder / HISTORY, self._scratch / "bundle")
        target = recording.as_model(Target, manifest.target).model_copy(update={"folder": source, "source": "."})
        runtime_class(manifest.runtime).prepare(target)
        scenario = incident.scenario.lasting(incident=LIMIT_SECONDS, recovery=1)
        history = History(self._scratch, target, scenario, manifest.seed)
        self._spool, options = Spool(self._scratch / "spool"), RunOptions(manifest.seed, manifest.runtime)
        ending = threading.Event()
        self._live = new_live_run(scenario, target, options, history, Experiment(), self._spool, ending)
        runner = held.enter_context(ThreadPoolExecutor(1))
        held.callback(ending.set)
        self._running = runner.submit(self._live.perform, threading.Barrier(1), lambda: None)

    def _await_page(self, incident: Incident) -> None:
        while "incident" not in self._live.info.phases:
            self._pass(0.2)
        usually = incident.opens - incident.recording.incident.info.phases["incident"].start_ns / SECOND
        deadline = time.monotonic() + usually + _PAGE_PATIENCE
        self._pass(usually)
        self._baseline = Baseline(self._build(since=0), self._layout)
        self.frame = self._capture()
        while not self.frame.is_paging:
            if time.monotonic() > deadline:
                raise MachineError("the fault was applied, and nothing paged; try again on a quieter machine")
            self.advance()

    def _pass(self, seconds: float) -> None:
        if wait([self._running], timeout=max(0, seconds)).done:
            cause = self._running.exception() or f"it reached its limit of {LIMIT_SECONDS} s"
            raise MachineError(f"the live system has stopped: {cause}")

    def _capture(self) -> Frame:
        second = int(time.time() - _EXPORT_LAG)
        return Tape(self._build(since=second - _KEPT_SECONDS), second, self._layout, self._baseline).frame(second)

    def _build(self, since: int) -> ScrubbedRun:
        """Tables of the latest part of the spool, so that a step costs the same however long the run has gone on."""
        folder, now = self._scratch / "tables", time.time()
        shutil.rmtree(folder, ignore_errors=True)
        with RunBuilder(folder) as builder:
            for signal, payload, place in self._spool.batches():
                if self._arrived.setdefault(place, now) >= since:
                    builder.add_batch(signal, payload, place)
            for table, rows in self._spool.rows():
                builder.add_rows(
                    table, [row for row in rows if table in _KEPT_WHOLE or row["time_ns"] >= since * SECOND]
                )
            builder.finish()
        return ScrubbedRun.of(Run(folder, self._live.info), self._layout.scrubber)
