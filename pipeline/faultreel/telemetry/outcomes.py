"""What customers met, as seen from outside: each request that the load sent, and each promise that was checked."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
import pandas as pd

from faultreel.recording.schemas import MILLISECOND, SECOND
from faultreel.recording.store import Run
from faultreel.telemetry.thresholds import MOST_COHORTS, MOST_MACHINE_DELAY_MS


@dataclass(frozen=True)
class Outcomes:
    rows: pd.DataFrame
    """time_ns, at (seconds from the onset), operation, ms, status, subject, detail, and outcome: kept, failed,
    wrong or lost."""
    cohorts: pd.DataFrame
    """For the same rows, a column for each way to tell customers apart."""

    def on_the_machine_of(self, other: "Outcomes", baseline_seconds: float) -> "Outcomes":
        """Less the time by which each operation was already slower than in the other run before the onset.

        Experiments share the machine with more runs than the incident did, and that delay is no harm.
        """

        def usual(rows: pd.DataFrame) -> "pd.Series[float]":
            return rows[rows["at"].between(-baseline_seconds, 0)].groupby("operation")["ms"].quantile(0.75)

        delay = (usual(self.rows) - usual(other.rows)).clip(0, MOST_MACHINE_DELAY_MS)
        return replace(self, rows=self.rows.assign(ms=self.rows["ms"] - self.rows["operation"].map(delay).fillna(0)))


@lru_cache(maxsize=64)
def outcomes_of(run: Run) -> Outcomes:
    requests, promises = run.frame("requests"), run.frame("promises")
    # Where the answer looked good and the load refused it, its content was wrong.
    bad = np.where(requests["status"].between(200, 299), "wrong", "failed")
    requests = requests.assign(
        ms=requests["duration_ns"] / MILLISECOND, outcome=np.where(requests["ok"], "kept", bad), subject="", detail=""
    )
    rows = pd.concat([requests, promises.assign(ms=np.nan, status=0)], ignore_index=True)
    rows["at"] = (rows["time_ns"] - run.info.phases["incident"].start_ns) / SECOND
    cohorts = pd.DataFrame(rows["cohort"].tolist(), index=rows.index)
    columns = ["time_ns", "at", "operation", "ms", "status", "outcome", "subject", "detail"]
    return Outcomes(
        rows.rename(columns={"name": "operation"})[columns], cohorts.loc[:, cohorts.nunique() <= MOST_COHORTS]
    )
