"""Where an entity's trouble is concentrated: in one instance, one version, or one value of an attribute."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np
import pandas as pd

from faultreel.analysis.findings import fisher
from faultreel.recording.schemas import MILLISECOND
from faultreel.recording.store import Run
from faultreel.spec.fields import Model
from faultreel.telemetry import thresholds
from faultreel.telemetry.arrays import Ints
from faultreel.telemetry.comparison import BASELINE, INCIDENT, period_of, usual

_MOST = 8
_OUTCOMES = r"(?:^|\.)(?:error|exception|otel|status_code|response|resend_count)(?:\.|_|$)"  # effects, not cohorts


class Split(Model):
    entity: str
    operation: str
    symptom: str
    by: str  # instance, version or an attribute's key
    value: str
    bad: int
    total: int
    others_bad: int
    others_total: int

    def __str__(self) -> str:
        value = self.value[:12] if self.by == "version" else self.value
        return (
            f"{self.bad} of {self.total} '{self.operation}' in {self.entity} with {self.by} {value} {self.symptom}, "
            f"against {self.others_bad} of the other {self.others_total}"
        )


@lru_cache(maxsize=4)
def find_splits(run: Run) -> list[Split]:
    """Among the spans after the onset, the clearest split of each operation and symptom. It needs every span."""
    if run.count("spans") > thresholds.MAX_SPANS or run.count("spans") < run.count(run.all_spans):
        return []
    spans = run.frame(
        "spans", ["start_ns", "end_ns", "service", "name", "instance", "version", "error"], categorical=True
    )
    period = period_of([run], 0, spans["start_ns"].to_numpy())
    operation = np.asarray(spans.groupby(["service", "name"], observed=True).ngroup(), np.int64)
    took, failed = (spans["end_ns"] - spans["start_ns"]).to_numpy() / MILLISECOND, spans["error"].to_numpy()
    limit = usual(took, period, ~failed, operation).slow_limits(thresholds.HARM_FLOOR_MS)[1]
    found = []
    for symptom, bad in (("failed", failed), ("were slow", (took > limit) & ~failed)):
        for code in np.unique(operation[bad & (period == INCIDENT)]):
            during, before = ((operation == code) & (period == each) for each in (INCIDENT, BASELINE))
            if fisher(bad[during].sum(), during.sum(), bad[before].sum(), before.sum()) < thresholds.ALPHA:
                rows = np.flatnonzero(during | before)
                cases = pd.DataFrame({"bad": bad[rows], "during": during[rows]}, rows)
                whose = {"entity": spans["service"][rows[0]], "operation": spans["name"][rows[0]], "symptom": symptom}
                found += sorted(_splits(_features(run, spans, rows), cases, whose), key=lambda each: each[0])[:1]
    return [split for _, split in sorted(found, key=lambda each: each[0])[:_MOST]]


def _features(run: Run, spans: pd.DataFrame, rows: Ints) -> pd.DataFrame:
    attributes = pd.DataFrame(map(dict, run.take("spans", rows, ["attributes"])["attributes"].to_pylist()), rows)
    attributes = attributes.loc[:, ~attributes.columns.astype(str).str.contains(_OUTCOMES)]
    features = attributes.assign(**{name: spans.loc[rows, name].astype(str) for name in ("version", "instance")})
    return features.loc[:, features.nunique() <= thresholds.MOST_COHORTS]


def _splits(features: pd.DataFrame, cases: pd.DataFrame, whose: dict[str, str]) -> Iterator[tuple[float, Split]]:
    """Those that stand out from the rest, and did not before the onset, as a route that is always slow does."""
    bad, earlier = cases["bad"][cases["during"]], cases["bad"][~cases["during"]]
    for key, values in features.items():
        usually = earlier.groupby(values).mean()
        for value, (own, total) in bad.groupby(values).agg(["sum", "size"]).iterrows():
            others, others_total = int(bad.sum() - own), int(len(bad) - total)
            stands_out = own / total >= 2 * max(others / max(others_total, 1), usually.get(value, 0))
            p_value = fisher(own, total, others, others_total)
            if stands_out and own >= thresholds.FEWEST_HARMED and p_value < thresholds.HARM_P:
                counts = {"bad": own, "total": total, "others_bad": others, "others_total": others_total}
                yield p_value, Split.model_validate(whose | counts | {"by": str(key), "value": str(value)})
