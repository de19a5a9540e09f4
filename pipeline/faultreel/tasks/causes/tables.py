"""A run's telemetry as whole tables, a JSON object to a line. Nothing here knows the label."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
import orjson
import pandas as pd

from faultreel.recording.schemas import MILLISECOND, SCHEMAS, SECOND
from faultreel.redaction.scrubbed import ScrubbedRun
from faultreel.tasks.causes.sql import COLUMNS
from faultreel.tasks.layout import Record

TABLES = [table for table in COLUMNS if table != "commits"]
_SINCE_EVER = ("changes", "entities")  # they say what was running when the window began


class Tables:
    """Of partners, a team sees only its own calls to them."""

    def __init__(self, run: ScrubbedRun) -> None:
        self._run = run
        self._frames: dict[str, pd.DataFrame] = {}

    @cached_property
    def partners(self) -> set[str]:
        entities = self._run.frame("entities", ["name", "kind"])
        return set(entities["name"][entities["kind"] == "external"])

    def lines(self, table: str, start_ns: int, end_ns: int) -> list[bytes]:
        """A span is there once it has ended."""
        if table not in self._frames:
            self._frames[table] = self._read(table)
        rows = self._frames[table]
        chosen = (rows["end_ns"] < end_ns) & ((rows["time_ns"] >= start_ns) | (table in _SINCE_EVER))
        named = [{"name": name, "kind": "external"} for name in sorted(self.partners) if table == "entities"]
        return [*map(orjson.dumps, named), *rows["line"][chosen]]

    def _read(self, table: str) -> pd.DataFrame:
        shown = COLUMNS[table].split()
        times = ["start_ns", "end_ns"] if table == "spans" else ["time_ns"]
        rows = self._run.frame(table, [*times, *(name for name in shown if name in SCHEMAS[table].names)])
        owner = "name" if table == "entities" else "service" if "service" in rows else "entity"
        rows = rows.assign(time_ns=rows[times[0]], end_ns=rows[times[-1]])[~rows[owner].isin(self.partners)]
        rows = rows.sort_values("time_ns", kind="stable")
        rows["time"] = (rows["time_ns"] // 1000) / (SECOND // 1000)
        if table == "spans":
            rows["duration_ms"] = np.round((rows["end_ns"] - rows["time_ns"]) / MILLISECOND, 3)
            rows["events"] = rows["events"].map(lambda each: list(_span_events(each)))
        values = zip(*(rows[name].tolist() for name in shown), strict=True)
        lines = [orjson.dumps(dict(zip(shown, row, strict=True))) for row in values]
        return rows[["time_ns", "end_ns"]].assign(line=np.array(lines, object))


def _span_events(events: list[Record]) -> Iterator[Record]:
    for event in events:
        yield {"time": event["time_ns"] / SECOND, "name": event["name"], "attributes": dict(event["attributes"])}
