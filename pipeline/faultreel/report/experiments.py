"""Each experiment beside the incident: the share of customers who met each harm, over time."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from markupsafe import Markup

from faultreel.analysis.contrasts import Contrast
from faultreel.analysis.harms import Harm, Stretch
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
    contrast: Contrast
    """With the incident over the same seconds; for a remedy, with the time before it."""


@dataclass(frozen=True)
class ExperimentRow:
    run: str
    title: str
    result: str
    charts: list[HarmChart]
    is_remedy: bool

    @property
    def tone(self) -> str:
        return _TONES.get(self.result, "muted")


def read_experiments(story: Story) -> list[ExperimentRow]:
    """The incident, its control, the runs that leave something out, and then the remedies."""
    if not (proof := story.proof) or not proof.harms:
        return []
    runs = story.recording.runs
    remedies = [each.run for each in proof.remedies if each.run != INCIDENT]
    shown = [*proof.leaving_out.values(), *{ONLY_SUSPECTS} & runs.keys()]
    return [
        ExperimentRow(
            run, _title(run, runs[run]), _result(proof, run), list(_charts(story, proof, run)), run in remedies
        )
        for run in [*sorted(shown, key=lambda run: (run == ONLY_SUSPECTS, list(runs).index(run))), *remedies]
    ]


def _title(name: str, run: Run) -> str:
    fixed = {INCIDENT: "The incident", CONTROL: "Without any suspect", ONLY_SUSPECTS: "Without the other changes"}
    own = f"Remedy: {run.info.remedy}" if run.info.remedy else f"Without {' and '.join(run.info.without)}"
    return fixed.get(name, own)


def _result(proof: Proof, run: str) -> str:
    results: dict[str, str] = {each.contrast.other_run: each.verdict for each in proof.suspects if each.contrast}
    return "" if run == INCIDENT else (results | {each.run: each.outcome for each in proof.remedies}).get(run, "")


def _charts(story: Story, proof: Proof, run: str) -> Iterator[HarmChart]:
    span = story.span[0], max(proof.seconds(each) + proof.seconds(each, "recovery") for each in story.recording.runs)
    remedy = next((each for each in proof.remedies if each.run == run), None)
    marks = [Mark(0, "onset", "The onset")]
    marks += [Mark(proof.seconds(run), "revert", "The remedy begins", "remedy")] if remedy else []
    styles = {INCIDENT: "control"} | {run: "main"}
    for harm in proof.harms[:MOST_HARMS]:
        lines = [Line(_shares(harm, proof.stretch(each, *span)), style) for each, style in styles.items()]
        tried = (each for each in remedy.contrasts if each.harm == harm) if remedy and run != INCIDENT else iter(())
        contrast, name = next(tried, proof.contrast(harm, INCIDENT, run)), story.shown(str(harm))
        yield HarmChart(name, draw_chart(lines, span, "%", f"{name}: {contrast.after}", marks, top=100), contrast)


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
