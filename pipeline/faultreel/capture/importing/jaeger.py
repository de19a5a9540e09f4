"""A trace as Jaeger's UI and query API write it, turned into an OTLP request."""

import base64
from collections import defaultdict
from typing import Any

from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from opentelemetry.proto.common.v1.common_pb2 import InstrumentationScope
from opentelemetry.proto.trace.v1.trace_pb2 import Span, Status

from faultreel.capture.otlp.json_mapping import id_bytes, whole_number
from faultreel.capture.otlp.values import from_dict
from faultreel.recording.schemas import SPAN_KINDS

_TAG_TYPES: dict[str, Any] = {
    "bool": lambda value: str(value).lower() == "true",
    "int64": lambda value: whole_number(value) if abs(float(value)) < 2**63 else str(value),  # rounded up by a browser
    "float64": float,
    "binary": base64.b64decode,
}


def to_protobuf(trace: dict[str, Any]) -> bytes:
    request = ExportTraceServiceRequest()
    scopes: dict[tuple[str, str, str], list[Span]] = defaultdict(list)
    processes = dict(trace.get("processes") or {})
    for span in trace["spans"]:
        tags = _tags(span.get("tags"))
        process = span.get("processID") or repr(span["process"])
        processes.setdefault(process, span.get("process"))
        name, version = (_pop(tags, f"otel.scope.{part}", f"otel.library.{part}") for part in ("name", "version"))
        scopes[process, name, version].append(_span(span, tags))
    for (process, name, version), spans in scopes.items():
        if processes[process] is None:
            raise ValueError(f"trace {trace.get('traceID')} has no process {process}")
        resource = _tags(processes[process].get("tags")) | {"service.name": processes[process]["serviceName"]}
        group = request.resource_spans.add(resource={"attributes": from_dict(resource)})
        group.scope_spans.add(scope=InstrumentationScope(name=name, version=version), spans=spans)
    return request.SerializeToString()


def _span(span: dict[str, Any], tags: dict[str, Any]) -> Span:
    trace_id, start = id_bytes(span["traceID"], 16), whole_number(span["startTime"]) * 1000
    references = sorted(span.get("references") or [], key=lambda each: each.get("refType") != "CHILD_OF")
    links = [
        Span.Link(trace_id=id_bytes(each["traceID"], 16), span_id=id_bytes(each["spanID"], 8)) for each in references
    ]
    parent = next((link for link in links if link.trace_id == trace_id), None)
    kind, code = _pop(tags, "span.kind").lower(), _pop(tags, "otel.status_code").upper()
    failed = _pop(tags, "error").lower() == "true" or code == "ERROR"
    status = Status(
        code=Status.STATUS_CODE_ERROR
        if failed
        else Status.STATUS_CODE_OK
        if code == "OK"
        else Status.STATUS_CODE_UNSET,
        message=_pop(tags, "otel.status_description"),
    )
    return Span(
        trace_id=trace_id,
        span_id=id_bytes(span["spanID"], 8),
        parent_span_id=parent.span_id if parent else id_bytes(span.get("parentSpanID") or "", 8),
        name=span.get("operationName") or "",
        kind=Span.SpanKind.ValueType(SPAN_KINDS.index(kind) if kind in SPAN_KINDS else 0),
        start_time_unix_nano=start,
        end_time_unix_nano=start + _duration(span.get("duration") or 0) * 1000,
        status=status,
        attributes=from_dict(tags),
        links=[link for link in links if link is not parent],
        events=[_event(log) for log in span.get("logs") or []],
    )


def _duration(microseconds: Any) -> int:
    """Jaeger writes a negative one, from a clock that stepped back, as a number near 2**64."""
    return whole_number(microseconds) if 0 < float(microseconds) < 2**53 else 0


def _event(log: dict[str, Any]) -> Span.Event:
    fields = _tags(log.get("fields"))
    name = _pop(fields, "event")
    return Span.Event(time_unix_nano=whole_number(log["timestamp"]) * 1000, name=name, attributes=from_dict(fields))


def _tags(tags: list[dict[str, Any]] | None) -> dict[str, Any]:
    return {
        tag["key"]: _TAG_TYPES.get(str(tag.get("type")).lower(), lambda same: same)(tag.get("value"))
        for tag in tags or []
    }


def _pop(tags: dict[str, Any], *keys: str) -> str:
    """Take out the tags that stand for a field of OTLP's own."""
    found = [str(tags.pop(key)) for key in keys if key in tags]
    return found[0] if found else ""
