"""traces.json: whole traces, in the order that sampling chose, for as long as they fit."""

import math
from collections import defaultdict
from collections.abc import Collection

import numpy as np

from faultreel.recording.schemas import MILLISECOND, MISSING
from faultreel.redaction.scrubbed import ScrubbedRun
from faultreel.tasks.chain.attributes import shown_attributes
from faultreel.tasks.chain.sampling import TraceOrder
from faultreel.tasks.layout import SEPARATOR_BYTES, Record, document, line
from faultreel.tasks.window import stamp
from faultreel.templating import clip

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
    def __init__(self, run: ScrubbedRun, order: TraceOrder, redeployed: Collection[str]) -> None:
        self._run, self._order, self._redeployed = run, order, redeployed
        self._read: list[Spans] = []

    def within(self, allowance: float) -> tuple[bytes, set[str]]:
        """The file, and the ids of its traces."""
        everything = allowance == math.inf
        allowance -= len(_file([]))
        chosen, texts = [], []
        for spans in self._first(allowance / _LEAST_SPAN_BYTES):
            if len(spans) * _LEAST_SPAN_BYTES > allowance:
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
            read = zip(rows, self._run.rows("spans", rows, _COLUMNS), strict=True)
            for row, span in sorted(read, key=lambda item: (item[1]["start_ns"], -item[1]["end_ns"])):
                by_trace[span["trace_no"]][row] = span
            self._read += [by_trace[trace] for trace in self._order.traces[len(self._read) : wanted]]
        return self._read[:wanted]

    def _records(self, spans: Spans, everything: bool) -> dict[int, Record]:
        ids = {row: f"s{number}" for number, row in enumerate(spans, 1)}
        records = {}
        for row, span in spans.items():
            parent = spans.get(span["parent_row"])
            attributes = shown_attributes(span["attributes"], span["error"], everything)
            attributes |= self._attributes(row, span, enters=not parent or parent["service"] != span["service"])
            records[row] = {
                "span_id": ids[row],
                "parent_id": "s0" if span["parent_row"] == MISSING else ids.get(span["parent_row"]),
                "service": span["service"],
                "name": clip(span["name"], 120),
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
            known["peer.service"] = span["peer"]
        if enters and span["version"] and span["service"] in self._redeployed:
            known["service.version"] = span["version"]
        if row in self._order.waited_ms:
            known["messaging.wait_ms"] = round(self._order.waited_ms[row])
        if span["error"] and (message := span["status_message"] or _thrown(span)):
            known["error.msg"] = message
        return known


def _thrown(span: Record) -> str:
    return next(filter(None, (event["attributes"].get("exception.message") for event in span["events"])), "")


def _head(spans: Spans) -> Record:
    return next(iter(spans.values()))


def _text(spans: Spans, records: dict[int, Record]) -> str:
    cut = '"cut":true,' if any(span["parent_row"] == MISSING for span in spans.values()) else ""
    lines = ",\n".join(map(line, records.values()))
    return f'{{"trace_id":{line(_head(spans)["trace_id"])},{cut}"spans":[\n{lines}]}}'


def _file(traces: list[str]) -> bytes:
    return document({"description": _DESCRIPTION}, traces=traces)
