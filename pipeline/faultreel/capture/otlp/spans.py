"""Trace requests as rows of the spans table."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from faultreel.capture import conventions
from faultreel.capture.otlp.attributes import Attributes
from faultreel.capture.otlp.columns import Numbers, child, enum_names, hex_text, id_words, ids, numbers, times
from faultreel.capture.otlp.sources import open_requests
from faultreel.recording.schemas import SPAN_KINDS


@dataclass(frozen=True)
class SpanIds:
    """Ids as 64-bit words, which the joins work on. Only spans that have links are among the links."""

    trace: Numbers
    span: Numbers
    parent: Numbers
    linked: Numbers
    link_trace: Numbers
    link_span: Numbers


def decode_spans(payloads: Sequence[bytes]) -> tuple[pa.Table, SpanIds]:
    """All but the joins, which need the whole run. `peer` is as the span states it, and `messaging` is extra."""
    spans, sources = open_requests("traces", payloads)
    attributes = Attributes(spans)
    trace, span = ids(spans.field("trace_id"), 16), ids(spans.field("span_id"), 8)
    parent, status = ids(spans.field("parent_span_id"), 8), spans.field("status")
    status_code, messaging = child(status, "code").fill_null(0), attributes.first(conventions.MESSAGING)
    table = pa.table(
        {
            "trace_id": hex_text(trace),
            "span_id": hex_text(span),
            "parent_id": hex_text(parent),
            "start_ns": times(spans.field("start_time_unix_nano")),
            "end_ns": times(spans.field("end_time_unix_nano")),
            "name": spans.field("name").dictionary_encode(),
            "kind": enum_names(SPAN_KINDS, spans.field("kind")),
            "error": conventions.failed(status_code, attributes.first),
            "status_code": status_code,
            "status_message": child(status, "message").fill_null("").dictionary_encode(),
            "peer": conventions.stated_peers(attributes.first).fill_null("").dictionary_encode(),
            "system": pc.coalesce(attributes.first(conventions.DATABASE), messaging, "").dictionary_encode(),
            "messaging": messaging.is_valid(),
            "events": _events(spans.field("events")),
            "links": _links(spans.field("links")),
            "trace_state": spans.field("trace_state").dictionary_encode(),
            "flags": spans.field("flags"),
            "dropped_events": spans.field("dropped_events_count"),
            "dropped_links": spans.field("dropped_links_count"),
            **attributes.columns(),
            **sources.columns(),
        }
    )
    links = spans.field("links")
    linked = np.diff(numbers(links.offsets)) > 0
    first_links = links.values.take(numbers(links.offsets)[:-1][linked])
    link_ids = id_words(first_links.field("trace_id"), 16), id_words(first_links.field("span_id"), 8)[:, 0]
    return table, SpanIds(id_words(trace, 16), id_words(span, 8)[:, 0], id_words(parent, 8)[:, 0], linked, *link_ids)


def _events(lists: pa.ListArray) -> pa.ListArray:
    events = lists.values
    fields = {"time_ns": times(events.field("time_unix_nano")), "name": events.field("name").dictionary_encode()}
    return _lists_of(lists, fields | Attributes(events).columns())


def _links(lists: pa.ListArray) -> pa.ListArray:
    links = lists.values
    fields = {
        "trace_id": hex_text(ids(links.field("trace_id"), 16)),
        "span_id": hex_text(ids(links.field("span_id"), 8)),
        "trace_state": links.field("trace_state"),
        "flags": links.field("flags"),
    }
    return _lists_of(lists, fields | Attributes(links).columns())


def _lists_of(like: pa.ListArray, fields: dict[str, pa.Array]) -> pa.ListArray:
    return pa.ListArray.from_arrays(like.offsets, pa.StructArray.from_arrays(list(fields.values()), list(fields)))
