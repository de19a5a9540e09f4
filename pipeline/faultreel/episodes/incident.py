"""A recording that can be played: its rules, its answer and its tapes."""

from functools import cache, cached_property
from typing import NamedTuple

from faultreel.analysis.label import current_label
from faultreel.episodes.telemetry.baseline import Baseline, Layout
from faultreel.episodes.telemetry.tape import Tape
from faultreel.errors import BadInput
from faultreel.recording.schemas import SECOND
from faultreel.recording.store import Recording
from faultreel.redaction.scrubbed import ScrubbedRun, scrub
from faultreel.spec.actions import Deploy, Surge
from faultreel.spec.episode import Effect, Episode, Move, branch_name
from faultreel.spec.scenario import PHASES, Scenario
from faultreel.telemetry.alerts import paging_alert
from faultreel.verification.verify import judge

CASCADE = "cascade"
"""The task of recordings that have no `episode` section, and that a rollback healed."""


class Response(NamedTuple):
    effect: Effect
    moves: list[Move]
    branch: str


class Incident:
    """Tables are read when it is first played."""

    def __init__(self, recording: Recording) -> None:
        """Raises BadInput, with the reason, if the recording can't be played."""
        self.recording = recording
        if not (recording.verified and recording.manifest.spec):
            raise BadInput(f"{recording.folder} is not a verified run of a scenario; see `faultreel verify`")
        self.scenario = scenario = recording.as_model(Scenario, recording.manifest.spec)
        for name, run in recording.runs.items():
            if lacking := set(PHASES) - run.info.phases.keys():
                raise BadInput(f"the {name} run of {recording.folder} has no {min(lacking)} phase; record it again")
        if scenario.episode:
            self.episode, self.task = _as_drawn(scenario, recording.manifest.seed), str(scenario.episode.tier)
        elif scenario.rollback:
            self.episode = Episode(tier="medium", kind=["bad-deploy"], remedies=[[scenario.rollback]])
            self.task = CASCADE
        else:
            raise BadInput(f"{recording.folder} has no remedy; give its scenario an `episode`, and record it again")
        if missing := scenario.branches.keys() - recording.branches.keys():
            raise BadInput(f"{recording.folder} has no branch for {min(missing)}; record it again")
        self.responses = [Response(effect, moves, branch_name(moves)) for effect, moves in self.episode.responses]
        self.after = cache(self._after)

    @cached_property
    def guilty(self) -> list[str]:
        """A diagnosis may name the origin, the trigger that harmed it, or any service that a culprit went to."""
        label = current_label(self.recording)
        if open_gates := judge(self.recording, label).open_gates:
            raise BadInput(f"{self.recording.folder} is not verified: {open_gates[0].detail}")
        if (chain := label.chain) is None:
            raise BadInput(f"{self.recording.folder} has no chain in its label; run `faultreel verify` on it")
        deployed = [fault.service for fault in self.scenario.faults if isinstance(fault, Deploy)]
        return [*dict.fromkeys(filter(None, (chain.trigger, chain.origin, *deployed)))]

    @cached_property
    def opens(self) -> int:
        """The second of the page, at which an episode begins."""
        alert = paging_alert(self.recording)
        if alert is None:
            raise BadInput(f"nothing pages in {self.recording.folder}, so there is no episode; record it again")
        return alert.fired_ns // SECOND

    def new_layout(self) -> Layout:
        return Layout(scrub(self.recording), self.scenario.alerts, self.episode.warnings)

    @cached_property
    def untouched(self) -> Tape:
        """The incident run, up to its revert."""
        layout = self.new_layout()
        run = ScrubbedRun.of(self.recording.incident, layout.scrubber)
        return Tape(run, run.info.phases["incident"].end_ns // SECOND, layout, Baseline(run, layout))

    def _after(self, branch: str) -> tuple[Tape, int]:
        """A response's tape, and the second of its moves. Rolling back the culprit is the incident run's own revert."""
        layout, baseline = self.untouched.layout, self.untouched.baseline
        recorded = self.recording.branches.get(branch)
        run = ScrubbedRun.of(recorded, layout.scrubber) if recorded else baseline.tables.run
        window = run.info.phases["recovery"]
        tape = Tape(run, window.end_ns // SECOND, layout, baseline)
        return tape, window.start_ns // SECOND


def _as_drawn(scenario: Scenario, seed: int) -> Episode:
    """The episode without the kinds of fault that name a crowd which didn't come."""
    assert scenario.episode
    surges = [fault for fault in scenario.faults if isinstance(fault, Surge)]
    absent = {name for surge in surges for name in surge.crowds} - {surge.crowd(seed) for surge in surges}
    if not (kinds := [kind for kind in scenario.episode.kind if kind not in absent]):
        raise BadInput(f"{scenario.name} has no kind of fault for the crowd that came; add one to episode.kind")
    return scenario.episode.model_copy(update={"kind": kinds})
