"""Run a recording again, from its own spec, seed and history, and compare what happens."""

import tempfile
import threading
from dataclasses import dataclass, replace
from pathlib import Path

from faultreel.analysis.chain import Chain, disagreements
from faultreel.analysis.label import current_label
from faultreel.analysis.measurement import save_measurement
from faultreel.analysis.proof import prove
from faultreel.errors import BadInput, MachineError
from faultreel.history.repository import Repository
from faultreel.recording.store import HISTORY, Recording
from faultreel.run.progress import Progress
from faultreel.run.recorder import Recorder, RunOptions
from faultreel.spec.needs import require_runtime
from faultreel.spec.scenario import DEFAULT_PHASES, Scenario
from faultreel.spec.target import Target
from faultreel.telemetry.alerts import fired, paging_alert


@dataclass(frozen=True)
class RunSummary:
    """What a run came to."""

    chain: Chain | None
    alert: str | None
    harms: frozenset[str] = frozenset()
    """Where causes were tested, the operations that were harmed."""

    def as_json(self) -> dict[str, object]:
        chain = self.chain
        return {
            "origin": chain.origin if chain else None,
            "edges": [str(edge) for edge in chain.edges if edge.required] if chain else [],
            "victims": [victim.entity for victim in chain.victims if victim.required] if chain else [],
            "alert": self.alert,
            "harms": sorted(self.harms),
        }


@dataclass(frozen=True)
class Comparison:
    recorded: RunSummary
    replayed: RunSummary
    folder: Path
    """The replay's own recording."""
    by_chain: bool = True
    """False where the scenario expects causes and no chain, so that the chain was never vouched for."""

    @property
    def differences(self) -> list[str]:
        """Origin, edges, harms and alert. Victims are the effects of edges, so they differ only where edges do."""
        found = disagreements(self.replayed.chain, self.recorded.chain, "the recording") if self.by_chain else []
        found += [
            f"{name} was harmed only in the recording" for name in sorted(self.recorded.harms - self.replayed.harms)
        ]
        if self.recorded.alert != self.replayed.alert:
            was, now = (outcome.alert or "nothing" for outcome in (self.recorded, self.replayed))
            found.append(f"{was} paged in the recording, and {now} in the replay")
        return found


def replay(
    original: Recording,
    options: RunOptions,
    without_faults: bool,
    stopping: threading.Event,
    watched: list[Progress],
) -> Comparison:
    """With a control of its own, which keeps noise and second incidents out of the chain."""
    scenario, target = plan_of(original, options.runtime)
    paged = paging_alert(original)
    proof = prove(original) if original.manifest.suspects else None
    harmed = frozenset(harm.operation for harm in proof.main_harms) if proof else frozenset()
    recorded = RunSummary(current_label(original).chain, paged.rule.name if paged else None, harmed)
    with tempfile.TemporaryDirectory(prefix="replay-") as scratch:
        source = Repository.source_from_bundle(original.folder / HISTORY, Path(scratch))
        suspects = [name for suspect in scenario.suspects for name in suspect]
        without = frozenset(suspects if without_faults else original.incident.info.without)
        options = replace(options, seed=original.manifest.seed, without=without)
        target = target.model_copy(update={"folder": source, "source": "."})
        again = Recorder(scenario, target, options, stopping, watched).record()
    if not again.manifest.complete:
        raise MachineError(f"the replay in {again.folder} is incomplete: {'; '.join(again.manifest.problems)}")
    # Which of several rules fires first is a matter of a second or two, so the recording's own counts if it fires.
    alert = (paged and fired(again.incident, paged.rule, "incident")) or paging_alert(again)
    proof = proof and prove(again)
    harmed = frozenset(harm.operation for harm in proof.harms) if proof else frozenset()
    replayed = RunSummary(save_measurement(again).chain, alert.rule.name if alert else None, harmed)
    by_chain = not (scenario.tests_causes and scenario.expect and not scenario.expect.origin)
    return Comparison(recorded, replayed, again.folder, by_chain)


def plan_of(recording: Recording, runtime: str = "kind") -> tuple[Scenario, Target]:
    """What a recording ran, without an episode's branches, and with phases that are long enough for the runtime."""
    manifest = recording.manifest
    if not (manifest.spec and manifest.target):
        raise BadInput(f"{recording.folder} was imported, so it has no scenario to run; name one that `record` made")
    if not manifest.complete:
        raise BadInput(f"{recording.folder} is incomplete, so there is nothing to compare with; record it again")
    recording.check()
    scenario, target = recording.as_model(Scenario, manifest.spec), recording.as_model(Target, manifest.target)
    require_runtime(scenario.name, scenario.all_needs | target.needs, runtime)
    if manifest.runtime != runtime:
        lengths = scenario.phases.over(DEFAULT_PHASES[runtime])
        scenario = scenario.lasting(
            **{name: max(lengths[name], least) for name, least in DEFAULT_PHASES[runtime].items()}
        )
    return scenario.model_copy(update={"episode": None}), target
