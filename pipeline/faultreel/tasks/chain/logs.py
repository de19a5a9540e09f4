"""patterns.json, counted over every log line of the window, and logs.ndjson, a sample of those lines."""

import math
from collections.abc import Collection, Hashable, Mapping
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from faultreel.redaction.masking import generalise
from faultreel.redaction.scrubbed import ScrubbedRun
from faultreel.tasks.chain.attributes import shown_attributes
from faultreel.tasks.layout import Record, document, fit, in_time_order, line
from faultreel.tasks.window import TaskWindow, period, stamp
from faultreel.templating import clip, render

_NEGATIVE = ("WARN", "ERROR")
_LEAST_LINE_BYTES = 100


class Logs:
    def __init__(self, run: ScrubbedRun, window: TaskWindow, seed: int) -> None:
        self._run, self._window, self._seed = run, window, seed

    def patterns(self, allowance: float) -> bytes:
        """The patterns that changed most, taking turns between services. Counts are of all lines, not the sample."""
        window = self._window
        fields = {"window": period(window.split, window.end), "baseline_window": period(window.start, window.split)}
        records = (_pattern(row) for row in self._patterns.to_dict("records"))
        kept = fit(records, allowance - len(document(fields, patterns=[])))
        return document(fields, patterns=sorted(map(line, kept)))

    def lines(self, allowance: float, trace_ids: Collection[str]) -> bytes:
        """Services take turns, as do the patterns of each. Lines of the task's traces go first."""
        lines = self._lines
        traced = pc.is_in(self._run.arrow("logs", ["trace_id"])["trace_id"], pa.array(sorted(trace_ids), pa.string()))
        lines = lines.assign(
            untraced=~np.asarray(traced)[lines.index],
            draw=np.random.default_rng(self._seed).random(len(lines)),
            rank=lines["pattern"].map(pd.Series(range(len(self._patterns)), self._patterns.index)),
        )
        lines.loc[lines.groupby("pattern")["time_ns"].idxmin(), "draw"] = -1.0
        lines = lines.sort_values(["untraced", "draw"], kind="stable")
        lines["turn"] = lines.groupby(["pattern", "during"]).cumcount()
        lines = lines.sort_values(["turn", "rank", "during"], ascending=[True, True, False], kind="stable")
        lines["turn"] = lines.groupby("service", observed=True).cumcount()
        most = int(min(allowance / _LEAST_LINE_BYTES, len(lines)))
        rows = lines.sort_values(["turn", "rank"], kind="stable").index[:most].tolist()

        columns = ["time_ns", "service", "severity", "body", "trace_id", "attributes"]
        read = dict(zip(sorted(rows), self._run.rows("logs", rows, columns), strict=True))
        kept = fit((self._line(read[row], trace_ids, allowance == math.inf) for row in rows), allowance)
        return render("task/chain/workdir/logs.ndjson.j2", lines=in_time_order(kept)).encode()

    def _line(self, row: Record, trace_ids: Collection[str], everything: bool) -> Record:
        attributes = shown_attributes(row["attributes"], row["severity"] in _NEGATIVE, everything)
        return {
            "timestamp": stamp(row["time_ns"]),
            "service": row["service"],
            "severity_text": row["severity"],
            "msg": row["body"] if everything else clip(row["body"], 400),
            "trace_id": row["trace_id"] if row["trace_id"] in trace_ids else None,
            **({"attributes": attributes} if attributes else {}),
        }

    @cached_property
    def _lines(self) -> pd.DataFrame:
        """Each line of the window, by its row: time, service, severity, signature and pattern number."""
        lines, window = self._run.frame("logs", ["time_ns", "service", "severity"], categorical=True), self._window
        lines = lines.assign(signature=self._run.signatures("logs", "body"), during=lines["time_ns"] >= window.split)
        lines = lines[lines["time_ns"].between(window.start, window.end, inclusive="left")]
        shapes = lines.groupby(["service", "severity", "signature"], observed=True)
        keys = shapes.size().index.to_frame(index=False).astype(str)
        keys["signature"] = generalise((keys["service"] + keys["severity"]).tolist(), keys["signature"].tolist())
        shape = shapes.ngroup().to_numpy()
        return lines.assign(
            pattern=keys.groupby(list(keys)).ngroup().to_numpy()[shape],
            signature=pd.Categorical(keys["signature"]).take(shape),
        )

    @cached_property
    def _patterns(self) -> pd.DataFrame:
        """By pattern number, most telling first."""
        patterns = self._lines.groupby("pattern").agg(
            service=("service", "first"),
            severity=("severity", "first"),
            signature=("signature", "first"),
            first_seen=("time_ns", "min"),
            count=("during", "sum"),
            total=("during", "size"),
        )
        window = self._window
        before = patterns["total"] - patterns["count"]
        expected = (before * (window.end - window.split) / max(window.split - window.start, 1)).round()
        change = patterns["count"] - expected
        surprise = change.abs() / np.sqrt(expected + 1) + 3 * patterns["severity"].isin(_NEGATIVE)
        patterns = patterns.assign(
            service=patterns["service"].astype(str), before=before, change=change, dull=-surprise
        )
        patterns = patterns.sort_values("dull", kind="stable")
        turn = patterns.groupby("service").cumcount()
        return patterns.assign(turn=turn).sort_values("turn", kind="stable")


def _pattern(row: Mapping[Hashable, Any]) -> Record:
    return {
        "service": row["service"],
        "signature": clip(row["signature"], 160),
        "count": int(row["count"]),
        "baseline_count": int(row["before"]),
        "delta_vs_baseline": f"{int(row['change']):+d}",
        "first_seen": stamp(row["first_seen"]),
        "sentiment": "negative" if row["severity"] in _NEGATIVE else "neutral",
    }
