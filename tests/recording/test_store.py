import json
import re
import shutil

import pandas as pd
import pyarrow.parquet as pq
import pytest

from faultreel.analysis.files import save
from faultreel.errors import BadInput
from faultreel.recording.schemas import SCHEMAS
from faultreel.recording.store import Recording, find_recording
from support.otlp import imported, span, traces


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
        (lambda fields: json.dumps(fields | {"format_version": 99, "runs": 0}), "format 99.*Upgrade"),
        (lambda fields: json.dumps(fields | {"seed": "x"}), "damaged at manifest.seed"),
        (lambda fields: json.dumps(fields | {"runs": {}}), "no incident run"),
        (lambda fields: json.dumps(fields)[:50], "manifest.json can't be read"),
        (lambda fields: json.dumps(fields | {"runs": fields["runs"] | {"../up": {}}}), "damaged at manifest.runs"),
        (lambda fields: json.dumps(fields).replace('"end_ns": ', '"end_ns": 999'), "damaged at manifest.runs"),
        (lambda fields: re.sub(r'"start_ns": \d+', '"start_ns": 0', json.dumps(fields)), "at most 60 days"),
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


def test_the_users_own_run_goes_before_the_bundled_one_and_a_checkouts_library_is_never_written(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for module in ("paths", "recording.store"):
        monkeypatch.setattr(f"faultreel.{module}.BUNDLED", tmp_path)
    own, bundled = (tmp_path / "recorded/slow-disk" / name for name in ("1", "shipped-2"))
    for folder, at in ((own, 0), (bundled, 100)):
        shutil.copytree(imported(tmp_path / folder.name, traces(span(1, at=at))).folder, folder)
        (folder / "verdict.json").write_text(json.dumps({"verified": True}))
    assert find_recording("slow-disk").folder == own

    for folder in (own, bundled):
        save(folder / "verdict.json", "{}")
    assert find_recording("slow-disk").folder == bundled
