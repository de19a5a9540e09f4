"""traces.json: whole traces, in the order that sampling chose, for as long as they fit."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterator

import numpy as np

from faultreel.recording.schemas import MILLISECOND, MISSING
from faultreel.recording.store import Run
from faultreel.redaction.scrubber import Scrubber
from faultreel.tasks.chain.attributes import shown_attributes
from faultreel.tasks.chain.sampling import TraceOrder
from faultreel.tasks.layout import SEPARATOR_BYTES, Record, document, line
from faultreel.tasks.window import stamp

_COLUMNS = [
    *("trace_id", "start_ns", "end_ns", "service", "version", "name", "kind", "error", "status_message", "peer"),
    *("attributes", "events", "trace_no", "parent_row", "link_row"),
]
_DESCRIPTION = (
    "A sample of whole traces that favours slow and failed requests, so it gives no rates. Span ids are unique within "
    "a trace. A trace is marked cut where a span's parent was never received."
)
_LEAST_SPAN_BYTES = 130
_LINK_BYTES = len(line({"links": [{"trace_id": "0" * 32, "span_id": "s000000"}]}))
_LEAST_READ = 3000  # spans; a read costs the same for few rows as for many

Spans = dict[int, Record]  # a trace's spans by row, in time order


class Traces:
    def __init__(self, run: Run, order: TraceOrder, redeployed: Collection[str], scrubber: Scrubber) -> None:
        self._run = run
        self._order = order
        self._redeployed = redeployed
        self._scrubber = scrubber
        self._read: list[Spans] = []

    def within(self, allowance: float) -> tuple[bytes, set[str]]:
        """The file, and the ids of its traces."""
        everything = allowance == math.inf
        allowance -= len(_file([]))
        chosen, texts = [], []
        for spans in self._first(allowance / _LEAST_SPAN_BYTES):
            if not spans or len(spans) * _LEAST_SPAN_BYTES > allowance:
                continue
            records = self._records(spans, everything)
            # Measured with every link, though only those that lead to a chosen trace are written.
            size = len(_text(spans, records)) + SEPARATOR_BYTES
            size += sum(_LINK_BYTES for span in spans.values() if span["link_row"] >= 0)
            if size <= allowance:
                allowance -= size
                chosen.append((spans, records))
        places = {
            row: {"trace_id": spans[row]["trace_id"], "span_id": record["span_id"]}
            for spans, records in chosen
            for row, record in records.items()
        }
        for spans, records in sorted(chosen, key=lambda trace: _head(trace[0])["start_ns"]):
            for row, span in spans.items():
                if span["link_row"] in places:
                    records[row]["links"] = [places[span["link_row"]]]
            texts.append(_text(spans, records))
        return _file(texts), {place["trace_id"] for place in places.values()}

    def _first(self, span_count: float) -> list[Spans]:
        """Enough of the first traces to hold this many spans. Only their wide columns are read."""
        wanted = int(np.searchsorted(self._order.sizes.cumsum(), max(span_count, _LEAST_READ))) + 20
        wanted = min(wanted, len(self._order.traces))
        if wanted > len(self._read):
            rows = self._order.rows(len(self._read), wanted).tolist()
            by_trace: dict[int, Spans] = defaultdict(dict)
            for row, span in zip(rows, self._run.take("spans", rows, _COLUMNS).to_pylist(), strict=True):
                by_trace[span["trace_no"]][row] = span | {"attributes": dict(span["attributes"])}
            self._read += [self._visible(by_trace[trace]) for trace in self._order.traces[len(self._read) : wanted]]
        return self._read[:wanted]

    def _visible(self, spans: Spans) -> Spans:
        """Without hidden spans and their descendants, so that no span loses its parent."""
        children = defaultdict(list)
        for row, span in spans.items():
            children[span["parent_row"]].append(row)
        hidden = {row for row, span in spans.items() if self._is_hidden(span)}
        hidden.update(_descendants(hidden, children))
        rows = sorted(spans.keys() - hidden, key=lambda row: (spans[row]["start_ns"], -spans[row]["end_ns"], row))
        return {row: spans[row] for row in rows}

    def _is_hidden(self, span: Record) -> bool:
        scrubber = self._scrubber
        values = (value for key, value in span["attributes"].items() if not scrubber.rules.attributes.search(key))
        shown = scrubber.shows(span["service"]) and scrubber.shows(span["peer"])
        return not shown or any(map(scrubber.hides_span, filter(None, (span["name"], *values))))

    def _records(self, spans: Spans, everything: bool) -> dict[int, Record]:
        ids = {row: f"s{number}" for number, row in enumerate(spans, 1)}
        records = {}
        for row, span in spans.items():
            parent = spans.get(span["parent_row"])
            attributes = shown_attributes(span["attributes"], self._scrubber, span["error"], everything)
            attributes |= self._attributes(row, span, enters=not parent or parent["service"] != span["service"])
            records[row] = {
                "span_id": ids[row],
                "parent_id": "s0" if span["parent_row"] == MISSING else ids.get(span["parent_row"]),
                "service": self._scrubber.name(span["service"]),
                "name": self._scrubber.text(span["name"], 120),
                **({"kind": span["kind"]} if span["kind"] not in ("internal", "unspecified") else {}),
                "start": stamp(span["start_ns"]),
                "duration_ms": max(round((span["end_ns"] - span["start_ns"]) / MILLISECOND), 0),
                "status": "ERROR" if span["error"] else "OK",
                **({"attributes": attributes} if attributes else {}),
            }
        return records

    def _attributes(self, row: int, span: Record, enters: bool) -> Record:
        """What the recording's own columns say, under one key whatever convention the span followed."""
        known: Record = {}
        if span["peer"]:
            known["peer.service"] = self._scrubber.name(span["peer"])
        if enters and span["version"] and span["service"] in self._redeployed:
            known["service.version"] = self._scrubber.text(span["version"])
        if row in self._order.waited_ms:
            known["messaging.wait_ms"] = round(self._order.waited_ms[row])
        thrown = (dict(event["attributes"]).get("exception.message") for event in span["events"])
        if span["error"] and (message := span["status_message"] or next(filter(None, thrown), "")):
            known["error.msg"] = self._scrubber.text(message)
        return known


def _descendants(rows: Collection[int], children: dict[int, list[int]]) -> Iterator[int]:
    waiting = list(rows)
    while waiting:
        found = children.pop(waiting.pop(), [])
        waiting += found
        yield from found


def _head(spans: Spans) -> Record:
    return next(iter(spans.values()))


def _text(spans: Spans, records: dict[int, Record]) -> str:
    cut = '"cut":true,' if any(span["parent_row"] == MISSING for span in spans.values()) else ""
    lines = ",\n".join(map(line, records.values()))
    return f'{{"trace_id":{line(_head(spans)["trace_id"])},{cut}"spans":[\n{lines}]}}'


def _file(traces: list[str]) -> bytes:
    return document({"description": _DESCRIPTION}, traces=traces)
