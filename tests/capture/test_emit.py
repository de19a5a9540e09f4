import threading
import time
from collections import Counter
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from opentelemetry.proto.common.v1.common_pb2 import AnyValue

import faultreel
from faultreel.capture.emitting import emitter, endpoint
from faultreel.capture.importing.formats import contents
from faultreel.capture.importing.records import RecordFile
from faultreel.capture.otlp.attributes import bodies
from faultreel.capture.otlp.signals import SIGNALS
from faultreel.capture.otlp.values import from_python, from_text
from faultreel.capture.spool import Spool
from faultreel.errors import BadInput, MachineError
from support.otlp import (
    SHARED,
    START,
    framed,
    import_bytes,
    imported,
    logs,
    metrics,
    needs_shared_data,
    protobuf,
    receiver,
    span,
    traces,
)

TRACES = SIGNALS["traces"]


def records(batches):
    """Each span, log and metric with its resource and scope, read by protobuf's own parser."""
    found = Counter()
    for signal, payload in batches:
        names = SIGNALS[signal]
        for group in getattr(names.request.FromString(payload), names.resources):
            for scope in getattr(group, names.scopes):
                parts = (group.resource.SerializeToString(), group.schema_url, scope.scope.SerializeToString())
                for record in getattr(scope, names.records):
                    # An empty status or body means the same as none.
                    for field in {"traces": ["status"], "logs": ["body"], "metrics": []}[signal]:
                        if not getattr(record, field).ByteSize():
                            record.ClearField(field)
                    found[*parts, scope.schema_url, record.SerializeToString()] += 1
    return found


@needs_shared_data
@pytest.mark.parametrize(("scheme", "pattern"), [("http", "demo-*"), ("grpc", "spec-*")])
def test_real_telemetry_comes_back_the_same(tmp_path, scheme, pattern):
    files = sorted((SHARED / "otlp").glob(pattern))
    recording = faultreel.import_telemetry(files, tmp_path / "first")
    with receiver(tmp_path / "spool") as ports:
        faultreel.emit(recording, f"{scheme}://127.0.0.1:{ports[scheme]}")
    originals = [batch for file in files for record in RecordFile(file) for batch in contents(record.content, {})]
    assert records(batch[:2] for batch in Spool(tmp_path / "spool").batches()) == records(originals)

    again = faultreel.import_telemetry(tmp_path / "spool", tmp_path / "again")
    assert again.incident.info == recording.incident.info


SCALARS = st.none() | st.booleans() | st.integers(-(2**63), 2**63 - 1) | st.floats(allow_nan=False) | st.text()
VALUES = st.recursive(
    SCALARS | st.binary(), lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner), max_leaves=6
)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(VALUES, max_size=4))
def test_any_value_survives_being_text(values):
    encoded = [from_python(value).SerializeToString() for value in values]
    types, texts = bodies(pa.array(encoded, pa.binary()))
    assert list(map(from_text, types.to_pylist(), texts.to_pylist())) == list(map(AnyValue.FromString, encoded))


@contextmanager
def backend(*answers):
    """A server that gives these answers in turn, and then 200. An answer of None drops the connection."""
    seen, script = [], list(answers)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            seen.append((self.path, self.rfile.read(int(self.headers["Content-Length"])), self.headers))
            if answer := script.pop(0) if script else (200, {}, b""):
                self.send_response(answer[0])
                for header in answer[1].items():
                    self.send_header(*header)
                self.end_headers()
                self.wfile.write(answer[2])

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", seen
        finally:
            server.shutdown()


@pytest.fixture
def waits(monkeypatch):
    asked = []
    monkeypatch.setattr(endpoint.time, "sleep", lambda seconds: asked.append(seconds) if seconds else None)
    return asked


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    return imported(tmp_path_factory.mktemp("emit"), traces(span(1), span(2, at=100)))


def test_what_may_be_retried_is_sent_again_after_the_stated_or_a_growing_wait(recording, waits, monkeypatch):
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_HEADERS", "authorization=Bearer%20abc")
    with backend((429, {"Retry-After": "7"}, b""), None, (502, {}, b""), (503, {}, b""), (504, {}, b"")) as (url, seen):
        assert faultreel.emit(recording, f"{url}/otlp/").sent["spans"] == 2
    assert len(seen) == 6
    assert {(path, body, headers["Authorization"]) for path, body, headers in seen} == {
        ("/otlp/v1/traces", seen[0][1], "Bearer abc")
    }
    assert waits[0] == 7
    assert waits[1:] == sorted(waits[1:])


@pytest.mark.parametrize(("status", "tries"), [(400, 1), (500, 1), (401, 1), (307, 1), (503, 7)])
def test_other_failures_are_final(recording, waits, status, tries):
    with backend(*[(status, {}, b"")] * 20) as (url, seen), pytest.raises(MachineError, match=str(status)):
        faultreel.emit(recording, url)
    assert len(seen) == tries


def test_a_partial_success_is_counted_and_not_retried(recording):
    answer = TRACES.response(partial_success={"rejected_spans": 1, "error_message": "too old"}).SerializeToString()
    with backend((200, {}, answer)) as (url, seen):
        delivery = faultreel.emit(recording, url)
    assert (len(seen), delivery.sent["spans"], delivery.rejected) == (1, 1, 1)
    assert "too old" in delivery.notes[0]


def test_a_backend_may_take_only_some_signals(tmp_path):
    gauge = {"name": "m", "gauge": {"dataPoints": [{"timeUnixNano": START, "asInt": 1}]}}
    payloads = map(protobuf, (logs({"timeUnixNano": START}), metrics(gauge), traces(span(1))))
    mixed = import_bytes(tmp_path, framed(*payloads))
    with backend(*[(404, {}, b"")] * 2) as (url, _):
        assert faultreel.emit(mixed, url).sent == {"spans": 1, "logs": 0, "metrics": 0}
    with backend(*[(404, {}, b"")] * 3) as (url, _), pytest.raises(BadInput, match="Check its port and path"):
        faultreel.emit(mixed, url)


def test_speed_paces_and_now_shifts_without_stretching(recording, waits, monkeypatch):
    monkeypatch.setattr(emitter.time, "monotonic", lambda: sum(waits))
    before = time.time_ns()
    with backend() as (url, seen):
        faultreel.emit(recording, url, speed=10, now=True)
    first, last = (TRACES.request.FromString(body).resource_spans[0].scope_spans[0].spans[0] for _, body, _ in seen)
    assert sum(waits) == pytest.approx(10.1)
    assert last.end_time_unix_nano - first.end_time_unix_nano == 100 * 10**9
    assert before <= last.end_time_unix_nano - 10_001_000_000 <= time.time_ns()


@pytest.mark.parametrize("options", [{"endpoint": "localhost:4318"}, {"endpoint": "http://127.0.0.1:x"}, {"speed": 0}])
def test_bad_options_are_refused_before_anything_is_sent(recording, options):
    with backend() as (url, seen), pytest.raises(BadInput):
        faultreel.emit(recording, **{"endpoint": url} | options)
    assert not seen


@pytest.mark.parametrize("headers", ["Authorization: Bearer hunter2", "a=1,b=hunter2%0Ac", "a=hunter2%E2%82%AC"])
def test_a_wrong_header_is_refused_without_showing_it(recording, headers, monkeypatch):
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_HEADERS", headers)
    with backend() as (url, seen), pytest.raises(BadInput, match="not name=value") as error:
        faultreel.emit(recording, url)
    assert "hunter2" not in str(error.value) and not seen
