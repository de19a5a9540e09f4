"""The files of a chain task as an agent gets them, ours or BlastRadiusBench's, with all rows in one shape."""

import csv
import json
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from faultreel.errors import BadInput
from faultreel.grading.grader import Json
from faultreel.tasks.chain.evidence.service_map import ServiceMap


class Row(NamedTuple):
    entity: str
    time: float
    text: str
    bad: bool  # a warning, an error or a negative pattern
    fields: Json


class TaskFiles:
    def __init__(self, files: Mapping[str, bytes] | Path) -> None:
        """From the files by path, or from their folder."""
        self._files = files
        self.windows: dict[str, tuple[float, float]] = {}
        with self._reading("alert.json") as text:
            alert, self.alert_text = json.loads(text), text
            self.pager: str = str(alert["service"])
            self.fired_at = seconds(alert["fired_at"])
        with self._reading("metrics.csv") as text:
            self.metrics = [_row(fields, "timestamp", "metric") for fields in csv.DictReader(text.splitlines())]
            self.series: dict[tuple[str, str], list[tuple[float, float]]] = defaultdict(list)
            for row in sorted(self.metrics, key=lambda row: row.time):
                self.series[row.entity, row.text].append((row.time, float(row.fields["value"])))
        with self._reading("service_map.json") as text:
            self.map = ServiceMap(json.loads(text), dict.fromkeys(row.entity for row in self.metrics))
        with self._reading("logs.ndjson") as text:
            lines = (json.loads(line) for line in text.split("\n") if line.strip())
            self.logs = [_row(line, "timestamp", "msg", line["severity_text"] in ("WARN", "ERROR")) for line in lines]
        with self._reading("traces.json") as text:
            traces = json.loads(text)["traces"]
            self.traces = {trace["trace_id"]: _spans(trace) for trace in traces}
            self.cut_traces = {trace["trace_id"] for trace in traces if trace.get("cut")}
            self.spans = [span for spans in self.traces.values() for span in spans.values()]
        with self._reading("patterns.json") as text:
            self.patterns = [_pattern(fields) for fields in self._listed(text, "patterns")]
            self.baseline_end = _period(json.loads(text)["baseline_window"])[1]
        with self._reading("events.json") as text:
            self.events = [self._event(fields) for fields in self._listed(text, "events")]
        with self._reading("context/commits.json") as text:
            self.commits = [_row(fields, "timestamp", "message") for fields in self._listed(text, "commits")]
        with self._reading("context/deploys.json") as text:
            self.deploys = [_row(fields, "timestamp", "commit_sha") for fields in self._listed(text, "deploys")]
        with self._reading("context/flags.json") as text:
            self.flags = [_row(fields, "timestamp", "flag") for fields in self._listed(text, "changes")]

    def commit(self, sha: str) -> Row | None:
        return next((row for row in self.commits if sha and str(row.fields.get("sha")).startswith(sha[:7])), None)

    @contextmanager
    def _reading(self, name: str) -> Iterator[str]:
        path = self._files / name if isinstance(self._files, Path) else Path(name)
        try:
            yield (path.read_bytes() if isinstance(self._files, Path) else self._files[name]).decode("utf-8-sig")
        except (OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError, csv.Error) as error:
            cause = f"a record lacks {error}" if isinstance(error, KeyError) else error
            raise BadInput(f"{path} is not in the task format ({cause}). Export the task again.") from None

    def _listed(self, text: str, key: str) -> Any:
        document = json.loads(text)
        self.windows[key] = _period(document["window"])
        return document[key]

    def _event(self, fields: Json) -> Row:
        text = f"{fields['reason']} {fields['message']}"
        entity = fields.get("service") or self.map.mentioned_in(fields["object"]) or self.map.mentioned_in(text)
        return Row(entity, seconds(fields["timestamp"]), text, fields["type"] not in ("Normal", "Deployment"), fields)


def seconds(timestamp: str) -> float:
    return datetime.fromisoformat(timestamp).timestamp()


def _period(window: str) -> tuple[float, float]:
    start, end = window.split("..")
    return seconds(start), seconds(end)


def _row(fields: Json, time: str, text: str, bad: bool = False) -> Row:
    return Row(str(fields["service"] or ""), seconds(fields[time]), str(fields[text]), bad, fields)


def _pattern(fields: Json) -> Row:
    counts = {"count": int(fields["count"]), "growth": int(fields["delta_vs_baseline"])}
    return _row(fields | counts, "first_seen", "signature", fields["sentiment"] == "negative")


def _spans(trace: Json) -> dict[str, Row]:
    return {
        span["span_id"]: _row(
            span | {"duration_ms": float(span["duration_ms"]), "parent_id": span["parent_id"]},
            "start",
            "name",
            span["status"] == "ERROR",
        )
        for span in trace["spans"]
    }
