import html
import json
import re
from pathlib import Path

import pyarrow.compute as pc
import pytest

from faultreel.analysis.label import current_label
from faultreel.recording.manifest import RunInfo, Window
from faultreel.recording.store import Recording, write_manifest
from faultreel.report.writing import write_report
from faultreel.verification.verify import verify
from support.default_task import build_workdir
from support.hostile_recording import MARKUP, PRIVATE
from support.simulated_incident import ONSET, REVERT, START, simulate
from support.stored import stored, with_manifest, with_table


def page_of(folder: Path) -> str:
    return write_report(Recording.open(folder)).read_text()


def words(page: str, part: str) -> str:
    """The text of the section or article with this id."""
    match = re.search(rf'<(section|article)[^>]* id="{part}".*?</\1>', page, re.DOTALL)
    assert match, f"the page has no {part}"
    return " ".join(html.unescape(re.sub(r"<[^>]+>", "", match[0])).split())


def with_phases(recording: Recording, **phases: tuple[int, int]) -> Recording:
    info = RunInfo(phases={name: Window(start_ns=start, end_ns=end) for name, (start, end) in phases.items()})
    write_manifest(recording.folder, recording.manifest.model_copy(update={"runs": {"incident": info}}))
    return Recording.open(recording.folder)


def test_the_summary_says_where_how_and_why(real_report: Path) -> None:
    summary = words(real_report.read_text(), "summary")
    assert re.search(r"It began in payment and spread to \d others Verified", summary)
    assert re.search("payment → checkout.*checkout → frontend.*frontend → frontend-proxy", summary)
    assert "No page without the fault" in summary
    assert "derived, not reviewed" in summary
    assert real_report.stat().st_size < 3_000_000


def test_each_edge_has_its_evidence_and_a_trace_through_both_ends(real_report: Path, copy: Path) -> None:
    page, chain = real_report.read_text(), current_label(Recording.open(copy)).chain
    assert chain
    cards = [words(page, f"edge-{number}") for number in range(1, len(chain.edges) + 1)]
    for edge in chain.edges:
        assert edge.evidence
        (card,) = [card for card in cards if f"{edge.cause} → {edge.effect} " in card[:80]]
        assert edge.evidence.summary.split("; ")[0] in card
        trace_id, waterfall = re.split(r"\b([0-9a-f]{32})\b", card)[1:3]
        assert edge.cause in waterfall and edge.effect in waterfall
        assert ("Cited trace" in card) == (trace_id in edge.evidence.traces)


def test_it_holds_the_culprits_diff_and_the_agents_very_files(real_report: Path, copy: Path) -> None:
    page, recording = real_report.read_text(), Recording.open(copy)
    diff = recording.incident.frame("commits").set_index("sha")["diff"][recording.manifest.culprit]
    culprit = html.unescape(page.split('id="culprit" open')[1].split("</details>")[0])
    assert all(line in culprit for line in diff.splitlines())
    assert all(data.decode() in html.unescape(page) for data in build_workdir(recording).values())


def test_the_same_recording_gives_the_same_bytes_and_is_left_as_it_was(real_report: Path, copy: Path) -> None:
    before = {path: path.read_bytes() for path in copy.rglob("*") if path.is_file()}
    assert page_of(copy) == real_report.read_text()
    assert all(path.read_bytes() == data for path, data in before.items())


def test_a_label_edited_after_the_gates_is_not_shown_as_verified(copy: Path) -> None:
    (copy / "label.yaml").write_text("chain: {origin: cart, edges: [{cause: cart, effect: checkout}]}")
    page = page_of(copy)
    assert "It began in cart and spread to 1 other Not verified" in words(page, "summary")
    assert "the measured origin is payment" in words(page, "summary")
    assert "no evidence" in words(page, "edge-1")


def test_a_failed_gate_leads_the_summary_whatever_the_stored_verdict_says(copy: Path) -> None:
    with_manifest(Recording.open(copy), lambda manifest: setattr(manifest.runs["incident"].pace, "sent", 7))
    summary = words(page_of(copy), "summary")
    assert "Not verified" in summary and "sent 7 of" in summary and "can be trusted" not in summary


def test_an_import_with_no_label_verdict_or_control(tmp_path: Path) -> None:
    simulate(tmp_path, source="imported", culprit=None)
    page = page_of(tmp_path)
    assert "It began in billing and spread to 1 other Not verified" in words(page, "summary")
    assert "no control run" in words(page, "summary")
    assert "team-a" not in page, "an import's authors are people"
    assert not (tmp_path / "label.yaml").exists()


def test_a_run_with_no_fault(tmp_path: Path) -> None:
    middle = (START + ONSET) // 2
    verify(with_phases(simulate(tmp_path, culprit=None), baseline=(START, middle), incident=(middle, ONSET)))
    page = page_of(tmp_path)
    assert "No fault was injected, and no cascade was found" in words(page, "summary")
    assert "nothing for a task to ask" in words(page, "task")
    assert "latency of web" in page


@pytest.mark.parametrize("phases", [{"baseline": (START, ONSET)}, {}])
def test_a_run_that_was_cut_short(tmp_path: Path, phases: dict[str, tuple[int, int]]) -> None:
    verify(with_phases(simulate(tmp_path, complete=False, problems=["it was interrupted"]), **phases))
    summary = words(page_of(tmp_path), "summary")
    assert "too little to measure" in summary and "it was interrupted" in summary


def test_recorded_text_is_escaped(hostile_report: Path) -> None:
    page = hostile_report.read_text()
    assert "<img" not in page and "<script" not in page
    for part in ("summary", "timelines", "edge-1", "changes", "task"):
        assert MARKUP[:20] in words(page, part)


def test_private_data_is_replaced_unless_asked_for(hostile_report: Path, tmp_path: Path) -> None:
    kept = write_report(Recording.open(hostile_report.parent), tmp_path, keep_private=True).read_text()
    for value in PRIVATE:
        assert value in kept
        assert value not in hostile_report.read_text()


def test_a_long_chain_leads_with_the_way_to_the_page(copy: Path) -> None:
    detours = [("payment", name) for name in ("ad", "cart", "email", "quote", "currency", "shipping")]
    pairs = [*detours, ("shipping", "checkout"), ("checkout", "frontend"), ("frontend", "frontend-proxy")]
    edges = [{"cause": cause, "effect": effect} for cause, effect in pairs]
    (copy / "label.yaml").write_text(json.dumps({"chain": {"origin": "payment", "edges": edges}}))
    shown, folded = words(page_of(copy), "summary").split("4 more edges")
    assert "payment → shipping" in shown and "shipping → checkout" in shown
    assert "payment → currency" in folded


def test_an_origin_that_looks_well_is_also_shown_as_its_victim_saw_it(copy: Path, real_report: Path) -> None:
    (copy / "label.yaml").write_text("chain: {origin: quote, edges: [{cause: quote, effect: shipping}]}")
    assert "as shipping saw it" in words(page_of(copy), "timelines")
    assert not re.search("saw it|own metrics", words(real_report.read_text(), "timelines"))


def test_the_second_that_holds_the_onset_is_not_baseline(tmp_path: Path) -> None:
    onset = ONSET + 1_500_000_000  # halfway through the first second in which slow requests end
    verify(with_phases(simulate(tmp_path), baseline=(START, onset), incident=(onset, REVERT)))
    assert re.search(r"latency of billing: \d(\.\d)? ms before the onset, 9\d\d ms after it", page_of(tmp_path))


@pytest.fixture
def noisy(copy: Path) -> Recording:
    """The stored control was cut down, so it gets the incident's rows of the entity that has noise in both."""
    recording = Recording.open(copy)
    for table, column in (("aggregates", "entity"), ("logs", "service")):
        rows = recording.incident.arrow(table).filter(pc.field(column) == "ad")
        recording = with_table(recording, recording.control, table, rows)
    return recording


def test_trouble_that_the_control_has_too_is_set_apart(noisy: Recording) -> None:
    page = page_of(noisy.folder)
    assert "egress-gateway: the control run has that trouble too" in words(page, "summary")
    assert re.search(r"for 5 s errors of calls from ad to egress-gateway 0% → \d+% \d+%", words(page, "other-trouble"))
    assert 'data-entity="egress-gateway" data-state="unrelated"' in page
    marked = [row for row in page.split("<tr>") if "in the control too" in row]
    assert marked and all(">ad<" in row for row in marked)


def test_noise_that_the_control_lacks_is_not_called_unrelated(noisy: Recording) -> None:
    with_manifest(noisy, lambda manifest: manifest.runs["control"].actions.clear())
    page = page_of(noisy.folder)
    assert "Not in" not in words(page, "summary") and "unrelated" not in words(page, "summary")
    assert "not in the control" in words(page, "other-trouble")


def test_a_victim_that_looks_well_is_also_shown_as_its_caller_saw_it(copy: Path) -> None:
    edges = "[{cause: payment, effect: quote}, {cause: quote, effect: shipping}]"
    (copy / "label.yaml").write_text(f"chain: {{origin: payment, edges: {edges}}}")
    assert "as shipping saw it" in words(page_of(copy), "timelines")


def test_each_experiment_stands_beside_the_incident(tmp_path):
    recording = stored("slow-cards", tmp_path)
    page = write_report(recording).read_text()
    assert "4 causes of harm to customers" in page and page.count('<span class="badge bad">cause</span>') >= 8
    assert re.findall(r'id="run-([^"]+)"', page)[:2] == ["incident", "control"]
    assert set(re.findall(r'id="run-([^"]+)"', page)) == set(recording.runs) >= set(re.findall(r'"#run-([^"]+)"', page))
    assert len(page) < 3_000_000
