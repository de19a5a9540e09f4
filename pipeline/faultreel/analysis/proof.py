"""The causes of an incident, from its experiments: each is a change without which a harm goes away.

It knows which changes were left out of which run, and nothing of what the author expected to come of that.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Literal

from faultreel.analysis.contrasts import Contrast, HarmsByRun
from faultreel.analysis.findings import fisher
from faultreel.analysis.harms import Harm
from faultreel.analysis.remedies import RemedyResult, measure_remedy
from faultreel.recording.store import Recording
from faultreel.spec.experiments import CONTROL, INCIDENT, ONLY_SUSPECTS
from faultreel.telemetry import thresholds


@dataclass(frozen=True)
class SuspectResult:
    """What came of leaving out a suspect."""

    names: list[str]
    """Several, where each is enough for the harm."""
    verdict: Literal["cause", "borderline", "inseparable", "not enough alone", "innocent", "untested"]
    """It is inseparable where a commit that builds on it went out with it, and is a cause itself."""
    contrast: Contrast | None
    """The clearest."""
    ends: list[Harm]
    """The incident's harms that go away without it."""


class Proof(HarmsByRun):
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
    def suspects(self) -> list[SuspectResult]:
        found = [self._judge(suspect) for suspect in self.recording.manifest.suspects]
        causes = {name for each in found if each.verdict == "cause" for name in each.names}

        def is_inseparable(result: SuspectResult) -> bool:
            runs = (result.contrast.run, result.contrast.other_run) if result.contrast else (INCIDENT, INCIDENT)
            before, after = (set(self.recording.runs[name].info.dependents) for name in runs)
            return result.verdict == "cause" and bool((after - before) & causes)

        return [replace(each, verdict="inseparable") if is_inseparable(each) else each for each in found]

    @property
    def causes(self) -> list[SuspectResult]:
        return [each for each in self.suspects if each.verdict == "cause"]

    def spelled(self, names: list[str]) -> list[str]:
        return list(dict.fromkeys(each for name in names for each in self.recording.manifest.changes.get(name, ())))

    @property
    def has_several_harms(self) -> bool:
        """Whether some harm lasted in a run in which another had clearly shrunk."""
        contrasts = (each.contrast for each in self.suspects if each.verdict in ("cause", "borderline"))
        return any(self.lasting_harm(each.other_run) for each in contrasts if each)

    @cached_property
    def unexplained(self) -> list[Contrast]:
        """Harms that the suspects alone don't bring about, so that some other change must be needed."""
        if ONLY_SUSPECTS not in self.recording.runs:
            return []
        # A few slow bystanders may come of nothing more than the load that the larger harm puts on the machine.
        tested = (harm for harm in self.harms if harm in self.main_harms or harm.kind != "slow")
        contrasts = (self.contrast(harm, INCIDENT, ONLY_SUSPECTS) for harm in tested)
        return [each for each in contrasts if each.is_gone]

    @cached_property
    def remedies(self) -> list[RemedyResult]:
        return [measure_remedy(self, name) for name, run in self.recording.runs.items() if run.info.remedy]

    def _judge(self, suspect: list[str]) -> SuspectResult:
        contrasts = list(self._contrasts_without(frozenset(suspect)))
        if gone := [each for each in contrasts if each.is_gone]:
            clearest = max(gone, key=lambda each: (each.run == INCIDENT, each.before.bad - each.after.bad))
            enough = [name for name in suspect if self._is_enough(name, suspect, clearest)]
            ends = [each.harm for each in gone if each.run == INCIDENT]
            return SuspectResult(enough or suspect, "cause" if enough else "not enough alone", clearest, ends)
        if frozenset(suspect) not in self.leaving_out:
            return SuspectResult(suspect, "untested", None, [])
        direct = [each for each in contrasts if each.run == INCIDENT]
        if reduced := [each for each in direct if each.is_reduced]:
            return SuspectResult(suspect, "borderline", min(reduced, key=lambda each: each.left), [])
        return SuspectResult(suspect, "innocent", next(iter(direct), None), [])

    def _contrasts_without(self, suspect: frozenset[str]) -> Iterator[Contrast]:
        """For each two runs that differ in this suspect alone, each harm of the one that has it."""
        for lacking, run in self.leaving_out.items():
            if lacking.isdisjoint(suspect) and (other_run := self.leaving_out.get(lacking | suspect)):
                seconds = min(self.seconds(run), self.seconds(other_run))
                for harm in self._harms_to_compare(run, other_run, seconds):
                    yield self.contrast(harm, run, other_run)
                    # A trigger's first blow may land either way. What counts then is whether the harm lasts.
                    late = self.contrast(harm, run, other_run, seconds / 2)
                    if fisher(*late.before, *late.control) < thresholds.HARM_P:
                        yield late

    def _harms_to_compare(self, run: str, other_run: str, seconds: float) -> Iterator[Harm]:
        """Each also apart from the cohorts that are still harmed in the other run, perhaps by another cause."""
        ours, healthy = (self.stretch(each, 0, seconds) for each in (run, CONTROL))
        for harm in self.harms_of(run, seconds):
            in_incident = self.contrast(harm, INCIDENT, run)
            if fisher(*in_incident.before, *in_incident.control) >= thresholds.GONE_P:
                continue  # it came of leaving something out, or of a busy machine
            yield harm
            still = [each.cohort for each in self.harms_of(other_run, seconds) if each.operation == harm.operation]
            fresh = [cohort for cohort in still if cohort and cohort not in (harm.cohort, *harm.apart_from)]
            rest = harm.model_copy(update={"apart_from": [*harm.apart_from, *fresh]})
            if fresh and rest.p_value(ours, healthy) < thresholds.HARM_P:
                yield rest

    def _is_enough(self, name: str, group: list[str], contrast: Contrast) -> bool:
        alone = self.leaving_out.get(frozenset(group) - {name})
        return len(group) == 1 or bool(alone and not self.contrast(contrast.harm, contrast.run, alone).is_gone)


@lru_cache(maxsize=8)
def prove(recording: Recording) -> Proof | None:
    """None where there is no control to compare with."""
    runs = recording.runs.values()
    return Proof(recording) if recording.control and all("recovery" in run.info.phases for run in runs) else None
