"""One run as it happens: a target started, loaded, taken through its phases and stopped."""

import contextlib
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import accumulate

from faultreel.history.plan import GitBranch
from faultreel.load.generator import LoadGenerator, Requests
from faultreel.recording.manifest import RunInfo, Window
from faultreel.run.audit import audit
from faultreel.run.machine_watch import MachineWatch
from faultreel.run.moves import make_move
from faultreel.run.progress import Progress
from faultreel.run.timeline import Timeline
from faultreel.runtimes.base import Runtime
from faultreel.spec.episode import Move
from faultreel.spec.experiments import Experiment
from faultreel.spec.scenario import Scenario


class Interrupted(Exception):
    """The user, or the failure of a run beside this one, ended it early."""


@dataclass
class LiveRun:
    scenario: Scenario
    experiment: Experiment
    branch: GitBranch
    runtime: Runtime
    progress: Progress
    info: RunInfo = field(default_factory=RunInfo)

    def perform(self, together: threading.Barrier, on_phase: Callable[[], None], delay: float = 0) -> None:
        """Run the phases. Runs that share `together` start them at the same moment, but for their delays."""
        installation = self.runtime.installation
        source = installation.repository.checkout(installation.repository.base)
        keep = installation.cluster.keep
        self.progress.stage = "starting"
        with contextlib.ExitStack() as held:
            held.callback(self.runtime.stop)
            load = LoadGenerator(source / installation.target.locustfile, self._note_requests)
            held.callback(self._stop_load, load)
            timeline = self._timeline = Timeline(self.experiment.steps(self.scenario), self.branch, self.runtime)
            self.runtime.start()
            self.info.images = self.runtime.images
            load.wait_until_ready()
            self.info.actions = timeline.actions
            held.callback(timeline.finish, keep)
            timeline.set_earlier_flags()
            self._responders = held.enter_context(ThreadPoolExecutor())
            held.callback(setattr, self.progress, "stage", "stopping")
            together.wait()
            installation.stopping.wait(delay)
            held.callback(self._cut_short_the_last_phase)
            self._go_through_phases(load, timeline, on_phase, keep)
            self.info.gaps += audit(self.runtime, list(load.receipts))
        self.runtime.background.check()  # an action may fail as it is being undone

    def respond(self, move: Move, pid: int | None = None) -> None:
        """Begin a move while the phases run. A rollout goes on after this returns."""
        self._responders.submit(make_move, move, self.runtime, self._timeline, pid)

    def _go_through_phases(
        self, load: LoadGenerator, timeline: Timeline, on_phase: Callable[[], None], keep: bool
    ) -> None:
        lengths = self.progress.phases
        ends = dict(zip(lengths, accumulate(lengths.values()), strict=True))
        began, began_ns = time.monotonic(), time.time_ns()
        self.progress.began = began
        load.begin(self.runtime.front_door, self.scenario.load, ends["recovery"], self.runtime.installation.seed)
        timeline.begin(onset=began + ends["baseline"])
        machine = MachineWatch(self.runtime.installation.spool.folder)
        for phase, end in ends.items():
            window = Window(start_ns=began_ns + round((end - lengths[phase]) * 1e9), end_ns=began_ns + round(end * 1e9))
            self.info.phases[phase], self.progress.stage = window, phase
            if phase == "recovery":
                self._begin_recovery(timeline, keep)
            on_phase()
            while (left := began + end - time.monotonic()) > 0:
                machine.check()
                load.check()
                self.runtime.background.check()
                if self.runtime.installation.stopping.wait(min(left, 0.5)):
                    raise Interrupted
            machine.check()
            machine.end_phase(phase, lengths[phase])
        self.info.machine_busy = round(max(machine.busy["baseline"], machine.busy["incident"]), 3)
        self.info.gaps = self.runtime.background.gaps

    def _begin_recovery(self, timeline: Timeline, keep: bool) -> None:
        experiment = self.experiment
        for move in experiment.moves:
            self.respond(move)
        if experiment.remedy:
            timeline.undo(experiment.remedy.undo)
        elif not (experiment.moves or keep or experiment.phases):
            timeline.revert_faults()

    def _cut_short_the_last_phase(self) -> None:
        for window in self.info.phases.values():
            window.end_ns = max(window.start_ns, min(window.end_ns, time.time_ns()))

    def _note_requests(self, requests: Requests) -> None:
        self.runtime.installation.spool.add_rows("requests", requests)
        self.progress.add(requests)

    def _stop_load(self, load: LoadGenerator) -> None:
        load.stop()
        self.info.pace = load.pace
