"""Makes a recording: the incident, its control and an episode's branches, from a resolved scenario."""

import contextlib
import platform
import shutil
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass, field, replace
from importlib.metadata import version
from pathlib import Path

from faultreel.capture.spool import Spool
from faultreel.errors import MachineError, describe
from faultreel.history.plan import GitBranch, History, build_history
from faultreel.recording.manifest import Manifest, RunInfo
from faultreel.recording.store import Recording, write_manifest
from faultreel.run.folder import new_folder, salvage, seal, spool_folder
from faultreel.run.live_run import Interrupted, LiveRun
from faultreel.run.machine_watch import NO_IDLE, Saturated
from faultreel.run.progress import Progress
from faultreel.runtimes.base import Cluster, Installation, Rollout
from faultreel.runtimes.leftovers import Undo, remove_folder, sweep_before_run
from faultreel.runtimes.programs import PACKAGES
from faultreel.runtimes.registry import runtime_class
from faultreel.spec.actions import Link, Surge
from faultreel.spec.needs import CLUSTER_WIDE
from faultreel.spec.scenario import Scenario
from faultreel.spec.target import Target

SETTLE_SECONDS = 16
"""The least that a branch goes on for after its moves."""


@dataclass(frozen=True)
class RunOptions:
    """How a scenario is run."""

    seed: int = 0
    runtime: str = "local"
    profile: str = "default"
    control: bool = True
    out: Path = Path("recorded")
    cluster: Cluster = field(default_factory=Cluster)


def new_live_run(
    scenario: Scenario,
    target: Target,
    options: RunOptions,
    history: History,
    branch: GitBranch,
    spool: Spool,
    ending: threading.Event,
) -> LiveRun:
    """A run of one branch of the history, ready to perform."""
    spool.add_rows("commits", history.commit_rows(branch))
    links = frozenset((each.caller, each.service) for _, each in scenario.timeline if isinstance(each, Link))
    rollouts = tuple(
        Rollout(action.service, branch.deploys[step], harmful=role != "change")
        for step, (role, action) in enumerate(scenario.timeline)
        if step in branch.deploys
    )
    seed, needs, cluster = options.seed, scenario.all_needs, options.cluster
    installation = Installation(target, history.repository, spool, seed, links, needs, cluster, ending, rollouts)
    runtime = runtime_class(options.runtime)(installation)
    return LiveRun(scenario, branch, runtime, Progress(scenario.name, scenario.phases.over({})))


@dataclass
class Recorder:
    scenario: Scenario
    """Resolved: see `spec.resolving`."""
    target: Target
    options: RunOptions
    stopping: threading.Event = field(default_factory=threading.Event)
    """Set it to end the run early. What was recorded is kept, marked incomplete."""
    watched: list[Progress] = field(default_factory=list)
    """Each run adds its progress here."""

    def record(self) -> Recording:
        sweep_before_run()
        runtime_class(self.options.runtime).prepare(self.target, self.options.cluster)
        with contextlib.ExitStack() as held:
            scratch = tempfile.mkdtemp(prefix="src-")
            held.callback(Undo("a run's checkouts", remove_folder, folder=scratch).run)
            self._history = build_history(Path(scratch), self.target, self.scenario, self.options.seed)
            self._folder = new_folder(self.options.out, self.scenario.name, self.options.seed)
            self._manifest = self._new_manifest(self._history)
            self._saving = threading.Lock()
            self._history.repository.bundle(self._folder / "history.bundle")
            unfinished = Undo(f"the spool of {self._folder}", salvage, folder=str(self._folder.resolve()))
            try:
                self._perform_all()
                self._manifest.complete = True
            except Interrupted:
                self._manifest.problems.append("the run was interrupted")
            except Exception as error:
                self._manifest.problems.append(f"the run failed: {describe(error)}")
                raise
            finally:
                self._seal(unfinished)
        if not self._folder.exists():
            raise MachineError("interrupted before anything was recorded")
        return Recording.open(self._folder)

    def _seal(self, unfinished: Undo) -> None:
        try:
            seal(self._folder, self._manifest)
        except OSError as error:
            unfinished.abandon()
            raise MachineError(
                f"could not write the tables of {self._folder}: {describe(error)}. Make room and run "
                "`faultreel clean`, which writes them, or delete that folder"
            ) from None
        unfinished.forget()

    def _perform_all(self) -> None:
        runtime = runtime_class(self.options.runtime)
        if not self.options.control:
            self._perform(["incident"])
        elif self.scenario.all_needs & CLUSTER_WIDE or not runtime.has_room_for_two(self.target, self.options.cluster):
            # The control first, since a node or the resolver may take long to get over the fault.
            for run in ("control", "incident", *self.scenario.branches):
                self._perform([run])
        else:
            self._perform_together(["control", "incident"])
            if _needs_another_control(self.scenario, self._manifest.runs["control"]):
                self._perform(["control"])
            branches = list(self.scenario.branches)
            for first in range(0, len(branches), 2):
                self._perform_together(branches[first : first + 2])

    def _perform_together(self, runs: list[str]) -> None:
        try:
            self._perform(runs)
        except Saturated:  # a slow machine may still hold one
            for run in runs:
                self._perform([run])

    def _perform(self, runs: list[str]) -> None:
        together, ending = threading.Barrier(len(runs)), threading.Event()
        live_runs = [self._new_live_run(run, len(runs) == 1, ending) for run in runs]

        def perform(live: LiveRun) -> None:
            try:
                live.perform(together, on_phase=self._save)
            except Exception as error:
                was_ended = ending.is_set()
                ending.set()
                together.abort()
                if was_ended:
                    raise Interrupted from error
                raise
            finally:
                live.progress.stage = "done"

        with ThreadPoolExecutor() as pool:
            running = [pool.submit(perform, live) for live in live_runs]
            while wait(running, timeout=0.1).not_done:
                if self.stopping.is_set():
                    ending.set()
        # A run that failed is the cause; the one beside it was only interrupted.
        if errors := [error for each in running if (error := each.exception())]:
            raise min(errors, key=lambda error: isinstance(error, Interrupted))

    def _new_live_run(self, run: str, alone: bool, ending: threading.Event) -> LiveRun:
        shutil.rmtree(spool_folder(self._folder, run), ignore_errors=True)
        scenario, moves = self.scenario, self.scenario.branches.get(run, [])
        if scenario.episode and moves:
            recovery = max(SETTLE_SECONDS, scenario.phases.over({})["recovery"])
            scenario = scenario.lasting(incident=scenario.episode.respond_at, recovery=recovery)
        elif run == "control" and alone:
            scenario = scenario.lasting(recovery=1)  # nothing is compared with a control's recovery
        cluster = replace(self.options.cluster, keep=self.options.cluster.keep and run == "incident")
        options, spool = replace(self.options, cluster=cluster), Spool(spool_folder(self._folder, run))
        branch = self._history.control if run == "control" else self._history.incident
        live = new_live_run(scenario, self.target, options, self._history, branch, spool, ending)
        live.moves, live.info.alone = moves, alone
        live.progress.name += "" if run == "incident" else f" ({run})"
        self.watched.append(live.progress)
        self._manifest.runs[run] = live.info
        return live

    def _new_manifest(self, history: History) -> Manifest:
        versions = {"python": platform.python_version(), "faultreel": version("faultreel"), "locust": version("locust")}
        if not self.target.chart:  # a chart's images bring their own
            versions["opentelemetry-sdk"] = version("opentelemetry-sdk")
            versions |= dict(package.split("=") for package in PACKAGES["stores"])
        return Manifest(
            scenario=self.scenario.name,
            runtime=self.options.runtime,
            profile=self.options.profile,
            seed=self.options.seed,
            complete=False,
            versions=versions,
            spec=self.scenario.model_dump(mode="json"),
            target=self.target.model_dump(mode="json"),
            culprit=history.culprit,
            injected_at=self.scenario.injected_at,
            runs={"incident": RunInfo()},
        )

    def _save(self) -> None:
        with self._saving:
            write_manifest(self._folder, self._manifest)


def _needs_another_control(scenario: Scenario, control: RunInfo) -> bool:
    """A surge loads the machine too, so its control is worth most when it shared that machine."""
    crowded = (control.machine_busy or 0) > NO_IDLE and not any(isinstance(each, Surge) for each in scenario.faults)
    return not control.alone and (crowded or not (control.pace and control.pace.kept))
