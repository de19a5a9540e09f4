"""The harms of each run of a recording against its control, and what is left of one harm in another run."""

from dataclasses import dataclass
from functools import cached_property

from faultreel.analysis.findings import fisher
from faultreel.analysis.harms import Count, Harm, Stretch, find_harms
from faultreel.recording.store import Recording
from faultreel.spec.experiments import CONTROL, INCIDENT
from faultreel.telemetry import thresholds
from faultreel.telemetry.outcomes import outcomes_of


@dataclass(frozen=True)
class Contrast:
    """One harm in two runs, and in the control over the same seconds."""

    harm: Harm
    run: str
    other_run: str
    before: Count
    after: Count
    control: Count

    @property
    def left(self) -> float:
        """The share of the harm that the other run still has."""
        excess = self.before.share - self.control.share
        return max(0, self.after.share - self.control.share) / excess if excess > 0 else 1

    @property
    def is_reduced(self) -> bool:
        return self.left < thresholds.HARM_STAYS and fisher(*self.before, *self.after) < thresholds.GONE_P

    @property
    def is_gone(self) -> bool:
        return self.is_reduced and self.left <= thresholds.HARM_GONE

    def __str__(self) -> str:
        return f"{self.harm}: {self.before} in {self.run}, {self.after} in {self.other_run}"


class HarmsByRun:
    """Runs go by their names, and times are seconds from each one's onset."""

    def __init__(self, recording: Recording) -> None:
        self.recording = recording
        self._outcomes = {name: outcomes_of(recording.runs[name]) for name in (INCIDENT, CONTROL)}
        self._harms: dict[tuple[str, float], list[Harm]] = {}
        self.harms = self.harms_of(INCIDENT)
        """What customers met in the incident and not in the control, the most widespread first."""

    def seconds(self, run: str, phase: str = "incident") -> float:
        return self.recording.runs[run].info.phases[phase].seconds

    def stretch(self, run: str, first: float = 0, last: float | None = None) -> Stretch:
        """By default, its incident phase."""
        if run not in self._outcomes:
            recorded, baseline = outcomes_of(self.recording.runs[run]), self.seconds(INCIDENT, "baseline")
            self._outcomes[run] = recorded.on_the_machine_of(self._outcomes[INCIDENT], baseline)
        return Stretch(self._outcomes[run], first, self.seconds(run) if last is None else last)

    def harms_of(self, run: str, seconds: float | None = None) -> list[Harm]:
        last = seconds or self.seconds(run)
        if (run, last) not in self._harms:
            self._harms[run, last] = find_harms(self.stretch(run, 0, last), self.stretch(CONTROL, 0, last))
        return self._harms[run, last]

    def count(self, harm: Harm, run: str) -> Count:
        return harm.count(self.stretch(run))

    def describe(self, harm: Harm) -> str:
        return f"{harm} ({self.count(harm, INCIDENT)}, control {self.count(harm, CONTROL)})"

    def contrast(self, harm: Harm, run: str, other_run: str, first: float = 0) -> Contrast:
        last = min(self.seconds(run), self.seconds(other_run))
        counts = (harm.count(self.stretch(each, first, last)) for each in (run, other_run, CONTROL))
        return Contrast(harm, run, other_run, *counts)

    @cached_property
    def main_harms(self) -> list[Harm]:
        """Without those that only a few met beside a much larger one. A wrong or lost result always counts."""
        met = [(harm, harm.count(self.stretch(INCIDENT), or_worse=False).bad) for harm in self.harms]
        least = thresholds.MAIN_HARM_SHARE * max((bad for _, bad in met), default=0)
        return [harm for harm, bad in met if bad >= least or harm.is_silent]

    @cached_property
    def harms_left(self) -> list[Harm]:
        """What the control has after the onset and had not before it. Nothing should ever be wrong or lost."""
        during, before = self.stretch(CONTROL), self.stretch(CONTROL, -self.seconds(CONTROL, "baseline"), 0)
        began = [harm for harm in find_harms(during, before) if not harm.is_silent]
        met = during.outcomes.rows[during.mask].query("outcome != 'kept'")[["operation", "outcome"]].drop_duplicates()
        harms = (Harm(kind=kind, operation=operation) for operation, kind in met.to_numpy())
        return began + [harm for harm in harms if harm.is_silent and _is_common(harm.count(during, or_worse=False))]

    def lasting_harm(self, run: str) -> float:
        """How many customers a second still met some harm in the latter half of a run."""
        half = self.seconds(run) / 2
        late = (self.contrast(harm, run, CONTROL, half) for harm in self.harms_of(run))
        return sum(each.before.bad for each in late if fisher(*each.before, *each.control) < thresholds.GONE_P) / half

    def seconds_to_show(self, least: float) -> float:
        """How long after the onset each main harm is beyond doubt. No experiment needs to be longer."""
        for seconds in range(round(least), int(self.seconds(INCIDENT)), 2):
            early, healthy = (self.stretch(run, 0, seconds) for run in (INCIDENT, CONTROL))
            if all(harm.p_value(early, healthy) < thresholds.SHOWN_P for harm in self.main_harms):
                return seconds
        return self.seconds(INCIDENT)


def _is_common(count: Count) -> bool:
    return count.bad >= thresholds.FEWEST_HARMED and count.share >= thresholds.HARM_RISE
