"""Latency, errors, load and named metrics over time, each against the control."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, product
from statistics import median

import pandas as pd
from markupsafe import Markup

from faultreel.recording.schemas import SECOND
from faultreel.recording.store import Run
from faultreel.report.changes import Moment, marks_for
from faultreel.report.drawing.charts import Line, Mark, draw_chart, quantity
from faultreel.report.story import Story, onset_of
from faultreel.telemetry.levels import levels
from faultreel.telemetry.series import traffic_series
from faultreel.telemetry.thresholds import SLOW_FACTOR, SLOW_FLOOR_MS

MEASURES = (("latency", "ms"), ("errors", "%"), ("load", "/s"))
_MOST_POINTS = 60
_MOST_SIGNALS = 3
_NOTICEABLE = {"latency": SLOW_FLOOR_MS, "errors": 1}  # ms and %
_METRIC_UNITS = {"By": "B", "s": "s", "ms": "ms", "%": "%"}

Series = dict[float, float]  # by seconds since the onset
Key = tuple[str, str]  # an entity, and the peer that it calls or "" for the requests that it serves


@dataclass(frozen=True)
class Figure:
    name: str
    svg: Markup
    before: str  # the mean of the chart's points in the baseline
    during: str
    control: str
    rose: bool  # visibly, above baseline and control, which only decides what else to draw


@dataclass(frozen=True)
class Rise:
    caller: str
    callee: str  # "" for the requests that the caller serves
    measure: str
    before: str
    during: str
    control: str  # "" without a control run


class Timelines:
    def __init__(self, story: Story, moments: Sequence[Moment]) -> None:
        self._story, self._moments = story, moments
        self._runs = [run for run in (story.scrubbed.incident, story.scrubbed.control) if run]
        self._step = math.ceil((story.span[1] - story.span[0]) / _MOST_POINTS)
        self._traffic = [self._read_traffic(run) for run in self._runs]
        self.serving = {entity for entity, peer in self._traffic[0] if not peer}

    def traffic(self, entity: str, peer: str = "", *, labelled: bool = False) -> list[Figure]:
        """Of the requests that an entity served, or of its calls to a peer. Empty if there were none."""
        if (entity, peer) not in self._traffic[0]:
            return []
        marks = marks_for(self._story, self._moments, peer or entity, labelled=labelled)
        subject = f"calls from {entity} to {peer}" if peer else entity
        runs = [run.get((entity, peer), {}) for run in self._traffic]
        return [
            self._figure(name, subject, unit, [run.get(name, {}) for run in runs], marks) for name, unit in MEASURES
        ]

    def signals(self, entities: Sequence[str], names: Sequence[str]) -> list[Figure]:
        """The metrics that a piece of evidence cites, each from the first of the entities that has it."""
        figures: list[Figure] = []
        for name in names:
            owners = (entity for entity in entities if (entity, name) in self._metrics[0])
            if (entity := next(owners, None)) and len(figures) < _MOST_SIGNALS:
                unit = self._metrics[0][entity, name][0]
                series = [run.get((entity, name), ("", {}))[1] for run in self._metrics]
                marks = marks_for(self._story, self._moments, entity, labelled=True)
                figures.append(self._figure(f"{self._story.shown(name)} of {entity}", "", unit, series, marks))
        return figures

    def from_outside(self, entity: str) -> tuple[str, list[Figure]]:
        """A caption and another view of an entity: an origin's cited metrics, or a victim's calls to it."""
        chain = self._story.chain
        signal = chain.first_signal if chain and chain.origin == entity else None
        if signal and (figures := self.signals([entity], signal.signals)):
            return "its own metrics", figures
        for edge in self._story.edges:
            if edge.cause == entity and (figures := self.traffic(edge.effect, entity)):
                return f"as {edge.effect} saw it", figures
        return "", []

    def shared_rise(self, counts: Callable[[Key], bool], first: float, last: float) -> Rise | None:
        """Of the traffic that counts, what rose most between these seconds, if it doubled in every run."""
        rises = []
        for key, (name, unit) in product(filter(counts, self._traffic[0]), MEASURES[:2]):
            runs = [run.get(key, {}).get(name, {}) for run in self._traffic]
            before = _mean(runs[0], -math.inf, first - self._step / 2)
            during = [_mean(series, first, last) for series in runs]
            usual = 0 if name == "errors" and math.isnan(before) else before  # a new call has no usual latency
            growth = [(mean + _NOTICEABLE[name]) / (usual + _NOTICEABLE[name]) for mean in during]
            if all(each >= SLOW_FACTOR for each in growth):
                texts = [_text(mean, unit) for mean in (before, *during)]
                preference = 1 if key[1] else 2  # the entity's own requests say it most plainly
                rises.append((min(growth) * preference, Rise(*key, name, texts[0], texts[1], "".join(texts[2:]))))
        return max(rises, key=lambda each: each[0])[1] if rises else None

    def _figure(self, name: str, subject: str, unit: str, runs: list[Series], marks: list[Mark]) -> Figure:
        incident = self._story.recording.incident.info.phases.get("incident")
        end = incident.seconds if incident else 0
        means = [_mean(runs[0], -math.inf, 0), _mean(runs[0], 0, end), _mean(runs[-1], 0, end)]
        before, during, control = (_text(mean, unit) for mean in means)
        control = control if len(runs) > 1 else ""
        title = f"{name} of {subject}" if subject else name
        title += f": {before} before the onset, {during} after it" + (f", {control} in the control" if control else "")
        lines = [Line(_with_gaps(series), style) for series, style in zip(runs, ("main", "control"), strict=False)]
        svg = draw_chart(lines, self._story.span, unit, title, marks)
        usual = max((mean for mean in (means[0], *means[2 : len(runs) + 1]) if not math.isnan(mean)), default=0)
        return Figure(name, svg, before, during, control, rose=means[1] > 1.5 * usual + 2)

    def _binned(self, run: Run, rows: pd.DataFrame) -> pd.DataFrame:
        """Rows with the middle of their step, as `at`. Only whole steps count, or load would dip at both ends."""
        at = ((rows["time_ns"] - onset_of(run)) // (self._step * SECOND) + 0.5) * self._step
        return rows.assign(at=at)[at.isin(self._middles(run))]

    def _middles(self, run: Run) -> list[float]:
        first, last = self._story.span
        last = min(last, (run.info.extent.end_ns - onset_of(run)) / SECOND)
        return [(step + 0.5) * self._step for step in range(math.ceil(first / self._step), int(last // self._step))]

    def _read_traffic(self, run: Run) -> dict[Key, dict[str, Series]]:
        rows = traffic_series(run).rows
        # A second counts where it ends, so that the one which holds the onset doesn't spoil the baseline.
        rows = self._binned(run, rows.assign(time_ns=rows["time_ns"] + SECOND - 1))
        rows = rows[(rows["side"] == "server") | (rows["peer"] != "")]
        steps = traffic_series(run).merged(rows, ["entity", "peer", "at"])[["count", "errors", "p95_ms"]].reset_index()
        idle = dict.fromkeys(self._middles(run), 0.0)
        found: dict[Key, dict[str, Series]] = {}
        for entity, peer, at, count, errors, p95_ms in steps[steps["count"] > 0].to_numpy().tolist():
            if (entity, peer) not in found:
                found[entity, peer] = {"latency": {}, "errors": {}, "load": dict(idle)}
            series = found[entity, peer]
            series["latency"][at], series["errors"][at] = p95_ms, 100 * errors / count
            series["load"][at] = count / self._step
        return found

    @cached_property
    def _metrics(self) -> list[dict[tuple[str, str], tuple[str, Series]]]:
        """For each run, the unit and levels of every cited metric, by entity and name."""
        chain = self._story.chain
        cited = [chain.first_signal, *(edge.evidence for edge in chain.edges)] if chain else []
        names = {name for evidence in cited if evidence for name in evidence.signals}
        return [self._read_metrics(run, names) for run in self._runs]

    def _read_metrics(self, run: Run, names: set[str]) -> dict[tuple[str, str], tuple[str, Series]]:
        means = self._binned(run, levels(run, names)).groupby(["entity", "name", "unit", "at"], as_index=False)["value"]
        found: dict[tuple[str, str], tuple[str, Series]] = {}
        for entity, name, unit, at, value in means.mean().to_numpy().tolist():
            found.setdefault((entity, name), (_METRIC_UNITS.get(unit, ""), {}))[1][at] = value
        return found


def _mean(series: Series, first: float, last: float) -> float:
    values = [value for at, value in series.items() if first <= at < last]
    return sum(values) / len(values) if values else math.nan


def _text(mean: float, unit: str) -> str:
    return "no data" if math.isnan(mean) else quantity(mean, unit)


def _with_gaps(series: Series) -> list[tuple[float, float | None]]:
    """A line joins points that are merely sparse, and breaks at a silence. A lone point is a line of no length."""
    times = sorted(series)
    usual = median([later - earlier for earlier, later in pairwise(times)] or [0])
    points: list[tuple[float, float | None]] = []
    for earlier, at in pairwise([-math.inf, *times]):
        if at - earlier > 4 * usual:
            points += [(at, None), (at, series[at])]
        points.append((at, series[at]))
    return points[1:]
