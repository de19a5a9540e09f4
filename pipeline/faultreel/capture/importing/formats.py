"""What a record holds, told from its content and never from the file's name."""

from collections.abc import Iterator
from typing import Any

from google.protobuf.message import DecodeError
from opentelemetry.proto.logs.v1.logs_pb2 import LogRecord
from opentelemetry.proto.metrics.v1.metrics_pb2 import Metric
from opentelemetry.proto.trace.v1.trace_pb2 import Span

from faultreel.capture.importing import jaeger
from faultreel.capture.kubernetes_events import event_row
from faultreel.capture.otlp import json_mapping
from faultreel.capture.otlp.wire import first_record


class Unrecognised(ValueError):
    def __init__(self) -> None:
        super().__init__("this is not OTLP, a Jaeger trace or a Kubernetes Event")


def contents(record: object, seen_events: dict[str, int]) -> Iterator[tuple[str, Any]]:
    """A signal with an OTLP request that isn't empty, or "events" with a row (None for an Event seen before).

    Raises ValueError for anything else.
    """
    try:
        if not isinstance(record, bytes):
            for document in record if isinstance(record, list) else [record]:
                yield from _json_contents(document, seen_events)
        elif (first := first_record(record)) is not None:
            yield _signal_of(first), record
    except DecodeError as error:
        raise ValueError("the protobuf is damaged") from error
    except KeyError as error:
        raise ValueError(f"the key {error} is missing") from error
    except (TypeError, AttributeError, OverflowError, RecursionError) as error:
        raise ValueError(f"a value is of the wrong type or size ({error})") from error


def _json_contents(document: object, seen_events: dict[str, int]) -> Iterator[tuple[str, Any]]:
    if not isinstance(document, dict):
        raise Unrecognised
    # Jaeger's newer API wraps OTLP in `result`, and a Kubernetes watch wraps each Event in `object`.
    document = next((document[key] for key in ("result", "object") if isinstance(document.get(key), dict)), document)
    if signals := json_mapping.signals_in(document):
        for signal in signals:
            payload = json_mapping.to_protobuf(signal, document)
            if first_record(payload) is not None:
                yield signal, payload
    elif traces := _items(document, "data", "spans"):
        yield from (("traces", jaeger.to_protobuf(trace)) for trace in traces if trace["spans"])
    elif events := _items(document, "items", "involvedObject", "regarding"):
        yield from (("events", event_row(event, seen_events)) for event in events)
    elif document and [] not in (document.get("data"), document.get("items")):
        raise Unrecognised


def _items(document: dict[str, Any], list_key: str, *marks: str) -> list[dict[str, Any]]:
    """The document, or the items that it lists, if they have one of the marks."""
    items = document[list_key] if isinstance(document.get(list_key), list) else [document]
    return [item for item in items if isinstance(item, dict) and any(mark in item for mark in marks)]


def _signal_of(record: bytes) -> str:
    """A frame doesn't say which signal it holds. It is the one whose schema explains the most of its first record."""
    explained = {}
    for signal, schema in (("traces", Span), ("logs", LogRecord), ("metrics", Metric)):
        try:
            message = schema.FromString(record)
        except DecodeError:
            continue
        if isinstance(message, Span) and len(message.trace_id) == 16 and len(message.span_id) == 8:
            if message.start_time_unix_nano:
                return signal
            explained[signal] = len(record) - 1
        elif not isinstance(message, Span):
            message.DiscardUnknownFields()
            explained[signal] = message.ByteSize()
    best = max(explained, key=explained.__getitem__, default="")
    if not best or 2 * explained[best] <= len(record):
        raise Unrecognised
    return best
