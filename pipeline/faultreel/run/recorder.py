"""Makes a recording from a resolved scenario: the incident, its control, and whatever experiments follow from them."""

import contextlib
import platform
import shutil
import tempfile
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass, field, replace
from importlib.metadata import version
from pathlib import Path

from faultreel.capture.spool import Spool
from faultreel.errors import MachineError, describe
from faultreel.history.plan import History
from faultreel.recording.manifest import Manifest, RunInfo
from faultreel.recording.store import HISTORY, Recording, write_manifest
from faultreel.run.folder import new_folder, salvage, seal, spool_folder, write_tables
from faultreel.run.live_run import Interrupted, LiveRun
from faultreel.run.machine_watch import NO_IDLE, Saturated
from faultreel.run.naming import spell_changes
from faultreel.run.progress import Progress
from faultreel.run.sharing import sharing_for
from faultreel.runtimes.base import Cluster, Installation, Rollout
from faultreel.runtimes.leftovers import Undo, remove_folder, sweep_before_run
from faultreel.runtimes.programs import PACKAGES
from faultreel.runtimes.registry import runtime_class
from faultreel.spec.actions import Deploy, Link, Surge
from faultreel.spec.experiments import CONTROL, INCIDENT, Experiment, trying
from faultreel.spec.needs import CLUSTER_WIDE
from faultreel.spec.scenario import Scenario
from faultreel.spec.target import Target

Planner = Callable[[Scenario, History, Recording], list[Experiment]]
"""From what has been recorded so far, the experiments still to run, the most urgent first."""


@dataclass(frozen=True)
class RunOptions:
    """How a scenario is run."""

    seed: int = 0
    runtime: str = "local"
    profile: str = "default"
    control: bool = True
    out: Path = Path("recorded")
    cluster: Cluster = field(default_factory=Cluster)
    without: frozenset[str] = frozenset()
    """Changes to leave out of the incident run itself."""


def new_live_run(
    scenario: Scenario,
    target: Target,
    options: RunOptions,
    history: History,
    experiment: Experiment,
    spool: Spool,
    ending: threading.Event,
) -> LiveRun:
    """A run of one experiment, ready to perform."""
    branch, steps = history.branch(experiment), experiment.steps(scenario)
    spool.add_rows("commits", history.commit_rows(branch))
    # Every run has every link's proxy, so that runs differ only in what is done to them.
    links = frozenset((each.caller, each.service) for each in scenario.all_actions if isinstance(each, Link))
    suspected = {name for suspect in scenario.suspects for name in suspect} - experiment.without
    rollouts = tuple(
        Rollout(action.service, branch.deploys[number], role == "noise" or not suspected.isdisjoint(action.names))
        for number, (role, action) in steps.items()
        if isinstance(action, Deploy)
    )
    seed, needs, cluster = options.seed, scenario.all_needs, options.cluster
    installation = Installation(target, history.repository, spool, seed, links, needs, cluster, ending, rollouts)
    installation = installation if experiment.is_shown else replace(installation, batch_seconds=6)
    runtime = runtime_class(options.runtime)(installation)
    title = scenario.name + ("" if experiment.name == INCIDENT else f" ({experiment.name})")
    dependents = [patch.name for patch in branch.dependents]
    info = RunInfo(without=sorted(experiment.without), dependents=dependents, remedy=experiment.remedy_name(scenario))
    return LiveRun(scenario, experiment, branch, runtime, Progress(title, experiment.lengths(scenario)), info)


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
    planner: Planner | None = None
    """Without one, the recording ends with the incident and its control."""
    _most_at_once: int = field(default=0, init=False)
    """Known once more have saturated the machine."""
    _stagger_seconds: float = field(default=0, init=False)

    def record(self) -> Recording:
        sweep_before_run()
        runtime_class(self.options.runtime).prepare(self.target, self.options.cluster)
        with contextlib.ExitStack() as held:
            scratch = tempfile.mkdtemp(prefix="src-")
            held.callback(Undo("a run's checkouts", remove_folder, folder=scratch).run)
            self._history = History(Path(scratch), self.target, self.scenario, self.options.seed)
            self._incident = Experiment(INCIDENT, self.options.without)
            self._suspects = self._with_dependents(self.scenario.suspects)
            for remedy in self.scenario.remedies:  # so that a revert which conflicts is refused before any run
                self._history.branch(trying(remedy, 0, 0))
            self._folder = new_folder(self.options.out, self.scenario.name, self.options.seed)
            self._manifest = self._new_manifest()
            self._saving = threading.Lock()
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

    def _with_dependents(self, suspects: list[list[str]]) -> list[list[str]]:
        """A commit that can't stay in the control is not shown to be innocent by it, and so is a suspect too."""
        names = frozenset(name for suspect in suspects for name in suspect)
        dependents = self._history.branch(Experiment(CONTROL, names | self.options.without)).dependents
        return [*suspects, *([name] for name in dict.fromkeys(patch.name for patch in dependents))]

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
        if not self.options.control:
            self._perform([self._incident])
            return
        control = Experiment(CONTROL, self.options.without.union(*self._suspects))
        runtime = runtime_class(self.options.runtime)
        if self.scenario.all_needs & CLUSTER_WIDE or not runtime.has_room_for_two(self.target, self.options.cluster):
            # The control first, since a node or the resolver may take long to get over the fault.
            self._perform([control])
            self._perform([self._incident])
        else:
            self._perform_together([control, self._incident])
            if _needs_another_control(self.scenario, self._manifest.runs[CONTROL]):
                self._perform([control])
        while self.planner and (planned := self.planner(self.scenario, self._history, so_far := self._so_far())):
            at_once, self._stagger_seconds = sharing_for(so_far, any(each.is_shown for each in planned))
            self._perform_together(planned[: self._most_at_once or at_once])

    def _so_far(self) -> Recording:
        write_tables(self._folder, self._manifest)
        self._save()
        return Recording.open(self._folder)

    def _perform_together(self, experiments: list[Experiment]) -> None:
        try:
            self._perform(experiments)
            if any(self._manifest.runs[each.name].was_crowded for each in experiments if not each.is_shown):
                raise Saturated
        except Saturated:  # a slow machine may still hold fewer
            if len(experiments) == 1:
                raise
            half = self._most_at_once = (len(experiments) + 1) // 2
            self._perform_together(experiments[:half])
            self._perform_together(experiments[half:])

    def _perform(self, experiments: list[Experiment]) -> None:
        together, ending = threading.Barrier(len(experiments)), threading.Event()
        live_runs = [self._new_live_run(each, len(experiments) == 1, ending) for each in experiments]
        self._history.bundle(self._folder / HISTORY)

        def perform(place: int, live: LiveRun) -> None:
            try:
                live.perform(together, self._save, place * self._stagger_seconds)
            except Exception as error:
                was_ended = ending.is_set()
                ending.set()
                together.abort()
                if was_ended:
                    raise Interrupted from error
                raise
            finally:
                live.progress.stage = "done"

        with ThreadPoolExecutor(len(live_runs)) as pool:
            running = [pool.submit(perform, *each) for each in enumerate(live_runs)]
            while wait(running, timeout=0.1).not_done:
                if self.stopping.is_set():
                    ending.set()
        # A run that failed is the cause; the one beside it was only interrupted.
        if errors := [error for each in running if (error := each.exception())]:
            raise min(errors, key=lambda error: isinstance(error, Interrupted))

    def _new_live_run(self, experiment: Experiment, alone: bool, ending: threading.Event) -> LiveRun:
        spool = spool_folder(self._folder, experiment.name)
        shutil.rmtree(spool, ignore_errors=True)
        if experiment.name == CONTROL and alone:  # nothing is compared with a control's recovery
            experiment = replace(experiment, phases={"recovery": 1})
        cluster = replace(self.options.cluster, keep=self.options.cluster.keep and experiment.name == INCIDENT)
        options = replace(self.options, cluster=cluster)
        live = new_live_run(self.scenario, self.target, options, self._history, experiment, Spool(spool), ending)
        live.info.alone = alone
        self.watched.append(live.progress)
        self._manifest.runs[experiment.name] = live.info
        return live

    def _new_manifest(self) -> Manifest:
        scenario, without = self.scenario, self.options.without
        versions = {"python": platform.python_version(), "faultreel": version("faultreel"), "locust": version("locust")}
        if not self.target.chart:  # a chart's images bring their own
            versions["opentelemetry-sdk"] = version("opentelemetry-sdk")
            versions |= dict(package.split("=") for package in PACKAGES["stores"])
        faults = {name for fault in scenario.faults for name in fault.names} - without
        culprits = (sha for patch, sha in self._history.branch(self._incident).commits if patch.name in faults)
        return Manifest(
            scenario=scenario.name,
            runtime=self.options.runtime,
            profile=self.options.profile,
            seed=self.options.seed,
            complete=False,
            versions=versions,
            spec=scenario.model_dump(mode="json"),
            target=self.target.model_dump(mode="json"),
            culprit=next(culprits, None),
            injected_at=scenario.injected_at,
            changes={} if without else spell_changes(scenario, self.target, self._history),
            suspects=self._suspects if scenario.tests_causes and not without and self.planner else [],
            background=[name for action in scenario.noise for name in action.names],
            runs={INCIDENT: RunInfo()},
        )

    def _save(self) -> None:
        with self._saving:
            write_manifest(self._folder, self._manifest)


def _needs_another_control(scenario: Scenario, control: RunInfo) -> bool:
    """A surge loads the machine too, so its control is worth most when it shared that machine."""
    crowded = (control.machine_busy or 0) > NO_IDLE and not any(isinstance(each, Surge) for each in scenario.faults)
    return not control.alone and (crowded or not (control.pace and control.pace.kept))
