"""The causes of an incident, from its experiments: each is a change without which a harm goes away.

It knows which changes were left out of which run, and nothing of what the author expected to come of that.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Literal

from faultreel.analysis.findings import fisher
from faultreel.analysis.harms import Count, Harm, Stretch, find_harms
from faultreel.recording.store import Recording, Run
from faultreel.spec.experiments import INCIDENT, ONLY_SUSPECTS
from faultreel.telemetry import thresholds
from faultreel.telemetry.outcomes import outcomes_of

Outcome = Literal["healed", "eased", "no help", "unclear"]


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


@dataclass(frozen=True)
class Finding:
    """What came of leaving out a suspect."""

    names: list[str]
    """Several, where each is enough for the harm."""
    verdict: Literal["cause", "borderline", "inseparable", "not enough alone", "innocent", "untested"]
    """It is inseparable where a commit that builds on it went out with it, and is a cause itself."""
    contrast: Contrast | None
    """The clearest."""
    ends: list[Harm]
    """The incident's harms that go away without it."""


@dataclass(frozen=True)
class RemedyResult:
    name: str
    run: str
    outcome: Outcome
    contrasts: list[Contrast]


class Proof:
    def __init__(self, recording: Recording) -> None:
        assert recording.control, "harm is what the control lacks"
        self.recording, self._control = recording, recording.control
        self._outcomes = {run: outcomes_of(run) for run in (recording.incident, recording.control)}
        self._harms: dict[tuple[Run, float], list[Harm]] = {}
        self.harms = self.harms_of(recording.incident)
        """What customers met in the incident and not in the control, the most widespread first."""

    def stretch(self, run: Run, first: float, last: float) -> Stretch:
        if run not in self._outcomes:
            incident = self.recording.incident
            baseline = incident.info.phases["baseline"].seconds
            self._outcomes[run] = outcomes_of(run).on_the_machine_of(outcomes_of(incident), baseline)
        return Stretch(self._outcomes[run], first, last)

    def harms_of(self, run: Run, seconds: float | None = None) -> list[Harm]:
        seconds = seconds or _seconds(run)
        if (run, seconds) not in self._harms:
            self._harms[run, seconds] = find_harms(
                self.stretch(run, 0, seconds), self.stretch(self._control, 0, seconds)
            )
        return self._harms[run, seconds]

    def counts(self, harm: Harm, run: Run) -> Count:
        return harm.count(self.stretch(run, 0, _seconds(run)))

    @property
    def has_several_harms(self) -> bool:
        """Whether some harm lasted in a run in which another had clearly shrunk."""
        contrasts = (each.contrast for each in self.findings if each.verdict in ("cause", "borderline"))
        return any(self.lasting_harm(each.other_run) for each in contrasts if each)

    def describe(self, harm: Harm) -> str:
        return f"{harm} ({self.counts(harm, self.recording.incident)}, control {self.counts(harm, self._control)})"

    def lasting_harm(self, run: str) -> float:
        """How many customers a second still met some harm in the latter half of a run."""
        tried = self.recording.runs[run]
        late, healthy = (self.stretch(each, _seconds(tried) / 2, _seconds(tried)) for each in (tried, self._control))
        counts = [(harm.count(late), harm.count(healthy)) for harm in self.harms_of(tried)]
        return sum(ours.bad for ours, usual in counts if fisher(*ours, *usual) < thresholds.GONE_P) / (
            late.last - late.first
        )

    @cached_property
    def main_harms(self) -> list[Harm]:
        """Without those that only a few met beside a much larger one. A wrong or lost result always counts."""
        met = [
            harm.count(self.stretch(self.recording.incident, 0, _seconds(self._control)), False).bad
            for harm in self.harms
        ]
        least = thresholds.MAIN_HARM_SHARE * max(met, default=0)
        return [
            harm for harm, bad in zip(self.harms, met, strict=True) if bad >= least or harm.kind in ("wrong", "lost")
        ]

    @cached_property
    def leaving_out(self) -> dict[frozenset[str], str]:
        """The name of each run that differs from the incident only in which suspects it has, by those that it lacks."""
        suspects = {name for suspect in self.recording.manifest.suspects for name in suspect}
        return {
            frozenset(run.info.without): name
            for name, run in reversed(self.recording.runs.items())
            if name == INCIDENT or (run.info.without and suspects.issuperset(run.info.without))
        }

    @cached_property
    def findings(self) -> list[Finding]:
        found = [self._judge(suspect) for suspect in self.recording.manifest.suspects]
        causes = {name for each in found if each.verdict == "cause" for name in each.names}

        def is_inseparable(finding: Finding) -> bool:
            runs = (finding.contrast.run, finding.contrast.other_run) if finding.contrast else (INCIDENT, INCIDENT)
            before, after = (set(self.recording.runs[name].info.dependents) for name in runs)
            return finding.verdict == "cause" and bool((after - before) & causes)

        return [replace(each, verdict="inseparable") if is_inseparable(each) else each for each in found]

    @property
    def causes(self) -> list[Finding]:
        return [each for each in self.findings if each.verdict == "cause"]

    def spelled(self, names: list[str]) -> list[str]:
        return list(dict.fromkeys(each for name in names for each in self.recording.manifest.changes.get(name, ())))

    @cached_property
    def harms_left(self) -> list[Harm]:
        """What the control has after the onset and had not before it. Nothing should ever be wrong or lost."""
        outcomes, baseline = outcomes_of(self._control), self._control.info.phases["baseline"].seconds
        during = self.stretch(self._control, 0, _seconds(self._control))
        began = [
            each for each in find_harms(during, Stretch(outcomes, -baseline, 0)) if each.kind in ("failed", "slow")
        ]
        broken = outcomes.rows[during.mask & outcomes.rows["outcome"].isin(("wrong", "lost"))]
        always = [
            Harm(kind=kind, operation=name)
            for name, kind in broken[["operation", "outcome"]].drop_duplicates().to_numpy()
        ]
        return began + [each for each in always if _is_common(each.count(during))]

    @cached_property
    def unexplained(self) -> list[Contrast]:
        """Harms that the suspects alone don't bring about, so that some other change must be needed."""
        if ONLY_SUSPECTS not in self.recording.runs:
            return []
        # A few slow bystanders may come of nothing more than the load that the larger harm puts on the machine.
        tested = (harm for harm in self.harms if harm in self.main_harms or harm.kind != "slow")
        contrasts = (self._contrast(harm, INCIDENT, ONLY_SUSPECTS, 0) for harm in tested)
        return [each for each in contrasts if each.is_gone]

    @cached_property
    def remedies(self) -> list[RemedyResult]:
        return [self._remedy(name, run.info.remedy) for name, run in self.recording.runs.items() if run.info.remedy]

    def seconds_to_show(self, least: float) -> float:
        """How long after the onset each main harm is beyond doubt. No experiment needs to be longer."""
        incident, whole = self.recording.incident, _seconds(self.recording.incident)
        for seconds in range(round(least), int(whole), 2):
            early, healthy = self.stretch(incident, 0, seconds), self.stretch(self._control, 0, seconds)
            if all(harm.p_value(early, healthy) < thresholds.SHOWN_P for harm in self.main_harms):
                return seconds
        return whole

    def _judge(self, suspect: list[str]) -> Finding:
        contrasts = list(self._contrasts_without(frozenset(suspect)))
        if gone := [each for each in contrasts if each.is_gone]:
            clearest = max(gone, key=lambda each: (each.run == INCIDENT, each.before.bad - each.after.bad))
            enough = [name for name in suspect if self._is_enough(name, suspect, clearest)]
            ends = [each.harm for each in gone if each.run == INCIDENT]
            return Finding(enough or suspect, "cause" if enough else "not enough alone", clearest, ends)
        if frozenset(suspect) not in self.leaving_out:
            return Finding(suspect, "untested", None, [])
        direct = [each for each in contrasts if each.run == INCIDENT]
        if reduced := [each for each in direct if each.is_reduced]:
            return Finding(suspect, "borderline", min(reduced, key=lambda each: each.left), [])
        return Finding(suspect, "innocent", next(iter(direct), None), [])

    def _contrasts_without(self, suspect: frozenset[str]) -> Iterator[Contrast]:
        """For each two runs that differ in this suspect alone, each harm of the one that has it."""
        for lacking, run in self.leaving_out.items():
            if lacking.isdisjoint(suspect) and (other_run := self.leaving_out.get(lacking | suspect)):
                seconds = self._common_seconds(run, other_run)
                for harm in self._harms_to_compare(run, other_run, seconds):
                    yield self._contrast(harm, run, other_run, 0)
                    # A trigger's first blow may land either way. What counts then is whether the harm lasts.
                    late = self._contrast(harm, run, other_run, seconds / 2)
                    if fisher(*late.before, *late.control) < thresholds.HARM_P:
                        yield late

    def _harms_to_compare(self, run: str, other_run: str, seconds: float) -> Iterator[Harm]:
        """Each also apart from the cohorts that are still harmed in the other run, perhaps by another cause."""
        ours, theirs = (self.recording.runs[name] for name in (run, other_run))
        for harm in self.harms_of(ours, seconds):
            yield harm
            still = [each.cohort for each in self.harms_of(theirs, seconds) if each.operation == harm.operation]
            if fresh := [cohort for cohort in still if cohort and cohort not in (harm.cohort, *harm.apart_from)]:
                rest = harm.model_copy(update={"apart_from": [*harm.apart_from, *fresh]})
                if (
                    rest.p_value(self.stretch(ours, 0, seconds), self.stretch(self._control, 0, seconds))
                    < thresholds.HARM_P
                ):
                    yield rest

    def _is_enough(self, name: str, group: list[str], contrast: Contrast) -> bool:
        alone = self.leaving_out.get(frozenset(group) - {name})
        return len(group) == 1 or bool(alone and not self._contrast(contrast.harm, contrast.run, alone, 0).is_gone)

    def _common_seconds(self, *runs: str) -> float:
        return min(_seconds(self.recording.runs[name]) for name in runs)

    def _contrast(self, harm: Harm, run: str, other_run: str, first: float) -> Contrast:
        last, runs = self._common_seconds(run, other_run), self.recording.runs
        counts = (harm.count(self.stretch(each, first, last)) for each in (runs[run], runs[other_run], self._control))
        return Contrast(harm, run, other_run, *counts)

    def _remedy(self, run: str, name: str) -> RemedyResult:
        """The latter part of the recovery, against the latter half of the time before it."""
        tried = self.recording.runs[run]
        began, lasted = _seconds(tried), tried.info.phases["recovery"].seconds
        before = self.stretch(tried, began / 2, began)
        after = self.stretch(tried, began + min(thresholds.REMEDY_SECONDS, lasted / 2), began + lasted)
        contrasts = [
            Contrast(harm, run, run, harm.count(before), harm.count(after), self.counts(harm, self._control))
            for harm in self.main_harms
        ]
        # With fewer, none may turn up by chance.
        telling = [each for each in contrasts if (each.before.share - each.control.share) * each.after.total >= 3]
        telling = [each for each in telling if not self._ends_by_itself(each.harm)]
        left = [each.left for each in telling]
        outcome: Outcome = "eased"
        if left and min(left) >= thresholds.HARM_STAYS:
            outcome = "no help"
        elif max(left, default=0) <= thresholds.HARM_GONE and not self._has_other_harm(after):
            outcome = "healed" if telling and telling[0] is contrasts[0] else "unclear"
        return RemedyResult(name, run, outcome, contrasts)

    def _ends_by_itself(self, harm: Harm) -> bool:
        incident = self.recording.incident
        end = harm.count(self.stretch(incident, 0.75 * _seconds(incident), _seconds(incident)))
        return Contrast(
            harm, INCIDENT, INCIDENT, self.counts(harm, incident), end, self.counts(harm, self._control)
        ).is_gone

    def _has_other_harm(self, after: Stretch) -> bool:
        """As when failures have become long waits."""
        harmed = {harm.operation for harm in self.main_harms}
        return any(
            each.operation in harmed
            for each in find_harms(after, self.stretch(self._control, 0, _seconds(self._control)))
        )


@lru_cache(maxsize=8)
def prove(recording: Recording) -> Proof | None:
    """None where there is no control to compare with."""
    runs = recording.runs.values()
    return Proof(recording) if recording.control and all("recovery" in run.info.phases for run in runs) else None


def _seconds(run: Run) -> float:
    return run.info.phases["incident"].seconds


def _is_common(count: Count) -> bool:
    return count.bad >= thresholds.FEWEST_HARMED and count.share >= thresholds.HARM_RISE
