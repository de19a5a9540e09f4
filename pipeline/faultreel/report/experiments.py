"""Each experiment beside the incident: the share of customers who met each harm, over time."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from markupsafe import Markup

from faultreel.analysis.harms import Count, Harm, Stretch
from faultreel.analysis.proof import Proof
from faultreel.recording.store import Run
from faultreel.report.drawing.charts import Line, Mark, draw_chart
from faultreel.report.story import Story
from faultreel.spec.experiments import CONTROL, INCIDENT, ONLY_SUSPECTS

MOST_HARMS = 3
_POINTS = 24
_TONES = {"cause": "bad", "borderline": "warn", "healed": "good", "eased": "warn"}


@dataclass(frozen=True)
class HarmChart:
    name: str
    svg: Markup
    met: Count
    in_incident: Count
    """Over the same seconds."""


@dataclass(frozen=True)
class ExperimentRow:
    run: str
    title: str
    result: str
    charts: list[HarmChart]

    @property
    def tone(self) -> str:
        return _TONES.get(self.result, "muted")


def read_experiments(story: Story) -> list[ExperimentRow]:
    """The incident, its control, the runs that leave something out, and then the remedies."""
    if not (proof := story.proof) or not proof.harms:
        return []
    runs = sorted(
        story.recording.runs.items(), key=lambda each: (each[0].startswith("remedy-"), each[0] == ONLY_SUSPECTS)
    )
    return [
        ExperimentRow(name, _title(name, run), _result(proof, name), list(_charts(story, proof, run)))
        for name, run in runs
        if name == INCIDENT or run.info.without or run.info.remedy
    ]


def _title(name: str, run: Run) -> str:
    fixed = {INCIDENT: "The incident", CONTROL: "Without any suspect", ONLY_SUSPECTS: "Without the other changes"}
    return fixed.get(name) or (
        f"Remedy: {run.info.remedy}" if run.info.remedy else f"Without {' and '.join(run.info.without)}"
    )


def _result(proof: Proof, name: str) -> str:
    results = {each.contrast.other_run: each.verdict for each in proof.findings if each.contrast}
    return {**results, **{each.run: each.outcome for each in proof.remedies}, INCIDENT: ""}.get(name, "")


def _charts(story: Story, proof: Proof, run: Run) -> Iterator[HarmChart]:
    incident, phases = story.recording.incident, run.info.phases
    seconds = phases["incident"].seconds
    longest = max(
        each.info.phases["incident"].seconds + each.info.phases["recovery"].seconds
        for each in story.recording.runs.values()
    )
    span = story.span[0], longest
    marks = [Mark(0, "onset", "The onset")]
    marks += [Mark(seconds, "revert", "The remedy begins", "remedy")] * bool(run.info.remedy)
    for harm in proof.harms[:MOST_HARMS]:
        lines = [Line(_shares(harm, proof.stretch(run, *span)))] + [
            Line(_shares(harm, proof.stretch(incident, *span)), "control")
        ] * (run is not incident)
        met, in_incident = (harm.count(proof.stretch(each, 0, seconds)) for each in (run, incident))
        for remedy in (each for each in proof.remedies if run.info.remedy == each.name and run is not incident):
            in_incident, met = next(
                ((each.before, each.after) for each in remedy.contrasts if each.harm == harm), (met, met)
            )
        name = story.shown(str(harm))
        yield HarmChart(name, draw_chart(lines, span, "%", f"{name}: {met}", marks, top=100), met, in_incident)


def _shares(harm: Harm, stretch: Stretch) -> list[tuple[float, float | None]]:
    outcomes, span = stretch.outcomes, (stretch.first, stretch.last)
    step = math.ceil((span[1] - span[0]) / _POINTS)
    concerned = harm.concerned(outcomes) & stretch.mask
    steps = outcomes.rows["at"][concerned] // step
    shares = steps.to_frame().assign(met=harm.met(outcomes)[concerned]).groupby("at")["met"].mean()
    return [
        (min(max((at + 0.5) * step, span[0]), span[1]), 100 * share)
        for at, share in zip(shares.index, shares, strict=True)
    ]
