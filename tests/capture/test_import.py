import codecs
import gzip
import json
import subprocess

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import faultreel
from faultreel.capture.importing.records import RecordFile
from faultreel.capture.importing.times import parse_time
from faultreel.errors import BadInput
from faultreel.recording.summary import summarize
from support.otlp import (
    SHARED,
    START,
    framed,
    import_bytes,
    imported,
    json_lines,
    logs,
    metrics,
    needs_shared_data,
    pairs,
    protobuf,
    span,
    traces,
)

REQUESTS = [
    traces(span(0xAB, startTimeUnixNano=str(START + 1), tags={"é": "ü\n", "f": -1.5e-7, "t": True})),
    logs({"timeUnixNano": START, "body": {"stringValue": "hello"}}),
    metrics({"name": "m", "gauge": {"dataPoints": [{"timeUnixNano": START, "asDouble": 1}]}}),
    traces(span(2, parent=0xAB, at=5)),
]
LINES, PAYLOADS = json_lines(*REQUESTS), [protobuf(request) for request in REQUESTS]
INDENTED = "\n".join(json.dumps(request, indent=2) for request in REQUESTS).encode()


def zstd(data):
    return pa.compress(data, "zstd", asbytes=True)


@pytest.mark.parametrize(
    "data",
    [
        codecs.BOM_UTF8 + b"\r\n" + LINES.replace(b"\n", b"\r\n\r\n"),
        LINES.rstrip().replace(b"00ab", b"00AB"),
        INDENTED,
        json.dumps(REQUESTS, indent=0).encode(),
        gzip.compress(LINES[:99]) + gzip.compress(LINES[99:]),
        zstd(LINES),
        framed(b"", *PAYLOADS),
        gzip.compress(framed(*PAYLOADS)),
        zstd(framed(*PAYLOADS[:2])) + zstd(framed(*PAYLOADS[2:])),
        framed(*map(zstd, PAYLOADS)),
        framed(*map(zstd, LINES.splitlines())),
        LINES.replace(b"\n", b""),
        INDENTED.replace(b"}\n{", b"}{"),
        INDENTED.replace(b"  ", b""),
    ],
    ids=range(14),
)
def test_every_layout_gives_the_same_recording(tmp_path, data):
    recording = import_bytes(tmp_path / "other", data)
    assert recording.manifest == imported(tmp_path, *REQUESTS).manifest
    assert recording.incident.frame("spans")["start_ns"][0] == START + 1


@pytest.mark.parametrize("data", [LINES, INDENTED, framed(*PAYLOADS), gzip.compress(LINES, 0)], ids=range(4))
def test_a_cut_off_last_record_keeps_all_before_it(tmp_path, data):
    summary = summarize(import_bytes(tmp_path, data[:-25]))
    assert (summary["spans"], summary["logs"], summary["metric_points"]) == (1, 1, 1)
    assert "the last record is cut off" in summary["problems"][0]


@pytest.mark.parametrize(
    "data", [LINES, INDENTED, LINES.replace(b"\n", b""), framed(*PAYLOADS), framed(*map(zstd, PAYLOADS))], ids=range(5)
)
def test_a_cut_at_any_byte_is_never_taken_for_damage(tmp_path, data):
    path = tmp_path / "input"
    path.write_bytes(data)
    whole = [record.content for record in RecordFile(path)]
    for size in range(4, len(data), 1 + len(data) // 700):
        path.write_bytes(data[:size])
        records = [record.content for record in RecordFile(path)]
        assert records == whole[: len(records)]


def nested(depth):
    value = {"stringValue": "x"}
    for _ in range(depth):
        value = {"arrayValue": {"values": [value]}}
    return value


BAD_FILES = {
    "is empty": b"",
    "is not telemetry": b"time,service\n1,cart\n",
    "is not telemetry. ": b'{"name": "my-package"}',
    "is not telemetry. F": LINES.decode().encode("utf-16"),
    "holds no telemetry": b'{"resourceSpans": [{"scopeSpans": []}]}',
    "holds no telemetry.": json_lines(metrics({"name": "m", "gauge": {}})),
    "cut off within its first record": LINES[:50],
    "line 2, column": LINES.replace(b'"hello"', b"hello"),
    "line 6, column 1: the JSON is damaged": LINES + b'{"resourceSpans": [{"resource": {}\n' + LINES,
    "line 5: this record is cut off, and others": LINES + b'{"resourceSpans": [\n' + json_lines(REQUESTS[0]),
    "line 5: this is not OTLP": LINES + b'{"level": "info"}\n',
    "line 2: the text is damaged": LINES.replace(b"hello", b"\xff"),
    "line 1: resourceSpans.scopeSpans.spans.traceId: 'xyz' is not an id": json_lines(traces(span(1, traceId="xyz"))),
    "written as a float": json_lines(traces(span(1, startTimeUnixNano=1.7e18))),
    "spans.name: 5 is not allowed": json_lines(traces(span(1, name=5))),
    "nested more than 100": json_lines(traces(span(1, tags={"deep": nested(60)}))),
    "depth limit exceeded": b"[" * 100_000,
    "record 2 at byte": framed(PAYLOADS[0], PAYLOADS[3][:-4], PAYLOADS[1]),
    "record 2 at byte ": framed(PAYLOADS[3], PAYLOADS[3] + PAYLOADS[3].replace(b"GET", b"\xff\xff\xff")),
    "record 1 at byte 0: its length is damaged": b"\0\1" + framed(*PAYLOADS)[2:],
    "record 1 at byte 0: its length is damaged,": b"\0\1" + framed(*map(zstd, PAYLOADS))[2:],
    "over 64 MiB": framed(*PAYLOADS) + b"\xff" * 9,
    "only zeros": framed(*PAYLOADS) + bytes(8192),
    "compressed data is damaged": gzip.compress(LINES)[:-8] + bytes(8),
    "decompression bomb": gzip.compress(b"\n" * (1 << 20)) * 2000,
    "decompression bomb.": zstd(b"{}\n" * (1 << 20)) * 2000,
    "decompression bomb. ": gzip.compress(b'{"resourceSpans": [' + b"{}," * 3_000_000 + b"{}]}"),
    "unpacks to more than": framed(zstd(bytes(1 << 20)) * 2000),
    "the key 'spanID' is missing": b'{"spans": [{"traceID": "1", "startTime": 1, "processID": "p1"}]}',
}


@pytest.mark.parametrize("message", BAD_FILES)
def test_bad_input_names_the_file_and_leaves_nothing(tmp_path, message):
    with pytest.raises(BadInput) as error:
        import_bytes(tmp_path, BAD_FILES[message])
    assert message in str(error.value)
    assert str(tmp_path / "input") in str(error.value)
    assert [file.name for file in tmp_path.iterdir()] == ["input"]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.sampled_from([LINES, framed(*PAYLOADS)]), st.integers(0, 10**6), st.binary(min_size=1, max_size=2))
def test_damage_anywhere_gives_a_recording_or_a_message(tmp_path_factory, data, place, noise):
    place, folder = place % len(data), tmp_path_factory.mktemp("damaged")
    try:
        import_bytes(folder, data[:place] + noise + data[place + len(noise) :]).check()
    except BadInput:
        assert not (folder / "recording").exists()


def test_a_folder_skips_what_is_not_telemetry_and_says_so(tmp_path):
    (tmp_path / "in/more").mkdir(parents=True)
    for name, data in (("a.jsonl", LINES), ("more/copy.pb", framed(*PAYLOADS)), ("README", b"[Our outage]")):
        (tmp_path / "in" / name).write_bytes(data)
    summary = summarize(faultreel.import_telemetry(tmp_path / "in", tmp_path / "deep/out"))
    assert (summary["spans"], summary["logs"]) == (2, 1)
    assert "README is not telemetry, and was skipped" in summary["problems"][0]
    with pytest.raises(BadInput, match="never overwritten"):
        faultreel.import_telemetry(tmp_path / "in", tmp_path / "deep/out")


def test_jaeger_json(tmp_path):
    root = {"traceID": "a1", "spanID": "1", "operationName": "GET", "startTime": START // 1000, "duration": 9}
    child = root | {
        "spanID": "2",
        "processID": "p2",
        "references": [
            {"refType": "FOLLOWS_FROM", "traceID": "b2", "spanID": "7"},
            {"refType": "CHILD_OF", "traceID": "a1", "spanID": "1"},
        ],
        "tags": [
            {"key": "span.kind", "type": "string", "value": "server"},
            {"key": "error", "type": "bool", "value": True},
            {"key": "http.status_code", "type": "int64", "value": 500},
        ],
        "logs": [{"timestamp": START // 1000, "fields": [{"key": "event", "type": "string", "value": "exception"}]}],
    }
    processes = {"p1": {"serviceName": "frontend", "tags": None}, "p2": {"serviceName": "cart"}}
    trace = {"traceID": "a1", "spans": [child, root | {"processID": "p1"}], "processes": processes}
    row = imported(tmp_path, {"data": [trace], "errors": None}).incident.frame("spans").iloc[0]
    assert (row.trace_id, row.service, row.kind, row.error, row.parent_row) == (
        f"{0xA1:032x}",
        "cart",
        "server",
        True,
        1,
    )
    assert (row.end_ns, row.attributes) == (START + 9000, {"http.status_code": "500"})
    assert (row.events[0]["name"], row.links[0]["span_id"]) == ("exception", f"{7:016x}")


def test_jaeger_numbers_that_wrapped_around_or_were_rounded(tmp_path):
    tags = [{"key": "limit", "type": "int64", "value": 9223372036854776000}]
    wrapped = {"traceID": "a", "spanID": "1", "startTime": START // 1000, "duration": 2**64 - 700, "tags": tags}
    row = imported(tmp_path, {"spans": [wrapped | {"process": {"serviceName": "cart"}}]}).incident.frame("spans")
    assert (row.end_ns[0], row.attributes[0]) == (START, {"limit": "9223372036854776000"})


def test_kubernetes_events_of_both_apis_with_repeats(tmp_path):
    old = {
        "metadata": {"uid": "1"},
        "involvedObject": {"kind": "Pod", "name": "product-catalog-7d4b9c6f5-x2x9z"},
        "message": "Back-off",
        "source": {"host": "worker"},
        "lastTimestamp": "2023-11-14T22:13:20Z",
        "eventTime": None,
        "count": 2,
    }
    new = {
        "metadata": {"uid": "2"},
        "regarding": {"kind": "Pod", "name": "kafka-0"},
        "note": "Assigned",
        "eventTime": "2023-11-14T22:13:21.000001Z",
        "deprecatedLastTimestamp": None,
    }
    repeat = {"type": "MODIFIED", "object": old | {"count": 5, "lastTimestamp": "2023-11-14T22:13:22Z"}}
    run = imported(tmp_path, {"kind": "List", "items": [old, new]}, old, repeat).incident
    assert run.frame("events", ["time_ns", "entity", "message", "node", "count"]).to_numpy().tolist() == [
        [START, "product-catalog", "Back-off", "worker", 2],
        [START + 1_000_001_000, "kafka", "Assigned", "", 1],
        [START + 2 * 10**9, "product-catalog", "Back-off", "worker", 3],
    ]


def test_commits_come_from_git_and_deploys_from_versions(tmp_path):
    git = ["git", "-C", tmp_path, "-c", "user.name=team", "-c", "user.email=team@example.com"]
    subprocess.run([*git, "init", "-q"], check=True)
    for subject in ("Start", "Tune the pool"):
        subprocess.run([*git, "commit", "-q", "--allow-empty", "-m", subject], check=True)
    sha = subprocess.check_output([*git, "rev-parse", "HEAD"], text=True).strip()
    spans = [
        span(number, at=60 * number)
        | {"resource": {"attributes": pairs({"service.name": "cart", "service.version": v})}}
        for number, v in enumerate(["1.0", "1.0", "1.1", f"1.2-g{sha[:8]}"], 1)
    ]
    run = imported(tmp_path, traces(*spans), repo=tmp_path, commits="HEAD~1..").incident
    assert run.frame("commits")["message"].tolist() == ["Tune the pool"]
    changes = run.frame("changes", ["time_ns", "old", "commit"]).to_numpy().tolist()
    assert changes == [[START + 180 * 10**9, "1.0", ""], [START + 240 * 10**9, "1.1", sha]]
    with pytest.raises(BadInput, match="holds no commit"):
        imported(tmp_path / "backwards", traces(*spans), repo=tmp_path, commits="HEAD..HEAD~1")


def test_a_peers_credentials_never_become_its_name(tmp_path):
    peers = ["amqp://guest:hunter2@mq:5672/shop", "app:hunter2@smtp.example.com"]
    calls = [span(number, kind=3, tags={"peer.service": peer}) for number, peer in enumerate(peers, 1)]
    assert set(summarize(imported(tmp_path, traces(*calls)))["entities"]) == {"cart", "mq", "smtp.example.com"}


def test_a_linked_folder_is_read_once(tmp_path):
    for name in ("in", "elsewhere"):
        (tmp_path / name).mkdir()
    (tmp_path / "elsewhere/a.jsonl").write_bytes(LINES)
    (tmp_path / "in/linked").symlink_to("../elsewhere")
    (tmp_path / "in/loop").symlink_to(".")
    assert faultreel.import_telemetry(tmp_path / "in", tmp_path / "out").incident.count("spans") == 2


@pytest.mark.parametrize("trouble", [{"ms": 80}, {"status": {"code": 2}}])
def test_the_proposed_onset_is_where_the_trouble_starts(tmp_path, trouble):
    spans = [span(n + 1, at=n / 4, **(trouble if n >= 280 else {"ms": 10 + n % 7})) for n in range(400)]
    recording = imported(tmp_path, traces(*spans))
    assert recording.incident.info.phases["incident"].start_ns == START + 70 * 10**9
    assert recording.manifest.onset_proposed


def test_steady_traffic_has_no_onset_and_a_wrong_clock_does_not_stretch_the_window(tmp_path):
    spans = [span(n + 1, at=n / 20, ms=10 + n % 7) for n in range(1200)]
    recording = imported(tmp_path, traces(*spans, span(9999, at=-1e9)))
    assert "never clearly get worse" in recording.manifest.problems[0]
    assert recording.incident.info.phases["baseline"].start_ns == START
    with pytest.raises(BadInput, match="outside the telemetry, which runs from 2023-11-14T22:13:20Z"):
        imported(tmp_path / "late", traces(*spans), onset="2023-11-14T23:13:50Z")


def test_telemetry_from_another_year_stays_out_of_the_phases(tmp_path):
    spans = [span(n + 1, at=n - 1e9 * (n % 4 == 0)) for n in range(40)]
    recording = imported(tmp_path, traces(*spans))
    assert sum(window.seconds for window in recording.incident.info.phases.values()) == 39
    assert "far from the rest in time, as at 1992-" in recording.manifest.problems[-1]
    earlier = imported(tmp_path / "earlier", traces(*spans), onset="1992-03-07T20:27:00Z")
    assert "in nanoseconds" in earlier.manifest.problems[0]


@pytest.mark.parametrize(
    "text",
    [
        *("2023-11-14T22:13:20Z", " 2023-11-14t22:13:20z ", "2023-11-14 22:13:20", "2023/11/14 22:13:20 UTC"),
        *("2023-11-14T23:13:20+01:00", "2023-11-14 17:13:20.000 -0500 EST", "20231114T221320Z"),
        *("Tue, 14 Nov 2023 22:13:20 GMT", "1700000000", "1700000000.0", "1700000000000", str(START)),
    ],
)
def test_spellings_of_one_moment(text):
    assert parse_time(text) == START


@pytest.mark.parametrize("text", ["01/02/2024 10:00", "2023-11-14", "2023-11-14 22:13 IST", "2023-13-01 10:00", "17"])
def test_an_ambiguous_time_is_refused(text):
    with pytest.raises(BadInput, match="Write it as"):
        parse_time(text)


@needs_shared_data
@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("astronomy-oteltraces.zst", {"spans": 64_151}),
        ("demo-2.1.3-traces.jsonl", {"spans": 63}),
        ("demo-2.1.3-logs.jsonl", {"logs": 225}),
        ("demo-1.x-mixed-signals.jsonl", {"spans": 547, "errors": 107, "logs": 23, "metrics": 2650}),
        ("spec-example-trace.json", {"spans": 1}),
        ("spec-example-logs.json", {"logs": 1}),
        ("spec-example-events.json", {"logs": 1}),
        ("spec-example-metrics.json", {"metric_points": 4}),
    ],
)
def test_real_captures_import_with_their_counts(tmp_path, name, counts):
    summary = summarize(faultreel.import_telemetry(SHARED / "otlp" / name, tmp_path / "out"))
    assert {key: summary[key] for key in counts} == counts
