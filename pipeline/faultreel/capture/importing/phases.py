"""The baseline and incident of imported telemetry: how far they reach, and where one turns into the other."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from faultreel.capture.conventions import LONG_LIVED
from faultreel.capture.otlp.columns import Numbers
from faultreel.errors import BadInput
from faultreel.recording.manifest import Window
from faultreel.recording.schemas import SECOND
from faultreel.recording.store import Run
from faultreel.recording.summary import utc_text

_STRAY_GAP, _STRAY_SHARE = 3600, 0.001  # so few records, so many seconds from the rest, come from a wrong clock
_REACH = 8 * 86_400  # seconds either side of the incident: enough for last week's healthy hour
_YEAR_2000 = 946_684_800 * SECOND
_MOST_BINS = 1000
_SHORTEST_PHASE = 0.05  # of the seconds that have traffic
_CHANCE = 12  # the log-likelihood ratio that the best split of a steady series stays under
_STEADY_VARIANCE = 0.02  # of log latency: changes of a few percent are no incident, however regular the series


def extent(run: Run, onset: int | None) -> Window:
    """The time that the spans cover. Other signals widen it only if there are no spans on one side of the onset."""
    spans = run.frame("spans", ["start_ns", "end_ns", "name"], categorical=True)
    long_lived = spans["name"].isin([name for name in spans["name"].cat.categories if LONG_LIVED.search(name)])
    times = [spans[column].to_numpy()[~long_lived] for column in ("start_ns", "end_ns")]
    window = _covering(times, onset)
    for tables in (("logs", "metrics"), ("events",)):
        if not window or (onset is not None and not window.start_ns < onset < window.end_ns):
            times += [run.arrow(table, ["time_ns"])["time_ns"].to_numpy() for table in tables]
            window = _covering(times, onset)
    window = window or _covering([spans["start_ns"].to_numpy()], onset)
    if not window:
        raise BadInput("Nothing in these files has a time, so there is no incident to place.")
    if onset is not None and not window.start_ns <= onset < window.end_ns:
        raise BadInput(
            f"The onset, {utc_text(onset)}, is outside the telemetry, which runs from {utc_text(window.start_ns)} to "
            f"{utc_text(window.end_ns)}. Check its time zone, or leave --onset out to have one proposed."
        )
    return window


def clock_notes(run: Run, window: Window) -> Iterator[str]:
    if window.start_ns < _YEAR_2000:
        yield f"The telemetry begins at {utc_text(window.start_ns)}. Check that its times are in nanoseconds."
    seconds = run.frame("aggregates", ["time_ns"])["time_ns"]
    far = seconds[
        (seconds > 0) & ~seconds.between(window.start_ns - _STRAY_GAP * SECOND, window.end_ns + _STRAY_GAP * SECOND)
    ]
    if len(far):
        yield f"Spans far from the rest in time, as at {utc_text(far.iloc[0])}, are in neither baseline nor incident."


def propose_onset(run: Run, window: Window) -> int | None:
    """The second from which errors and latency are most clearly worse than before, or None if they never are."""
    rows = run.frame(
        "aggregates", ["time_ns", "entity", "side", "peer", "count", "errors", "mean_ms"], categorical=True
    )
    rows = rows[rows["time_ns"].between(window.start_ns, window.end_ns - 1)]
    seconds, rank = np.unique(rows["time_ns"], return_inverse=True)
    step = len(seconds) // _MOST_BINS + 1
    if len(seconds) < 4:
        return None
    rows = rows.assign(bin=rank // step, seconds=1, slow=np.log(rows["mean_ms"] + 1))
    rows["squared"] = rows["slow"] ** 2
    sums = rows.groupby(["entity", "side", "peer", "bin"], observed=True)[
        ["count", "errors", "seconds", "slow", "squared"]
    ].sum()
    scores = np.zeros(rows["bin"].max())
    for _, series in sums.groupby(["entity", "side", "peer"], observed=True):
        running = series.droplevel([0, 1, 2]).reindex(range(len(scores) + 1), fill_value=0).cumsum()
        for evidence in (_more_errors(running), _slower(running)):
            scores += (np.nan_to_num(evidence) - _CHANCE).clip(0)
    margin = int(len(scores) * _SHORTEST_PHASE)
    scores = scores[margin : len(scores) - margin]
    return int(seconds[(margin + scores.argmax() + 1) * step]) if scores.max() > 0 else None


def _sides(running: pd.DataFrame, column: str) -> tuple[Numbers, Numbers]:
    """For each place to split, the sum before it and the sum after it."""
    sums = running[column].to_numpy(float)
    return sums[:-1], sums[-1] - sums[:-1]


def _more_errors(running: pd.DataFrame) -> Numbers:
    (calls, later_calls), (errors, later_errors) = _sides(running, "count"), _sides(running, "errors")
    gain = _fit(errors, calls) + _fit(later_errors, later_calls) - _fit(errors + later_errors, calls + later_calls)
    return np.where(later_errors * calls > errors * later_calls, gain, 0)


def _fit(errors: Numbers, calls: Numbers) -> Numbers:
    """The log-likelihood of so many errors, at their own rate."""
    parts = np.stack([errors, calls - errors])
    return np.asarray((parts * np.log(parts.clip(1) / calls.clip(1))).sum(axis=0))


def _slower(running: pd.DataFrame) -> Numbers:
    (size, later_size), (slow, later_slow) = _sides(running, "seconds"), _sides(running, "slow")
    total = running.iloc[-1]
    shift = later_slow / later_size.clip(1) - slow / size.clip(1)
    explained = shift**2 * size * later_size / total["seconds"]
    spread = total["squared"] - total["slow"] ** 2 / total["seconds"] + _STEADY_VARIANCE * total["seconds"]
    return np.where(shift > 0, -total["seconds"] / 2 * np.log1p(-explained / spread), 0)


def _covering(columns: Sequence[Numbers], onset: int | None) -> Window | None:
    counts = pd.concat([pd.Series(times[times > 0] // SECOND).value_counts() for times in columns])
    if counts.empty:
        return None
    counts = counts.groupby(level=0).sum()
    at = counts.index.to_numpy()
    near = np.abs(at - (onset or 0) // SECOND) <= _REACH
    if not (onset and near.any()):
        near = np.abs(at - at[np.searchsorted(counts.cumsum(), counts.sum() / 2)]) <= _REACH
    counts = counts.loc[near]
    stretch = (np.diff(counts.index, prepend=0) > _STRAY_GAP).cumsum()
    sizes = counts.groupby(stretch).transform("sum")
    seconds = counts.index[sizes >= min(_STRAY_SHARE * counts.sum(), sizes.max())]
    return Window(start_ns=seconds[0] * SECOND, end_ns=(int(seconds[-1]) + 1) * SECOND)
