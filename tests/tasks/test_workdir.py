"""What an agent is shown: consistent, within its budget, and alike for all entities."""

import csv
import io
import json
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from faultreel.analysis.chain import Chain, Edge
from faultreel.errors import BadInput
from faultreel.recording.store import Recording
from faultreel.redaction.masking import generalise
from faultreel.tasks.budget import parse_budget
from faultreel.tasks.chain.workdir import Workdir
from faultreel.tasks.layout import Files, size_of
from faultreel.tasks.window import stamp
from support.default_task import build_workdir, missing_evidence
from support.otlp import imported, span, traces
from support.simulated_incident import CHAIN, CULPRIT, INNOCENT, ONSET, REVERT, SERVICES, simulate


def metric_rows(files: Files) -> list[dict[str, str]]:
    return list(csv.DictReader(io.StringIO(files["metrics.csv"].decode())))


@settings(derandomize=True, deadline=None, max_examples=12)
@given(budget=st.integers(8_000, 400_000))
def test_any_budget_is_kept_with_whole_traces_and_the_evidence(workdir: Workdir, budget: int) -> None:
    files = workdir.files(budget)

    assert budget * 0.8 < size_of(files) <= budget
    assert missing_evidence(files, CHAIN) == []
    traces = json.loads(files["traces.json"])["traces"]
    for trace in traces:
        parents = {span["parent_id"] for span in trace["spans"]} - {None}
        assert trace.get("cut", False) == bool(parents - {span["span_id"] for span in trace["spans"]})
    cited = {json.loads(line)["trace_id"] for line in files["logs.ndjson"].splitlines()} - {None}
    assert cited and cited <= {trace["trace_id"] for trace in traces}


def test_files_do_not_depend_on_what_was_rendered_before(recording: Recording, workdir: Workdir) -> None:
    workdir.files(None)
    assert workdir.files(30_000) == build_workdir(Recording.open(recording.folder), 30_000)


def test_files_do_not_depend_on_the_answer(files: Files, tmp_path: Path) -> None:
    other = simulate(tmp_path, scenario="something-else", culprit=INNOCENT, injected_at=["search"])
    assert build_workdir(other, 100_000) == files


def test_full_has_every_trace_of_the_window_and_marks_the_cut_ones(recording: Recording, workdir: Workdir) -> None:
    files = workdir.files(None)
    traces = json.loads(files["traces.json"])["traces"]
    end = json.loads(files["service_map.json"])["generated_at"].replace("Z", ".000Z")

    roots = recording.incident.frame("spans", ["start_ns", "end_ns", "parent_id"]).query("parent_id == ''")
    assert len(traces) == ((roots["start_ns"].map(stamp) < end) & (roots["end_ns"] <= REVERT)).sum()
    assert any(trace.get("cut") for trace in traces)


def test_the_task_ends_before_the_revert_and_hides_the_onset(files: Files) -> None:
    start, end = json.loads(files["patterns.json"])["window"].split("..")

    assert start < stamp(ONSET, "seconds") < end <= stamp(REVERT, "seconds")
    assert [commit["sha"] for commit in json.loads(files["context/commits.json"])["commits"]] == [INNOCENT, CULPRIT]
    assert len(json.loads(files["context/deploys.json"])["deploys"]) == 2
    assert len(json.loads(files["events.json"])["events"]) == 1


def test_a_small_task_lists_a_dozen_commits(tmp_path: Path) -> None:
    change = {"author": "team-web", "service": "web", "message": "Tidy up. " * 9, "diff": "+pass\n" * 300}
    commits = [{"sha": f"{n:040x}", "time_ns": ONSET - n, "files": ["services/web.py"], **change} for n in range(14)]
    files = build_workdir(simulate(tmp_path, {"commits": commits}), 24_000)

    listed = {commit["sha"] for commit in json.loads(files["context/commits.json"])["commits"]}
    assert listed >= {commit["sha"] for commit in commits}
    assert size_of(files) <= 24_000 and missing_evidence(files, CHAIN) == []


def test_pattern_counts_are_of_the_recording_not_the_sample(recording: Recording, workdir: Workdir) -> None:
    patterns = json.loads(workdir.files(20_000)["patterns.json"])
    logs = recording.incident.frame("logs", ["time_ns", "severity"])
    end = patterns["window"].split("..")[1].replace("Z", ".000Z")

    (waits,) = (pattern for pattern in patterns["patterns"] if pattern["sentiment"] == "negative")
    assert waits["signature"] == "waited <N>ms for a connection"
    assert waits["count"] == ((logs["severity"] == "WARN") & (logs["time_ns"].map(stamp) < end)).sum() > 100


def test_a_word_that_takes_many_values_is_masked() -> None:
    signatures = [f"sold to {name}" for name in ("ann", "bo", "cy", "di", "ed")] + ["sold out", "sold to nobody"]
    assert set(generalise(["a"] * 6 + ["b"], signatures)) == {"sold to <*>", "sold out", "sold to nobody"}


def test_order_and_counts_of_rows_are_alike_for_entities_of_one_kind(files: Files) -> None:
    rows = metric_rows(files)
    keys = [(row["timestamp"], row["service"], row["metric"]) for row in rows]
    logged = Counter(json.loads(line)["service"] for line in files["logs.ndjson"].splitlines())

    assert keys == sorted(keys)
    assert len({tuple((time, metric) for time, service, metric in keys if service == name) for name in SERVICES}) == 1
    assert "only_here" not in {row["metric"] for row in rows}
    assert max(logged.values()) - min(logged.values()) <= 1


def test_metrics_are_true_to_the_traffic(files: Files) -> None:
    last = {(row["service"], row["metric"]): float(row["value"]) for row in metric_rows(files)}

    assert last["billing", "mean_latency_ms"] == pytest.approx(906, abs=3)
    assert last["web", "request_rate_rps"] == pytest.approx(15, abs=0.5)
    assert last["search", "memory_usage_mb"] == pytest.approx(55.5, abs=0.7)


def test_the_map_has_stores_and_placement(tmp_path: Path) -> None:
    placed = [{"name": name, "kind": "service", "node": "worker-1"} for name in SERVICES]
    others = [{"name": "ledger", "kind": "store"}, {"name": "exporter", "kind": "monitor"}]
    shown = json.loads(build_workdir(simulate(tmp_path, {"entities": placed + others}), 20_000)["service_map.json"])

    services = {service.pop("name"): service for service in shown["services"]}
    assert services["billing"] == {"kind": "service", "datastores": ["ledger"], "node": "worker-1"}
    assert services["ledger"] == {"kind": "store", "engine": "postgresql"}
    assert services["worker-1"] == {"kind": "node"}
    assert "exporter" not in services
    assert {"from": "web", "to": "billing", "call_rate_rps": 5} in shown["edges"]


def test_a_name_like_a_formula_stays_text(tmp_path: Path) -> None:
    files = build_workdir(simulate(tmp_path, services={"search": '=SUM(1,2)"'}), 30_000)

    listed = {service["name"] for service in json.loads(files["service_map.json"])["services"]}
    assert '_=SUM(1,2)"' in {row["service"] for row in metric_rows(files)} & listed


def test_evidence_is_missed_where_the_files_lack_it(files: Files) -> None:
    healthy = Chain(origin="price-list", edges=[CHAIN.edges[0].model_copy(update={"cause": "price-list"})])
    apart = Chain(origin="billing", edges=[Edge(cause="billing", effect="search", kind="load")])

    assert "no trace has" in missing_evidence(files | {"traces.json": b'{"traces": []}'}, CHAIN)[0]
    assert missing_evidence(files, healthy) == [
        "nothing shows trouble in price-list",
        "price-list -> web: no trace has a slow or failed call from web to price-list",
    ]
    assert missing_evidence(files, apart) == ["billing -> search: the service map doesn't join them"]
    assert missing_evidence(files, Chain(origin="ghost")) == ["ghost is not in the service map"]


def test_budgets_as_people_write_them() -> None:
    assert [parse_budget(text) for text in ("256KB", " 24 kb", "1Mi", "FULL")] == [256_000, 24_000, 2**20, None]
    for text in ("lots", "-1", "0", "9GB"):
        with pytest.raises(BadInput):
            parse_budget(text)


def test_an_import_ends_with_its_data_and_shows_no_drop_in_traffic(tmp_path: Path) -> None:
    recording = imported(tmp_path, traces(*(span(n + 1, trace=n + 1, at=n / 5) for n in range(100))))
    rows = build_workdir(recording, None)["metrics.csv"].decode().splitlines()
    assert {row.rpartition(",")[2] for row in rows if "request_rate" in row} == {"5"}
