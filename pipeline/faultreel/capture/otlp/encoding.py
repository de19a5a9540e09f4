"""Rows of the spans, logs and metrics tables, turned back into the messages that they came from."""

from collections.abc import Iterable, Sequence
from typing import Any

from opentelemetry.proto.common.v1.common_pb2 import KeyValue
from opentelemetry.proto.logs.v1.logs_pb2 import LogRecord
from opentelemetry.proto.metrics.v1.metrics_pb2 import Metric
from opentelemetry.proto.trace.v1.trace_pb2 import Span, Status

from faultreel.capture.otlp.signals import SIGNALS
from faultreel.capture.otlp.values import EMPTY, from_dict, from_text
from faultreel.recording.schemas import SPAN_KINDS, TEMPORALITIES

Row = dict[str, Any]


def encode_record(signal: str, rows: Sequence[Row], shift_ns: int) -> tuple[bytes, Any]:
    """The envelope and message of a span or a log, which are one row, or of a metric, which has a row a point."""
    row = rows[0]
    if signal == "metrics":
        return row["envelope"] or _envelope(signal, row["entity"], row["instance"]), _metric(rows, shift_ns)
    record = _span(row, shift_ns) if signal == "traces" else _log(row, shift_ns)
    return row["envelope"] or _envelope(signal, row["service"], row["instance"]), record


def encode_request(signal: str, records: Iterable[tuple[bytes, Any]]) -> bytes:
    names, by_envelope = SIGNALS[signal], {}
    for envelope, record in records:
        if envelope not in by_envelope:
            by_envelope[envelope] = names.request.FromString(envelope)
        scope = getattr(getattr(by_envelope[envelope], names.resources)[0], names.scopes)[0]
        getattr(scope, names.records).append(record)
    return b"".join(request.SerializeToString() for request in by_envelope.values())  # protobuf merges these


def _envelope(signal: str, service: str, instance: str) -> bytes:
    """For rows that a runtime wrote, which never were OTLP."""
    names = SIGNALS[signal]
    attributes = from_dict({"service.name": service} | ({"service.instance.id": instance} if instance else {}))
    request = names.request(**{names.resources: [{"resource": {"attributes": attributes}, names.scopes: [{}]}]})
    return bytes(request.SerializeToString())


def _span(row: Row, shift_ns: int) -> Span:
    has_status = row["status_code"] or row["status_message"]
    return Span(
        **_ids(row),
        **_attributes(row),
        parent_span_id=bytes.fromhex(row["parent_id"]),
        trace_state=row["trace_state"],
        name=row["name"],
        kind=Span.SpanKind.ValueType(SPAN_KINDS.index(row["kind"])),
        start_time_unix_nano=_time(row["start_ns"], shift_ns),
        end_time_unix_nano=_time(row["end_ns"], shift_ns),
        status=Status(code=row["status_code"], message=row["status_message"]) if has_status else None,
        events=[
            Span.Event(time_unix_nano=_time(event["time_ns"], shift_ns), name=event["name"], **_attributes(event))
            for event in row["events"]
        ],
        links=[Span.Link(trace_state=link["trace_state"], **_ids(link), **_attributes(link)) for link in row["links"]],
        dropped_events_count=row["dropped_events"],
        dropped_links_count=row["dropped_links"],
    )


def _log(row: Row, shift_ns: int) -> LogRecord:
    received = bool(row["envelope"])
    return LogRecord(
        **_ids(row),
        **_attributes(row),
        time_unix_nano=_time(row["stated_ns" if received else "time_ns"], shift_ns),
        observed_time_unix_nano=_time(row["observed_ns"], shift_ns),
        severity_number=row["severity_number"],
        severity_text=row["severity_text" if received else "severity"],
        body=None if row["body_type"] == EMPTY else from_text(row["body_type"] or "s", row["body"]),
        event_name=row["event_name"],
    )


def _metric(rows: Sequence[Row], shift_ns: int) -> Metric:
    first = rows[0]
    metadata = map(KeyValue.FromString, first["metadata"])
    metric = Metric(name=first["name"], unit=first["unit"], description=first["description"], metadata=metadata)
    data = getattr(metric, first["kind"])
    if first["temporality"]:
        data.aggregation_temporality = TEMPORALITIES.index(first["temporality"])
    if first["monotonic"]:
        data.is_monotonic = True
    for row in rows:
        point = data.data_points.add()
        if row["point"]:
            point.ParseFromString(row["point"])
        else:
            point.attributes.extend(from_dict(dict(row["attributes"])))
            point.as_double = row["value"]
        point.time_unix_nano = _time(row["time_ns"], shift_ns)
        point.start_time_unix_nano = _time(row["start_ns"], shift_ns)
        for exemplar in getattr(point, "exemplars", ()):
            exemplar.time_unix_nano = _time(exemplar.time_unix_nano, shift_ns)
    return metric


def _ids(row: Row) -> Row:
    return {"trace_id": bytes.fromhex(row["trace_id"]), "span_id": bytes.fromhex(row["span_id"]), "flags": row["flags"]}


def _attributes(row: Row) -> Row:
    types = row["attribute_types"].ljust(len(row["attributes"]), "s")
    pairs = zip(types, row["attributes"], strict=True)
    return {
        "attributes": [KeyValue(key=key, value=from_text(kind, text)) for kind, (key, text) in pairs],
        "dropped_attributes_count": row["dropped_attributes"],
    }


def _time(time_ns: int, shift_ns: int) -> int:
    return (time_ns + shift_ns) % 2**64 if time_ns else 0  # zero means unknown, at any time
