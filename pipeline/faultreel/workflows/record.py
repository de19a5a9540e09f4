"""Record scenarios, verify each recording, and render its task."""

import secrets
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, field, replace
from pathlib import Path

from faultreel.analysis.label import current_label
from faultreel.analysis.proof import prove
from faultreel.errors import BadInput, FaultreelError, MachineError, describe
from faultreel.paths import is_shipped
from faultreel.recording.store import MANIFEST, Recording
from faultreel.report.writing import write_report
from faultreel.run.progress import Progress
from faultreel.run.recorder import Recorder, RunOptions
from faultreel.spec.fields import change_name, suggestion
from faultreel.spec.loading import Spec
from faultreel.spec.needs import CLUSTER_WIDE
from faultreel.spec.resolving import resolve
from faultreel.spec.variants import vary
from faultreel.tasks.budget import DEFAULT_BUDGET
from faultreel.tasks.kinds import usual_kind
from faultreel.tasks.render import write_task
from faultreel.verification.verdict import Verdict
from faultreel.verification.verify import verify
from faultreel.workflows.planning import next_experiments


@dataclass
class RecordResult:
    scenario: str
    recording: Recording | None = None
    verdict: Verdict | None = None
    task: Path | None = None
    report: Path | None = None
    harms: list[str] | None = None
    """What customers met beyond the control, if there is one."""
    error: FaultreelError | None = None
    seconds: float = 0

    @property
    def exit_code(self) -> int:
        if self.error:
            return self.error.exit_code
        return 0 if self.verdict is None or self.verdict.verified else 1


@dataclass
class Batch:
    """Records scenarios under the same conditions. One failure doesn't stop the rest."""

    options: RunOptions
    budget: int | None = DEFAULT_BUDGET
    stopping: threading.Event = field(default_factory=threading.Event)
    watched: list[Progress] = field(default_factory=list)

    def record(self, runs: Sequence[tuple[Spec, int]], jobs: int = 1) -> Iterator[RecordResult]:
        """Record each scenario with its seed. One whose fault touches a node or DNS has the cluster to itself."""
        shared = [run for run in runs if not run[0].needs & CLUSTER_WIDE]
        alone = [run for run in runs if run[0].needs & CLUSTER_WIDE]
        for group, at_once in ((shared, jobs), (alone, 1)):
            with ThreadPoolExecutor(at_once) as pool:
                for finished in as_completed([pool.submit(self._record_one, *run) for run in group]):
                    if outcome := finished.result():
                        yield outcome

    def _record_one(self, spec: Spec, seed: int) -> RecordResult | None:
        if self.stopping.is_set():
            return None
        outcome, began = RecordResult(spec.scenario.name), time.monotonic()
        options = replace(self.options, seed=seed)
        try:
            scenario = resolve(spec, seed, options.runtime, options.profile)
            planner = None if options.without else next_experiments
            outcome.recording = Recorder(scenario, spec.target, options, self.stopping, self.watched, planner).record()
            if outcome.recording.manifest.complete:
                self._prove(outcome, outcome.recording)
            else:
                outcome.error = MachineError("; ".join(outcome.recording.manifest.problems))
        except FaultreelError as error:
            outcome.error = error
        except OSError as error:
            outcome.error = MachineError(describe(error))
        outcome.seconds = time.monotonic() - began
        return outcome

    def _prove(self, outcome: RecordResult, recording: Recording) -> None:
        if proof := prove(recording):
            outcome.harms = [proof.describe(harm) for harm in proof.harms]
        if proof and self.options.without:  # one experiment, which is no recording of the scenario
            outcome.harms = [*(outcome.harms or ()), *(f"{harm}, in the control too" for harm in proof.harms_left)]
            return
        outcome.verdict = verify(recording, self.budget)
        label = current_label(recording)
        if outcome.verdict.verified and not usual_kind(recording).why_unsuited(recording, label):
            write_task(recording, label, recording.folder / "task", self.budget)
            outcome.task = recording.folder / "task"
        outcome.report = write_report(recording)


def new_seed() -> int:
    return secrets.randbelow(1_000_000)


def leaving_out(spec: Spec, options: RunOptions, names: Sequence[str], seed: int | None) -> RunOptions:
    """By default with the seed of the scenario's last recording, which draws the same distractors."""
    if not options.control:
        raise BadInput("--without tells the harm by a control; leave out --no-control")
    if seed is None:
        own = [path for path in (options.out / spec.scenario.name).glob(f"*/{MANIFEST}") if not is_shipped(path)]
        seed = Recording.open(max(own).parent).manifest.seed if own else new_seed()
    known = resolve(spec, seed, options.runtime, options.profile).change_names
    without = frozenset(map(change_name, names))
    if unknown := min(without - known, default=None):
        raise BadInput(
            f"with seed {seed}, {spec.scenario.name} has no change called '{unknown}'; {suggestion(unknown, known)}"
        )
    return replace(options, seed=seed, without=without)


def plan_runs(
    specs: Sequence[Spec], options: RunOptions, seed: int | None, variants: int | None, resume: bool
) -> list[tuple[Spec, int]]:
    """Each run with its seed. Variants count up from a given seed. With `resume`, verified runs are not made again."""
    runs = []
    for spec in specs:
        for number in range(_verified_runs(spec.scenario.name, options) if resume else 0, variants or 1):
            own_seed = new_seed() if seed is None else seed + number
            runs.append((vary(spec, own_seed) if variants else spec, own_seed))
    return runs


def _verified_runs(scenario: str, options: RunOptions) -> int:
    """How many verified recordings of this runtime and profile the output folder holds, bundled ones aside."""
    manifests = (options.out / scenario).glob(f"*/{MANIFEST}")
    found = [Recording.open(path.parent) for path in manifests if not is_shipped(path)]
    wanted = (options.runtime, options.profile)
    return sum(each.verified and (each.manifest.runtime, each.manifest.profile) == wanted for each in found)
