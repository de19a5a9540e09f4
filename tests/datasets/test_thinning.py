import shutil
from collections import Counter
from pathlib import Path

import pytest

import faultreel
from faultreel.recording.packing import pack
from faultreel.recording.schemas import SCHEMAS
from faultreel.recording.store import Recording
from support.otlp import CONSUMER, PRODUCER, imported, span, traces

POOL_SHRINK = Path(__file__).parents[1] / "fixtures/recordings/pool-shrink"


def test_thinning_keeps_whole_traces_their_consumers_and_the_aggregates(tmp_path):
    spans = []
    for trace in range(1, 101):
        link = {"traceId": f"{trace:032x}", "spanId": f"{2:016x}"}
        spans += [span(2, kind=PRODUCER, parent=1, trace=trace), span(1, trace=trace)]
        spans += [span(3, "accounting", CONSUMER, trace=trace + 100, links=[link])]
    whole = imported(tmp_path, traces(*spans))
    thin = faultreel.thin(whole, tmp_path / "thin", 0.3, seed=1)

    kept = thin.incident.frame("spans")
    assert 45 < len(kept) < 135
    assert kept["kind"].value_counts().nunique() == 1
    children, consumers = kept[kept["kind"] == "producer"], kept[kept["kind"] == "consumer"]
    assert kept["trace_id"][children["parent_row"]].tolist() == children["trace_id"].tolist()
    assert kept["trace_id"][consumers["link_row"]].tolist() == [links[0]["trace_id"] for links in consumers["links"]]
    assert sorted(set(kept["trace_no"])) == list(range(kept["trace_id"].nunique()))
    assert thin.incident.arrow("aggregates") == whole.incident.arrow("aggregates")
    assert thin.manifest.thinned == pytest.approx(0.3)
    assert faultreel.thin(whole, tmp_path / "again", 0.3, seed=1).manifest == thin.manifest


def test_a_rare_operation_survives_and_a_common_one_stays_the_more_common(tmp_path):
    services = ["cart"] * 400 + ["ad"] * 40 + ["email"]
    whole = imported(tmp_path, traces(*(span(1, service, trace=number) for number, service in enumerate(services, 1))))
    for seed in range(5):
        kept = Counter(faultreel.thin(whole, tmp_path / str(seed), 0.1, seed).incident.frame("spans")["service"])
        assert kept["cart"] > 2 * kept["ad"] > kept["email"] == 1


def test_the_incident_keeps_its_log_lines_and_most_of_the_traces_whatever_the_label(tmp_path):
    whole = Recording.open(POOL_SHRINK)
    thin = faultreel.thin(whole, tmp_path / "thin", 0.3)

    def counted_lines(recording):
        times, phases = recording.incident.frame("logs")["time_ns"], recording.incident.info.phases
        return times.between(phases["baseline"].start_ns, phases["incident"].end_ns).sum()

    assert counted_lines(thin) == counted_lines(whole)
    assert thin.control.count("spans") < thin.incident.count("spans") / 10

    shutil.copytree(POOL_SHRINK, tmp_path / "bare", ignore=shutil.ignore_patterns("label.yaml", "measurement.json"))
    assert faultreel.thin(tmp_path / "bare", tmp_path / "blind", 0.3).manifest == thin.manifest


def test_packing_saves_bytes_and_changes_no_value(tmp_path):
    before = faultreel.thin(POOL_SHRINK, tmp_path / "before", 0.2)
    after = pack(Recording.open(shutil.copytree(before.folder, tmp_path / "after")))

    def values(recording, table):
        rows = recording.incident.arrow(table).to_pylist()
        for row, above in zip(rows, [None, *rows], strict=False):
            if table == "spans":
                row |= {key: rows[row[key]]["span_id"] for key in ("parent_row", "link_row") if row[key] >= 0}
            if row.get("continues"):
                row["continues"] = above["series"]
        return Counter(map(repr, rows))

    for table in SCHEMAS:
        assert values(after, table) == values(before, table)
    sizes = [sum(path.stat().st_size for path in each.folder.rglob("*.parquet")) for each in (before, after)]
    assert sizes[1] < 0.85 * sizes[0]
