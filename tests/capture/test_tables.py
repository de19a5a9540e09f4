import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from faultreel.capture import joins, tables
from faultreel.capture.spool import Spool
from faultreel.recording.manifest import RunInfo
from faultreel.recording.schemas import MISSING, ROOT
from faultreel.recording.store import Run
from support.otlp import (
    CLIENT,
    CONSUMER,
    INTERNAL,
    PRODUCER,
    START,
    imported,
    logs,
    metrics,
    pairs,
    protobuf,
    span,
    traces,
)


def requests_by(run, side):
    rows = run.frame("aggregates").query("side == @side")
    return rows.groupby(["entity", "peer"] if side == "client" else "entity")["count"].sum().to_dict()


def test_a_killed_run_keeps_all_but_its_cut_off_tails(tmp_path):
    spool = Spool(tmp_path / "spool")
    for number in (1, 2):
        spool.add_batch("traces", protobuf(traces(span(number))))
        spool.add_rows("metrics", [{"time_ns": START, "entity": "cart", "name": "cpu.usage", "value": number}])
    for file in spool.folder.iterdir():
        file.write_bytes(file.read_bytes()[:-3])
    Spool(spool.folder).add_batch("traces", protobuf(traces(span(3))))

    counts = tables.build_run(spool.folder, tmp_path / "run")
    assert (counts["spans"], counts["metrics"]) == (2, 1)
    assert sorted(file.stem for file in (tmp_path / "run").iterdir()) == sorted(counts)


@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.lists(st.tuples(st.integers(1, 6), st.integers(1, 4), st.integers(0, 5)), min_size=1, max_size=20))
def test_joins_agree_with_a_dictionary_across_pieces_and_blocks(ids):
    parents = {}
    for trace, number, parent in ids:
        parents.setdefault((trace, number), parent)
    rows = {key: row for row, key in enumerate(parents)}
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        patch.setattr(tables, "PIECE_BYTES", 400)
        patch.setattr(joins, "_BLOCK_BITS", 1)
        with tables.RunBuilder(Path(folder)) as builder:
            for trace, number, parent in ids:
                builder.add_batch("traces", protobuf(traces(span(number, trace=trace, parent=parent))), "")
            builder.finish()
        spans = Run(Path(folder), RunInfo()).frame("spans")
    assert [(int(row.trace_id, 16), int(row.span_id, 16)) for row in spans.itertuples()] == list(rows)
    assert spans["parent_row"].tolist() == [
        ROOT if parent in (0, number) else rows.get((trace, parent), MISSING)
        for (trace, number), parent in parents.items()
    ]


@pytest.mark.parametrize(
    ("tags", "status", "failed"),
    [
        ({}, 2, True),
        ({"http.status_code": "503"}, 0, True),
        ({"http.response.status_code": 500}, 0, True),
        ({"http.response.status_code": 500}, 1, False),
        ({"http.response.status_code": 404}, 0, False),
        ({"rpc.grpc.status_code": 14}, 0, True),
        ({"rpc.response.status_code": "UNAVAILABLE"}, 0, True),
        ({"rpc.response.status_code": "OK"}, 0, False),
    ],
)
def test_errors_in_old_and_new_conventions(tmp_path, tags, status, failed):
    run = imported(tmp_path, traces(span(1, tags=tags, status={"code": status}))).incident
    assert run.frame("spans")["error"].tolist() == [failed]


@pytest.mark.parametrize(
    ("fields", "peer"),
    [
        ({"tags": {"peer.service": "payment", "server.address": "other"}}, "payment"),
        ({"tags": {"server.address": "payment.shop.svc.cluster.local"}}, "payment"),
        ({"tags": {"net.peer.name": "payment.shop:8080"}}, "payment"),
        ({"tags": {"url.full": "https://me:pw@payment.example.com:443/x"}}, "payment.example.com"),
        ({"tags": {"db.system": "redis", "net.peer.ip": "10.0.0.9"}}, "redis"),
        ({"tags": {"db.system.name": "postgresql", "server.address": "orders-db"}}, "orders-db"),
        ({"name": "shop.PaymentService/Charge"}, "payment"),
        ({"tags": {"server.address": "::1"}}, ""),
    ],
)
def test_peers_in_old_and_new_conventions(tmp_path, fields, peer):
    run = imported(tmp_path, traces(span(1, kind=CLIENT, **fields), span(2, "payment"))).incident
    assert run.frame("spans")["peer"].tolist() == [peer, ""]


def test_a_call_that_never_arrived_goes_to_whoever_answers_its_like(tmp_path):
    calls = [span(number, kind=CLIENT, tags={"server.address": "10.0.0.7"}) for number in (1, 2)]
    run = imported(tmp_path, traces(*calls, span(3, "payment", parent=1))).incident
    assert requests_by(run, "client") == {("cart", "payment"): 2}


def test_requests_count_once_and_silent_stores_count_through_their_callers(tmp_path):
    queue = {"messaging.system": "kafka"}
    run = imported(
        tmp_path,
        traces(
            span(1, "frontend"),
            span(2, "frontend", INTERNAL, parent=1),
            span(3, "frontend", parent=2),
            span(4, "frontend", CLIENT, parent=3, tags={"db.system": "redis", "server.address": "cache"}),
            span(5, "frontend", PRODUCER, parent=3, tags=queue),
            span(6, "accounting", CONSUMER, trace=2, tags=queue),
            span(7, "accounting", CONSUMER, trace=2, parent=6, tags=queue),
            span(8, "flagd", name="flagd.evaluation.v1.Service/EventStream"),
        ),
    ).incident
    assert requests_by(run, "server") == {"frontend": 1, "cache": 1, "kafka": 1, "accounting": 1}
    kinds = run.frame("entities").set_index("name")["kind"]
    assert (kinds["cache"], kinds["kafka"], kinds["frontend"]) == ("store", "queue", "service")


@pytest.mark.parametrize(("hosts", "peer"), [(["orders", ""], "orders"), (["broker-0", "broker-1"], "kafka")])
def test_both_ends_of_a_queue_name_it_alike(tmp_path, hosts, peer):
    ends = zip((PRODUCER, CONSUMER), hosts, strict=True)
    spans = [span(kind, kind=kind, tags={"messaging.system": "kafka", "server.address": host}) for kind, host in ends]
    assert imported(tmp_path, traces(*spans)).incident.frame("spans")["peer"].tolist() == [peer, peer]


def test_spans_without_a_kind_and_parents_in_a_loop(tmp_path):
    bare = [span(1, "frontend", 0), span(2, "frontend", 0, parent=1), span(3, "ad", 0, parent=2)]
    loop = [span(4, kind=INTERNAL, parent=5), span(5, kind=INTERNAL, parent=4), span(6, parent=4)]
    run = imported(tmp_path, traces(*bare, *loop)).incident
    assert requests_by(run, "server") == {"frontend": 1, "ad": 1, "cart": 1}
    assert requests_by(run, "client") == {("frontend", "ad"): 1}


def test_a_jobs_rounds_are_its_requests(tmp_path):
    with tables.RunBuilder(tmp_path) as builder:
        builder.add_rows("entities", [{"name": "reporting", "kind": "job"}, {"name": "cart", "kind": "service"}])
        builder.add_batch("traces", protobuf(traces(span(1, "reporting", INTERNAL), span(2, kind=INTERNAL))), "")
        builder.finish()
    assert requests_by(Run(tmp_path, RunInfo()), "server") == {"reporting": 1}


def test_percentiles_are_durations_that_were_seen(tmp_path):
    spans = [span(ms, ms=ms, status={"code": 2 * (ms > 97)}) for ms in range(100, 0, -1)]
    [row] = imported(tmp_path, traces(*spans)).incident.arrow("aggregates").to_pylist()
    figures = [row[name] for name in ("time_ns", "count", "errors", "mean_ms", "p50_ms", "p95_ms", "p99_ms")]
    assert figures == [START, 100, 3, 50.5, 50, 95, 99]


def test_logs_get_a_time_and_a_severity_and_a_retried_batch_counts_once(tmp_path):
    batch = logs(
        {"observedTimeUnixNano": str(START), "severityText": "Warning", "traceId": "0" * 32},
        {"timeUnixNano": str(START + 1), "severityNumber": 21, "severityText": "info"},
        {"body": {"kvlistValue": {"values": pairs({"a": 1})}}},
    )
    rows = imported(tmp_path, batch, batch).incident.frame("logs", ["time_ns", "severity", "body", "trace_id"])
    assert rows.to_numpy().tolist() == [
        [START, "WARN", "", ""],
        [START + 1, "ERROR", "", ""],
        [0, "INFO", '{"a":1}', ""],
    ]


def test_scraped_metrics_go_to_their_service_and_series_ignore_attribute_order(tmp_path):
    tags = [{"a": 1, "b": 2}, {"b": 2, "a": 1}, {"a": 2, "b": 1}]
    gauge = {"name": "cpu", "gauge": {"dataPoints": [{"attributes": pairs(each), "asInt": 1} for each in tags]}}
    scraped = metrics(gauge, resource={"k8s.pod.name": "cart-service-7d4b9c6f5-x2x9z"})
    run = imported(tmp_path, traces(span(1)), scraped).incident
    assert run.frame("metrics", ["entity", "series"]).to_numpy().tolist() == [["cart", 0], ["cart", 0], ["cart", 1]]
    assert set(run.frame("entities")["name"]) == {"cart"}


def test_a_consumers_wait_for_its_message_is_not_its_latency(tmp_path):
    link = {"traceId": f"{1:032x}", "spanId": f"{1:016x}"}
    sent = span(1, "checkout", PRODUCER, at=4, ms=1)
    received = span(2, "accounting", CONSUMER, trace=2, at=0, ms=4003, links=[link])
    rows = imported(tmp_path, traces(sent, received)).incident.frame("aggregates")
    assert rows.query("entity == 'accounting'")["mean_ms"].tolist() == [3]


@pytest.mark.parametrize(("kind", "lines"), [("queue", ["sent", "crashed"]), ("service", ["sent", "sent", "crashed"])])
def test_a_broker_that_sends_its_log_has_no_line_twice(tmp_path, kind, lines):
    printed = [{"service": "cart", "severity": "INFO", "body": "sent"}]
    printed += [{"service": "cart", "severity": "ERROR", "body": "crashed"}]
    with tables.RunBuilder(tmp_path) as builder:
        builder.add_batch("logs", protobuf(logs({"body": {"stringValue": "sent"}})), "")
        builder.add_rows("logs", printed)
        builder.add_rows("entities", [{"name": "cart", "kind": kind}])
        builder.finish()
    assert Run(tmp_path, RunInfo()).frame("logs")["body"].tolist() == lines
