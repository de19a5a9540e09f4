"""What came of a remedy: the latter part of its run's recovery, against the time before it."""

from dataclasses import dataclass
from typing import Literal

from faultreel.analysis.contrasts import Contrast, HarmsByRun
from faultreel.analysis.harms import Harm, Stretch, find_harms
from faultreel.spec.experiments import CONTROL, INCIDENT
from faultreel.telemetry.thresholds import HARM_GONE, HARM_STAYS, REMEDY_SECONDS

Outcome = Literal["healed", "eased", "no help", "unclear"]
_FEWEST_EXPECTED = 3  # harmed customers, had nothing helped; with fewer, none may turn up by chance


@dataclass(frozen=True)
class RemedyResult:
    name: str
    run: str
    outcome: Outcome
    contrasts: list[Contrast]
    """For each main harm."""


def measure_remedy(runs: HarmsByRun, run: str) -> RemedyResult:
    began, lasted = runs.seconds(run), runs.seconds(run, "recovery")
    before, after = (
        runs.stretch(run, began / 2),
        runs.stretch(run, began + min(REMEDY_SECONDS, lasted / 2), began + lasted),
    )
    contrasts = [
        Contrast(harm, run, run, harm.count(before), harm.count(after), runs.count(harm, CONTROL))
        for harm in runs.main_harms
    ]
    telling = [
        each
        for each in contrasts
        if (each.before.share - each.control.share) * each.after.total >= _FEWEST_EXPECTED
        and not _ends_by_itself(runs, each.harm)
    ]
    left = [each.left for each in telling]
    outcome: Outcome = "eased"
    if left and min(left) >= HARM_STAYS:
        outcome = "no help"
    elif max(left, default=0) <= HARM_GONE and not _has_other_harm(runs, after):
        outcome = "healed" if telling and telling[0] is contrasts[0] else "unclear"
    return RemedyResult(runs.recording.runs[run].info.remedy, run, outcome, contrasts)


def _ends_by_itself(runs: HarmsByRun, harm: Harm) -> bool:
    at_the_end = harm.count(runs.stretch(INCIDENT, 0.75 * runs.seconds(INCIDENT)))
    return Contrast(harm, INCIDENT, INCIDENT, runs.count(harm, INCIDENT), at_the_end, runs.count(harm, CONTROL)).is_gone


def _has_other_harm(runs: HarmsByRun, after: Stretch) -> bool:
    """As when failures have become long waits."""
    harmed = {harm.operation for harm in runs.main_harms}
    return any(harm.operation in harmed for harm in find_harms(after, runs.stretch(CONTROL)))
