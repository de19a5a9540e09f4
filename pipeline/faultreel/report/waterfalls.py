"""One trace for each claim, cut down to the spans that bear on it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from faultreel.analysis.chain import Evidence
from faultreel.recording.schemas import MILLISECOND
from faultreel.report.story import Story
from faultreel.templating import clip

_TELLING_SPANS = 5
_MOST_ROWS = 24
_COLUMNS = ["trace_id", "start_ns", "end_ns", "service", "error", "peer", "trace_no", "parent_row", "link_row"]

Spans = dict[int, dict[str, Any]]  # by row


@dataclass(frozen=True)
class Bar:
    service: str
    name: str
    peer: str
    depth: int
    left: float  # as a percentage of the trace's time
    width: float
    ms: float
    error: str


@dataclass(frozen=True)
class Waterfall:
    trace_id: str
    cited: bool  # by the evidence; otherwise it is an example, as when thinning took those that were
    at_s: float
    spans: int
    bars: list[Bar]


class Waterfalls:
    def __init__(self, story: Story) -> None:
        self._story, self._run = story, story.scrubbed.incident

    @cached_property
    def _spans(self) -> pd.DataFrame:
        return self._run.frame("spans", _COLUMNS, categorical=True)

    def of(self, evidence: Evidence | None, cause: str, effect: str) -> Waterfall | None:
        if evidence is None:
            return None
        cited = self._spans.loc[self._spans["trace_id"].isin(evidence.traces), "trace_no"]
        number = cited.iloc[0] if len(cited) else self._example(evidence, cause, effect)
        if number is None:
            return None
        trace = self._spans[self._spans["trace_no"] == number]
        senders = self._spans.iloc[sorted(set(trace["link_row"][trace["link_row"] >= 0]) - set(trace.index))]
        spans: Spans = pd.concat([trace, senders]).to_dict("index")  # type: ignore[assignment]
        texts = self._run.rows("spans", sorted(spans), ["name", "status_message"])
        for row, text in zip(sorted(spans), texts, strict=True):
            span = spans[row]
            span["name"], span["status_message"] = text["name"], text["status_message"]
            span["above"] = span["parent_row"] if span["parent_row"] in spans else span["link_row"]
        kept = _telling(spans, {cause, effect}, self._story.chain.origin if self._story.chain else cause)
        start = min(span["start_ns"] for span in kept.values())
        length = max(1, *(span["end_ns"] - start for span in kept.values()))
        bars = [self._bar(span, depth, start, length) for span, depth in _depth_first(kept)]
        return Waterfall(trace["trace_id"].iloc[0], bool(len(cited)), self._story.seconds(start), len(spans), bars)

    def _example(self, evidence: Evidence, cause: str, effect: str) -> int | None:
        """The middling one of the incident's traces that touch both ends and have the symptom."""
        if not evidence.traces:
            return None
        window = self._run.info.phases["incident"]
        spans = self._spans[self._spans["start_ns"].between(window.start_ns, window.end_ns)]
        found = spans[_touches(spans, effect) & spans["trace_no"].isin(spans["trace_no"][_touches(spans, cause)])]
        found = found.assign(ms=(found["end_ns"] - found["start_ns"]) / MILLISECOND)
        found = found.join(self._run.frame("spans", ["name"], categorical=True))
        if found["name"].eq(evidence.operation).any():
            found = found[found["name"] == evidence.operation]
        if evidence.symptom == "errors":
            found = found[found["error"]]
        elif evidence.symptom == "slow":
            found = found[found["ms"] > (evidence.slow_ms or 0)]
        return int(found.sort_values("ms", kind="stable")["trace_no"].iloc[len(found) // 2]) if len(found) else None

    def _bar(self, span: dict[str, Any], depth: int, start: int, length: int) -> Bar:
        took = max(span["end_ns"] - span["start_ns"], 0)
        return Bar(
            service=span["service"],
            name=clip(span["name"], 80),
            peer=span["peer"],
            depth=depth,
            left=round(100 * (span["start_ns"] - start) / length, 1),
            width=round(100 * took / length, 1),
            ms=took / MILLISECOND,
            error=(clip(span["status_message"], 160) or "error") if span["error"] else "",
        )


def _touches(spans: pd.DataFrame, entity: str) -> "pd.Series[bool]":
    return spans["service"].eq(entity) | spans["peer"].eq(entity)


def _telling(spans: Spans, ends: set[str], origin: str) -> Spans:
    """The failed and the longest spans at and between the two ends, and the origin's, each with those above it."""

    def weight(row: int) -> tuple[bool, bool, bool, int]:
        span = spans[row]
        between = {span["service"], span["peer"]} >= ends and span["peer"] != ""
        return span["service"] in ends, between, span["error"], span["end_ns"] - span["start_ns"]

    by_weight = sorted(spans, key=weight, reverse=True)
    chosen = [
        row for end in sorted(ends) for row in [r for r in by_weight if spans[r]["service"] == end][:_TELLING_SPANS]
    ]
    chosen += [row for row in by_weight if spans[row]["service"] == origin][:1]
    kept: Spans = {}
    for row in [*by_weight[:1], *chosen]:
        while row in spans and row not in kept and len(kept) < _MOST_ROWS:
            kept[row] = spans[row]
            row = spans[row]["above"]
    return kept


def _depth_first(spans: Spans) -> Iterator[tuple[dict[str, Any], int]]:
    below = defaultdict(list)
    for row in sorted(spans, key=lambda row: -spans[row]["start_ns"]):
        below[spans[row]["above"] if spans[row]["above"] in spans else None].append(row)
    waiting = [(row, 0) for row in below[None]]
    while waiting:
        row, depth = waiting.pop()
        yield spans[row], depth
        waiting += [(child, depth + 1) for child in below[row]]
