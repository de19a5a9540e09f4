"""The bundled recordings of the Astronomy Shop: gRPC, Kafka, Envoy and other languages' SDKs, with a known answer."""

import json
import re
import shutil
from collections import Counter

import pytest

from faultreel.analysis.label import current_label
from faultreel.analysis.measurement import measure, measure_runs
from faultreel.analysis.observations import Observations
from faultreel.analysis.spread import explain
from faultreel.paths import BUNDLED, SHIPPED_PREFIX
from faultreel.recording.schemas import SCHEMAS
from faultreel.recording.store import Recording
from faultreel.redaction.rules import rules_for
from faultreel.redaction.scrubbed import scrub
from faultreel.tasks.render import render_task
from faultreel.telemetry.calls import traffic_of
from faultreel.telemetry.series import traffic_series
from faultreel.telemetry.spans import read_spans
from faultreel.telemetry.topology import read_topology
from faultreel.verification.verify import verify
from support.stored import unmeasured

FOLDERS = sorted(BUNDLED.glob(f"recorded/astronomy-*/{SHIPPED_PREFIX}*"))
STAND_INS = ("cart", "accounting", "email", "quote", "flagd-ui")
FLAG_WORDS = re.compile(r"feature.?flag|flagd|ofrep|(?:payment|catalog|cart|ad)Failure|Slowdown", re.IGNORECASE)


@pytest.fixture(scope="module", params=FOLDERS, ids=lambda folder: folder.parent.name)
def recording(request):
    return Recording.open(request.param)


def test_at_least_three_ship():
    assert len(FOLDERS) >= 3


def test_it_is_whole_and_its_task_says_what_was_not_upstreams(recording):
    label = current_label(recording)
    caveat = render_task(recording, label, 256_000, verified=True).metadata["caveat"]

    assert recording.manifest.thinned is None and label.chain.origin not in STAND_INS
    assert all(name in caveat for name in (*STAND_INS, "published images have not been run"))


def test_it_verifies_to_its_label_from_its_tables_alone(recording, tmp_path):
    bare = unmeasured(Recording.open(shutil.copytree(recording.folder, tmp_path / "copy")))
    assert verify(bare).open_gates == []
    assert current_label(bare).chain == current_label(recording).chain


def test_the_origin_comes_first_with_no_place_of_injection_and_no_control(recording):
    assert measure_runs(recording.incident, None, []).candidates[0].entity == measure(recording).chain.origin


def test_its_control_yields_no_chain_from_the_origin(recording):
    assert explain(Observations(recording.control, recording.incident), recording.manifest.injected_at) is None


def test_calls_are_found_through_envoy_grpc_stores_and_kafka(recording):
    entities = read_topology(scrub(recording))
    assert set(entities["frontend-proxy"].calls) == {"frontend", "image-provider"}
    assert set(entities["checkout"].calls) == {
        "cart",
        "currency",
        "email",
        "kafka",
        "payment",
        "product-catalog",
        "shipping",
    }
    assert set(entities["product-catalog"].calls) == {"astronomy-db"}
    assert set(entities["fraud-detection"].calls) == {"kafka"}


def test_the_aggregates_count_the_same_calls_as_analysis(recording):
    traffic, rows = traffic_of(read_spans([recording.control])), traffic_series(recording.control).rows
    names, calls = traffic.spans.entities, traffic.calls
    analysed = Counter(
        (names[caller], names[callee]) for caller, callee in zip(calls.caller, calls.callee, strict=True)
    )
    counted = rows[rows["side"] == "client"].groupby(["entity", "peer"])["count"].sum()

    busy = {pair: count for pair, count in analysed.items() if count > 50}
    assert len(busy) > 15
    assert {pair: counted[pair] for pair in busy} == pytest.approx(busy, rel=0.02)


def test_no_flag_is_left_anywhere_in_the_scrubbed_recording(recording):
    assert FLAG_WORDS.search(repr(recording.incident.arrow("spans", ["name", "events"]).to_pylist()))
    run, giveaways = scrub(recording).incident, rules_for(recording).giveaways
    for table in SCHEMAS.keys() - {"commits"}:  # the first holds the whole values file, and no task shows its diff
        for column, values in run.arrow(table).to_pydict().items():
            text = "\n".join(
                {json.dumps(value, default=str) for value in values if value and not isinstance(value, int)}
            )
            assert not (FLAG_WORDS.search(text) or giveaways.search(text)), f"{table}.{column}"
