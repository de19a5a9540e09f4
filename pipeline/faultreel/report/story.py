"""What is known of one recording: its label, its verdict and its clock. Each part of the page starts from this."""

from dataclasses import dataclass, replace
from functools import cached_property

from faultreel.analysis.causes import guilty_commits
from faultreel.analysis.chain import Edge
from faultreel.analysis.label import differences
from faultreel.analysis.measurement import measure
from faultreel.analysis.proof import prove
from faultreel.analysis.splits import find_splits
from faultreel.recording.schemas import SECOND
from faultreel.recording.store import Recording, Run
from faultreel.redaction.scrubbed import scrub
from faultreel.redaction.scrubber import Disguise
from faultreel.tasks.budget import DEFAULT_BUDGET
from faultreel.tasks.chain.workdir import rendering_ahead
from faultreel.telemetry.alerts import paging_alert
from faultreel.verification.run_gates import is_measurable
from faultreel.verification.verify import judge_with_task, label_to_judge

_SHORT_CHAIN = 6


@dataclass(frozen=True)
class Badge:
    text: str
    tone: str


class Story:
    def __init__(self, recording: Recording, keep_private: bool) -> None:
        self.recording, self.manifest = recording, recording.manifest
        self.disguise = Disguise(redact=not keep_private)
        self.measurable = is_measurable(recording)
        self.fault_free = recording.is_fault_free
        with rendering_ahead(recording, self.disguise, DEFAULT_BUDGET):
            self.label = label_to_judge(recording)
        self.scrubbed = scrub(recording, replace(self.disguise, hide_answer=False))
        """The tables that the page shows."""
        self.chain = self.label.chain
        self.proof = prove(recording) if self.manifest.suspects else None
        """Where causes were tested."""
        self.culprits = guilty_commits(recording, self.label)
        self.alert = paging_alert(recording) if self.measurable else None
        self.differences = differences(recording, self.label) if self.measurable else []
        self.verdict = judge_with_task(recording, self.label, DEFAULT_BUDGET, self.disguise)
        self.degraded = measure(recording).degraded if self.measurable else []

    @property
    def name(self) -> str:
        """An import has no scenario, and goes by its folder."""
        return self.recording.folder.resolve().name if self.manifest.source == "imported" else self.manifest.scenario

    @cached_property
    def edges(self) -> list[Edge]:
        """In the order of the spread, breadth first."""
        if self.chain is None:
            return []
        ordered: list[Edge] = []
        reached = [name for name in (self.chain.trigger, self.chain.origin) if name]
        for cause in reached:
            for edge in sorted(self.chain.edges, key=lambda edge: not edge.required):
                if edge.cause == cause:
                    ordered.append(edge)
                    reached += [edge.effect] * (edge.effect not in reached)
        return ordered

    @cached_property
    def main_edges(self) -> list[Edge]:
        """All of a short chain. Of a long one, the shortest way to the entity that paged, and then the first others."""
        way: list[Edge] = []
        entity = self.alert.entity if self.alert else None
        while leading := next((edge for edge in self.edges if edge.effect == entity), None):
            way.append(leading)
            entity = leading.cause
        others = [edge for edge in self.edges if edge not in way]
        room = len(others) if len(self.edges) <= _SHORT_CHAIN else max(_SHORT_CHAIN - 1 - len(way), 0)
        return [edge for edge in self.edges if edge in way or edge in others[:room]]

    @cached_property
    def roles(self) -> dict[str, str]:
        """The chain's entities in order, each a trigger, origin, victim or optional."""
        if self.chain is None:
            return {}
        roles = {self.chain.trigger: "trigger"} if self.chain.trigger else {}
        roles[self.chain.origin] = "origin"
        required = {victim.entity for victim in self.chain.victims if victim.required}
        for edge in self.edges:
            roles.setdefault(edge.effect, "victim" if edge.effect in required else "optional")
        return roles

    @property
    def concentrations(self) -> list[str]:
        """Stalled processes, and the instances, versions and cohorts in which the trouble lies."""
        return [*measure(self.recording).stalls.values(), *map(str, find_splits(self.recording.incident))]

    @property
    def badge(self) -> Badge:
        if self.verdict.verified:
            return Badge("Verified", "good")
        return Badge("Not verified", "bad" if self.verdict.open_gates[0].status == "failed" else "warn")

    @cached_property
    def span(self) -> tuple[float, float]:
        """The seconds that the charts show: all but the warm-up."""
        phases = self.recording.incident.info.phases
        windows = [window for name, window in phases.items() if name != "warmup" or len(phases) == 1]
        first = min((self.seconds(window.start_ns) for window in windows), default=0)
        return first, max([first + 1, *(self.seconds(window.end_ns) for window in windows)])

    @property
    def onset_ns(self) -> int:
        return onset_of(self.recording.incident)

    def seconds(self, time_ns: int) -> float:
        return (time_ns - self.onset_ns) / SECOND

    def shown(self, text: str, length: int = 600) -> str:
        """Any other text, such as a label's or a gate's, as the page may show it."""
        return self.scrubbed.scrubber.text(text, length)


def onset_of(run: Run) -> int:
    """Runs are compared by time since this. One that was cut short before its onset counts from its end."""
    phases = run.info.phases
    return phases["incident"].start_ns if "incident" in phases else run.info.extent.end_ns
