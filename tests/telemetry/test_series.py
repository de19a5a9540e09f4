"""Percentiles over several seconds are those of the requests themselves."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from faultreel.capture.tables import RunBuilder
from faultreel.recording.manifest import RunInfo, Window
from faultreel.recording.schemas import SECOND
from faultreel.recording.store import Recording, Run
from faultreel.spec.alerts import AlertRule
from faultreel.telemetry.alerts import readings
from faultreel.telemetry.series import TrafficSeries
from support.stored import RECORDINGS

START = 1_700_000_000


def run_of(folder, requests):
    """From pairs of the second in which a request ended, and its milliseconds."""
    request = ExportTraceServiceRequest()
    batch = request.resource_spans.add()
    batch.resource.attributes.add(key="service.name").value.string_value = "web"
    spans = batch.scope_spans.add().spans
    for number, (second, ms) in enumerate(requests, 1):
        end = (START + second) * SECOND
        times = {"start_time_unix_nano": end - round(ms * 1e6), "end_time_unix_nano": end}
        spans.add(trace_id=number.to_bytes(16), span_id=number.to_bytes(8), name="GET", kind=2, **times)
    with RunBuilder(folder) as builder:
        builder.add_batch("traces", request.SerializeToString(), "test")
        builder.finish()
    return Run(folder, RunInfo(phases={"incident": Window(start_ns=START * SECOND, end_ns=(START + 20) * SECOND)}))


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.integers(0, 19), st.floats(0.01, 60_000)), min_size=1, max_size=200))
def test_a_merged_p95_is_the_p95_of_the_requests(tmp_path_factory, requests):
    series = TrafficSeries(run_of(tmp_path_factory.mktemp("run"), requests))
    merged = series.merged(series.served.assign(late=series.served["second"] >= START + 10), ["late"])
    for late, row in merged.iterrows():
        durations = [ms for second, ms in requests if (second >= 10) == late]
        assert row["p95_ms"] == pytest.approx(np.percentile(durations, 95, method="inverted_cdf"), rel=0.023)
        assert (row["count"], row["mean_ms"]) == (len(durations), pytest.approx(np.mean(durations), rel=1e-3))


def test_at_one_request_a_second_an_alerts_p95_is_not_the_mean(tmp_path):
    run = run_of(tmp_path, [(second, 2000 if second == 12 else 10) for second in range(20)])
    values = readings(run, AlertRule(name="Slow", entity="web", signal="p95_ms", above=1, window=5), "incident").values
    assert values == pytest.approx([10] * 12 + [2000] * 5 + [10] * 3, rel=0.023)


def test_format_1_opens_whole_and_keeps_the_percentiles_that_it_paged_on():
    recording = Recording.open(RECORDINGS / "pool-shrink")
    assert recording.manifest.format_version == 1
    assert not any(recording.incident.arrow("aggregates", ["buckets"])["buckets"].to_pylist())
    series = TrafficSeries(recording.incident)
    own = series.served[series.served["entity"] == "payment"]
    weighted = np.average(own["p95_ms"], weights=own["count"])
    assert series.merged(own, ["entity"])["p95_ms"]["payment"] == pytest.approx(weighted)
