import json
import shutil

import pandas as pd
import pyarrow.parquet as pq
import pytest

import faultreel
from faultreel.errors import BadInput
from faultreel.recording.schemas import SCHEMAS
from faultreel.recording.store import Recording, find_recording
from support.otlp import CONSUMER, PRODUCER, imported, span, traces


@pytest.fixture
def recording(tmp_path):
    return imported(tmp_path, traces(span(1, tags={"a": 1}), span(2, "ad", parent=1)))


def test_tables_are_plain_parquet_with_the_documented_columns(recording):
    for table, schema in SCHEMAS.items():
        assert pq.read_schema(recording.folder / "incident" / f"{table}.parquet").equals(schema)
    assert pd.read_parquet(recording.folder / "incident/spans.parquet")["service"].tolist() == ["cart", "ad"]
    assert recording.incident.frame("spans")["attributes"].tolist() == [{"a": "1"}, {}]
    assert recording.incident.take("spans", [1], ["service"]).to_pylist() == [{"service": "ad"}]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda fields: json.dumps(fields | {"format_version": 2, "runs": 0}), "format 2.*Upgrade"),
        (lambda fields: json.dumps(fields | {"seed": "x"}), "damaged at manifest.seed"),
        (lambda fields: json.dumps(fields | {"runs": {}}), "no incident run"),
        (lambda fields: json.dumps(fields)[:50], "manifest.json can't be read"),
        (lambda fields: json.dumps(fields | {"runs": fields["runs"] | {"../up": {}}}), "damaged at manifest.runs"),
        (lambda fields: "[]", "damaged at manifest:"),
    ],
)
def test_a_bad_manifest_is_explained(recording, change, message):
    path = recording.folder / "manifest.json"
    path.write_text(change(json.loads(path.read_text())))
    with pytest.raises(BadInput, match=message):
        Recording.open(recording.folder)


def test_a_changed_or_missing_table_is_named(recording):
    spans = recording.folder / "incident/spans.parquet"
    spans.write_bytes(spans.read_bytes()[:-9])
    (recording.folder / "incident/logs.parquet").unlink()
    run = Recording.open(recording.folder).incident
    with pytest.raises(BadInput, match=r"spans\.parquet is damaged"):
        run.arrow("spans")
    with pytest.raises(BadInput, match=r"logs\.parquet is missing"):
        run.arrow("logs")


def test_a_name_finds_the_newest_verified_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, at, verified in (("b", 0, True), ("a", 100, True), ("c", 200, False)):
        folder = tmp_path / "recorded/slow-disk" / name
        shutil.copytree(imported(tmp_path / name, traces(span(1, at=at))).folder, folder)
        (folder / "verdict.json").write_text(json.dumps({"verified": verified}))
    assert find_recording("slow-disk").folder.name == "a"
    with pytest.raises(BadInput, match="Did you mean slow-disk"):
        find_recording("slow-dsk")
    with pytest.raises(BadInput, match=r"no manifest\.json"):
        find_recording(tmp_path / "recorded")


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
    assert thin.manifest.thinned == 0.3
    assert faultreel.thin(whole, tmp_path / "again", 0.3, seed=1).manifest == thin.manifest
