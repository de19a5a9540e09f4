"""Small OTLP requests in the protocol's JSON form, and recordings imported from them."""

import json
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pytest

from faultreel import import_telemetry
from faultreel.capture.otlp.json_mapping import to_protobuf
from faultreel.recording.store import Recording

START = 1_700_000_000 * 10**9
SHARED = Path(__file__).resolve().parents[3] / "shared/data"
needs_shared_data = pytest.mark.skipif(not SHARED.is_dir(), reason="../shared/data is absent")
INTERNAL, SERVER, CLIENT, PRODUCER, CONSUMER = range(1, 6)

Json = dict[str, Any]


def pairs(values: Json) -> list[Json]:
    kinds = {str: "stringValue", int: "intValue", bool: "boolValue", float: "doubleValue"}
    return [
        {"key": key, "value": value if isinstance(value, dict) else {kinds[type(value)]: value}}
        for key, value in values.items()
    ]


def span(
    number: int,
    service: str = "cart",
    kind: int = SERVER,
    *,
    parent: int = 0,
    trace: int = 1,
    at: float = 0,
    ms: int = 10,
    tags: Json | None = None,
    **fields: Any,
) -> Json:
    """One entry of resourceSpans."""
    start = START + int(at * 1e9)
    record = {
        "traceId": f"{trace:032x}",
        "spanId": f"{number:016x}",
        "parentSpanId": f"{parent:016x}" if parent else "",
        "name": "GET",
        "kind": kind,
        "startTimeUnixNano": str(start),
        "endTimeUnixNano": str(start + ms * 10**6),
        "attributes": pairs(tags or {}),
    }
    return {"resource": {"attributes": pairs({"service.name": service})}, "scopeSpans": [{"spans": [record | fields]}]}


def traces(*spans: Json) -> Json:
    return {"resourceSpans": list(spans)}


def logs(*records: Json) -> Json:
    resource = {"attributes": pairs({"service.name": "cart"})}
    return {"resourceLogs": [{"resource": resource, "scopeLogs": [{"logRecords": list(records)}]}]}


def metrics(*records: Json, resource: Json | None = None) -> Json:
    attributes = pairs(resource or {"service.name": "cart"})
    return {"resourceMetrics": [{"resource": {"attributes": attributes}, "scopeMetrics": [{"metrics": list(records)}]}]}


def protobuf(request: Json) -> bytes:
    signal = {"resourceSpans": "traces", "resourceLogs": "logs", "resourceMetrics": "metrics"}[next(iter(request))]
    return to_protobuf(signal, request)


def json_lines(*requests: object) -> bytes:
    return b"".join(json.dumps(request, ensure_ascii=False).encode() + b"\n" for request in requests)


def framed(*payloads: bytes) -> bytes:
    return b"".join(len(payload).to_bytes(4, "big") + payload for payload in payloads)


def import_bytes(folder: Path, data: bytes, **options: Any) -> Recording:
    folder.mkdir(exist_ok=True)
    (folder / "input").write_bytes(data)
    return import_telemetry(folder / "input", folder / "recording", **options)


def imported(folder: Path, *requests: object, **options: Any) -> Recording:
    return import_bytes(folder, json_lines(*requests), **options)


@contextmanager
def receiver(spool: Path) -> Iterator[dict[str, int]]:
    """The ports of a real receiver. It is killed outright at the end, so only what is on disk survives."""
    command = [sys.executable, "-m", "faultreel.capture.receiver", str(spool)]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            yield json.loads(process.stdout.readline())
        finally:
            process.kill()
