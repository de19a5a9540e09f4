"""Which kinds of bad outcome are more common in the incident than in both the baseline and the control."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import exp, lgamma
from typing import Literal

import numpy as np

from faultreel.analysis.blame import Cases, Population
from faultreel.analysis.chain import Evidence
from faultreel.recording.schemas import SECOND
from faultreel.telemetry import thresholds
from faultreel.telemetry.arrays import Floats, Ints, first_rows, group_codes, group_count, sums
from faultreel.telemetry.comparison import BASELINE, CONTROL, HEALTHY, INCIDENT, tally
from faultreel.telemetry.spans import Spans

View = Literal["request", "call", "message"]
Symptom = Literal["slow", "errors", "lag"]

_EXAMPLES = 3


@dataclass(frozen=True)
class Finding:
    """`entity` has significantly more of a symptom, and it lies with `source`, which may be the entity itself."""

    view: View
    entity: str
    source: str
    symptom: Symptom
    operation: str
    spans: Ints  # of the incident's cases
    total: int
    baseline: float  # the share of such cases there
    control: float | None
    share: float  # of all of the operation's added time, or added errors
    callee_share: float
    added_ms: float
    slow_ms: float | None
    p_value: float
    certain: bool  # it stands after the correction for many comparisons
    since_ns: int
    traces: list[str]

    @property
    def added(self) -> float:
        """How many more cases there were than a healthy run would have."""
        return len(self.spans) - self.total * max(self.baseline, self.control or 0)

    @property
    def strong(self) -> bool:
        many = self.added >= max(thresholds.STRONG_RISE * self.total, thresholds.STRONG_COUNT)
        large = self.symptom == "errors" or self.added_ms >= thresholds.STRONG_MS
        return self.certain and many and large and self.share >= thresholds.STRONG_SHARE

    @property
    def weight(self) -> tuple[bool, bool, bool, float]:
        """Orders findings by how well they would serve as evidence."""
        return self.strong, self.certain, bool(self.operation), self.added

    def __str__(self) -> str:
        whose = {"request": "requests in", "call": "calls from", "message": "messages for"}[self.view]
        what = f"{repr(self.operation) + ' ' if self.operation else ''}{whose} {self.entity}"
        outcome = "failed" if self.symptom == "errors" else f"took {self.added_ms:,.0f} ms longer than usual"
        place = {
            "request": "in its own work" if self.source == self.entity else f"in calls to {self.source}",
            "call": f"at {self.source}",
            "message": f"to come through {self.source}",
        }[self.view]
        control = "" if self.control is None else f", control {self.control:.1%}"
        measure = "errors" if self.symptom == "errors" else "time"
        share = f", which is {self.share:.0%} of the added {measure}" if self.view == "request" else ""
        count = f"{len(self.spans)} of {self.total}"
        return f"{count} {what} {outcome} {place} (baseline {self.baseline:.1%}{control}){share}"

    def evidence(self, *notes: str, signals: list[str] | None = None) -> Evidence:
        return Evidence(
            summary="; ".join([str(self), *filter(None, notes)]),
            symptom=self.symptom,
            operation=self.operation,
            slow_ms=self.slow_ms,
            share=round(self.share, 3),
            p_value=float(f"{self.p_value:.2g}"),
            traces=self.traces,
            signals=signals or [],
        )


def find_all(spans: Spans, views: dict[View, Population], crashed: bool) -> list[Finding]:
    """The clearest finding for each view, entity, source and symptom, clearest first.

    Where something `crashed` that doesn't in a healthy run, a burst of errors is no mere stall, and counts in full.
    """
    tables = [
        _Table(spans, view, population, limit, cases, pooled)
        for view, population in views.items()
        for limit, cases in [*population.slow, (None, population.failed)]
        for pooled in (False, True)
    ]
    alpha = thresholds.ALPHA / max(1, sum(len(table.bad) for table in tables))
    clearest: dict[tuple[str, ...], Finding] = {}
    for each in sorted(
        (each for table in tables for each in table.findings(alpha, crashed)), key=lambda each: each.weight
    )[::-1]:
        clearest.setdefault((each.view, each.entity, each.source, each.symptom), each)
    return list(clearest.values())


class _Table:
    """Cases counted by period, in a cell for each operation and source. They are slow above `limit`, or else failed."""

    def __init__(
        self, spans: Spans, view: View, population: Population, limit: Floats | None, cases: Cases, pooled: bool
    ) -> None:
        self.symptom: Symptom = "errors" if limit is None else "lag" if view == "message" else "slow"
        self.spans, self.view, self.limit = spans, view, limit
        self.population, self.cases, self.pooled = population, cases, pooled
        groups = population.pooled_group if pooled else population.operation
        self.period = population.period[cases.row]
        self.cell = group_codes(groups[cases.row], cases.source)
        size, group = group_count(self.cell), groups[cases.row[first_rows(self.cell)]]
        self.total = tally(groups, population.period, group_count(groups))[group]
        self.bad = tally(self.cell, self.period, size)
        amount = self.bad if limit is None else tally(self.cell, self.period, size, cases.added_ms)
        added = np.maximum(_rise(amount / np.maximum(self.total, 1)), 1e-12)
        self.share = added / sums(group, added, group_count(groups))[group]

    def findings(self, alpha: float, crashed: bool) -> Iterator[Finding]:
        bursts = 0 if crashed and self.limit is None else thresholds.BURST_SECONDS
        rate = self.bad / np.maximum(self.total, 1)
        rise = _rise(rate)
        # The rate must have doubled, unless it was too high for that.
        for cell in np.flatnonzero(
            (rise >= thresholds.MIN_RISE) & (rise >= np.minimum(rate[:, INCIDENT] / 2, thresholds.LARGE_RISE))
        ):
            chosen = np.flatnonzero((self.cell == cell) & (self.period == INCIDENT))
            times = self.spans.start[self.population.span[self.cases.row[chosen]]]
            per_second = np.sort(np.unique(times // SECOND, return_counts=True)[1])[::-1]
            sustained, (bad, total) = per_second[bursts:].sum(), (self.bad[cell], self.total[cell])
            tested = sustained, total[INCIDENT] - per_second[:bursts].sum()
            p_value = fisher(*tested, bad[[*HEALTHY]].sum(), total[[*HEALTHY]].sum())
            if p_value < thresholds.BORDERLINE_P and all(
                fisher(*tested, bad[each], total[each]) < thresholds.ALPHA for each in HEALTHY if total[each]
            ):
                yield self._finding(int(cell), chosen[np.argsort(times, kind="stable")], rate[cell], p_value, alpha)

    def _finding(self, cell: int, chosen: Ints, rate: Floats, p_value: float, alpha: float) -> Finding:
        spans, cases = self.spans, self.cases
        rows = cases.row[chosen]
        span = self.population.span[rows]
        examples = span[np.linspace(0, len(span) - 1, _EXAMPLES + 2).astype(int)[1:-1]]
        # The earliest cases may be background, so as many as a healthy run would have are passed over.
        background = int(len(span) * rate[[*HEALTHY]].max() / rate[INCIDENT] / 2)
        return Finding(
            view=self.view,
            entity=spans.entities[self.population.entity[rows[0]]],
            source=spans.entities[cases.source[chosen[0]]],
            symptom=self.symptom,
            operation="" if self.pooled else spans.names[spans.name[span[0]]],
            spans=span,
            total=int(self.total[cell, INCIDENT]),
            baseline=float(rate[BASELINE]),
            control=float(rate[CONTROL]) if self.total[cell, CONTROL] else None,
            share=float(self.share[cell]),
            callee_share=float(cases.callee_share[chosen].mean()),
            added_ms=float(np.median(cases.added_ms[chosen])),
            slow_ms=None if self.limit is None else round(float(np.median(self.limit[rows])), 1),
            p_value=p_value,
            certain=p_value < alpha,
            since_ns=int(spans.start[span[background]]),
            traces=list(dict.fromkeys(spans.trace_id[row].as_py() for row in examples)),
        )


def _rise(by_period: Floats) -> Floats:
    rise: Floats = by_period[:, INCIDENT] - by_period[:, HEALTHY].max(axis=1)
    return rise


def fisher(bad: float, total: float, healthy_bad: float, healthy_total: float) -> float:
    """Fisher's exact test, one-sided: the chance of `bad` or more, if both samples had the same rate."""
    if bad * healthy_total <= healthy_bad * total:
        return 1.0
    all_bad = bad + healthy_bad
    first = _log_choose(total, bad) + _log_choose(healthy_total, healthy_bad)
    first -= _log_choose(total + healthy_total, all_bad)
    k = np.arange(bad, min(total, all_bad))
    steps = (total - k) * (all_bad - k) / ((k + 1) * (healthy_total - all_bad + k + 1))
    return min(1.0, exp(first) * (1 + float(np.cumprod(steps).sum())))


def _log_choose(n: float, k: float) -> float:
    return lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1)
