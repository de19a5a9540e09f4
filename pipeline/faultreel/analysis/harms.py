"""Harm: a way in which a cohort of customers fares clearly worse in one run than in another."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from faultreel.analysis.findings import fisher
from faultreel.spec.fields import Model
from faultreel.telemetry import thresholds
from faultreel.telemetry.arrays import Mask
from faultreel.telemetry.comparison import Usual
from faultreel.telemetry.outcomes import Outcomes

Kind = Literal["failed", "slow", "wrong", "lost"]
_KINDS: tuple[Kind, ...] = ("failed", "slow", "wrong", "lost")
_MOST_COHORTS_HARMED = 4  # of one operation, in one way


@dataclass(frozen=True)
class Stretch:
    """The outcomes of one run between two times, in seconds from its onset."""

    outcomes: Outcomes
    first: float
    last: float

    @property
    def mask(self) -> Mask:
        at = self.outcomes.rows["at"].to_numpy()
        return np.asarray((at >= self.first) & (at < self.last))


class Count(NamedTuple):
    bad: int
    total: int

    @property
    def share(self) -> float:
        return self.bad / self.total if self.total else 0

    def __str__(self) -> str:
        return f"{self.bad:,} of {self.total:,}"


class Harm(Model):
    kind: Kind
    operation: str  # a request's name in the load, or a promise's; "" for all requests together
    cohort: dict[str, str] = {}
    apart_from: list[dict[str, str]] = []  # cohorts that have a harm of their own
    slow_ms: float | None = None

    def __str__(self) -> str:
        who = "".join(f" for {key} {value}" for key, value in self.cohort.items())
        others = (f"{key} {value}" for cohort in self.apart_from for key, value in cohort.items())
        who = who or (f" apart from {' and '.join(others)}" if self.apart_from else "")
        how = f"over {self.slow_ms:,.0f} ms" if self.kind == "slow" else self.kind
        return f"{self.operation or 'any request'}{who}: {how}"

    @property
    def is_silent(self) -> bool:
        """Whether the customer was told that all went well."""
        return self.kind in ("wrong", "lost")

    def concerned(self, outcomes: Outcomes) -> Mask:
        rows = outcomes.rows
        chosen = (rows["operation"] == self.operation) if self.operation else rows["ms"].notna()
        for key, value in self.cohort.items():
            chosen &= outcomes.cohorts.get(key, "") == value
        for key, value in (pair for cohort in self.apart_from for pair in cohort.items()):
            chosen &= outcomes.cohorts.get(key, "") != value
        return np.asarray(chosen)

    def met(self, outcomes: Outcomes, or_worse: bool = True) -> Mask:
        """A request that now fails has not stopped being slow or wrong, so by default it counts too."""
        outcome = outcomes.rows["outcome"]
        met = (
            (outcomes.rows["ms"] > self.slow_ms) & (outcome == "kept") if self.kind == "slow" else outcome == self.kind
        )
        return np.asarray(met | ((outcome == "failed") & or_worse))

    def count(self, stretch: Stretch, or_worse: bool = True) -> Count:
        concerned = self.concerned(stretch.outcomes) & stretch.mask
        return Count(int((concerned & self.met(stretch.outcomes, or_worse)).sum()), int(concerned.sum()))

    def p_value(self, stretch: Stretch, healthy: Stretch) -> float:
        """The chance of so many cases, were nothing wrong. 1 where the rise is too small to matter."""
        concerned = self.concerned(stretch.outcomes) & stretch.mask
        times = stretch.outcomes.rows["at"].to_numpy()[concerned & self.met(stretch.outcomes, or_worse=False)]
        # One stall of the machine delays many requests, and is one event. It makes no result wrong.
        per_second = np.sort(np.unique(times // 1, return_counts=True)[1])[::-1]
        burst = int(per_second[: 0 if self.kind == "wrong" else thresholds.BURST_SECONDS].sum())
        sustained, usual = Count(len(times) - burst, int(concerned.sum()) - burst), self.count(healthy, or_worse=False)
        least = thresholds.HARM_SLOW_RISE if self.kind == "slow" else thresholds.HARM_RISE
        enough = max(least, min(sustained.share / 2, thresholds.LARGE_RISE))
        if sustained.bad < thresholds.FEWEST_HARMED or sustained.share - usual.share < enough:
            return 1
        return fisher(*sustained, *usual)


def find_harms(stretch: Stretch, healthy: Stretch) -> list[Harm]:
    """Those that `stretch` has and `healthy` has not, the one that meets most customers first."""
    limits = slow_limits(healthy)
    operations = sorted(set(stretch.outcomes.rows["operation"][stretch.mask]))
    wholes = [
        Harm(kind=kind, operation=operation, slow_ms=limits[operation] if kind == "slow" else None)
        for operation in operations
        for kind in _KINDS
        if kind != "slow" or operation in limits
    ]
    harms = [harm for whole in wholes for harm in _by_cohort(whole, stretch, healthy)]
    if not any(harm.kind == "failed" for harm in harms):  # a few failures of each operation may add up
        harms += _by_cohort(Harm(kind="failed", operation=""), stretch, healthy)
    return sorted(harms, key=lambda harm: -harm.count(stretch, or_worse=False).bad)


def slow_limits(healthy: Stretch) -> dict[str, float]:
    """By operation, the time past which a customer has waited noticeably longer than usual."""
    rows = healthy.outcomes.rows[healthy.mask]
    took = rows[rows["outcome"] == "kept"].dropna(subset="ms").groupby("operation")["ms"]
    usual = Usual(took.median().to_numpy(), took.quantile(0.9).to_numpy())
    limits = pd.Series(usual.slow_limits(thresholds.HARM_FLOOR_MS)[1].round(), took.size().index)
    return {str(name): limit for name, limit in limits[took.size() >= thresholds.MIN_HEALTHY_SAMPLES].items()}


def _by_cohort(rest: Harm, stretch: Stretch, healthy: Stretch) -> Iterator[Harm]:
    """Each cohort that has far more of it than the others, and then the rest, if they have it too."""
    outcomes = stretch.outcomes
    bad = rest.met(outcomes, or_worse=False)
    for _ in range(_MOST_COHORTS_HARMED):
        if ((rows := rest.concerned(outcomes) & stretch.mask) & bad).sum() < thresholds.FEWEST_HARMED:
            return
        cohorts = (rest.model_copy(update={"cohort": cohort}) for cohort in _standing_out(outcomes, rows, bad))
        if not (harm := next((each for each in cohorts if each.p_value(stretch, healthy) < thresholds.HARM_P), None)):
            break
        yield harm
        rest = rest.model_copy(update={"apart_from": [*rest.apart_from, harm.cohort]})
    if rest.p_value(stretch, healthy) < thresholds.HARM_P:
        yield rest


def _standing_out(outcomes: Outcomes, rows: Mask, bad: Mask) -> list[dict[str, str]]:
    """Cohorts in which the share of bad rows is at least twice that of the others, the clearest first."""
    all_bad, total, found = (rows & bad).sum(), rows.sum(), []
    for key, values in outcomes.cohorts[rows].items():
        for value, counts in pd.Series(bad[rows], values.index).groupby(values).agg(["sum", "size"]).iterrows():
            own, others = Count(counts["sum"], counts["size"]), Count(all_bad - counts["sum"], total - counts["size"])
            if own.share >= 2 * others.share and (p_value := fisher(*own, *others)) < thresholds.COHORT_P:
                found.append((p_value, str(key), str(value)))
    return [{key: value} for _, key, value in sorted(found)]
