"""A scrubbed recording, read whole: more than any task, episode or report shows of it."""

import re

import pyarrow as pa
import pytest

from faultreel.recording.schemas import SCHEMAS
from faultreel.redaction.scrubbed import scrub
from faultreel.redaction.scrubber import Disguise
from support import otlp
from support.hostile_recording import PRIVATE, hostile_recording
from support.simulated_incident import ONSET, SERVICES, simulate
from support.stored import shipped


def all_text(run):
    return "\n".join(repr(run.arrow(table).to_pylist()) for table in SCHEMAS)


def with_rules(folder, rows=None, tags=None, **rules):
    target = {"name": "mine", "front_door": {"entity": "web"}, "scrub": rules}
    return simulate(folder, rows or {}, tags or {}, target=target)


@pytest.mark.parametrize("hide_answer", [True, False])
def test_no_column_of_any_table_holds_a_private_value(tmp_path, hide_answer):
    recording = hostile_recording(tmp_path)
    assert all(value in all_text(recording.incident) for value in PRIVATE)
    text = all_text(scrub(recording, Disguise(hide_answer=hide_answer)).incident)
    assert [value for value in PRIVATE if value in text] == []


def test_no_column_holds_an_old_name_after_renaming(tmp_path):
    text = all_text(scrub(simulate(tmp_path), Disguise(rename=True)).incident)
    assert not re.search("|".join(SERVICES), text)


def test_it_knows_nothing_of_the_scenario():
    scrubbed = scrub(shipped("pool-shrink"))
    assert not re.search("pool|payment", scrubbed.manifest.model_dump_json())
    assert [run.info.actions for run in scrubbed.runs.values()] == [[], []]


def test_a_hidden_span_takes_its_descendants_and_the_others_keep_their_parents(tmp_path):
    recording = with_rules(tmp_path, entities=["billing"])
    recorded, run = recording.incident.frame("spans"), scrub(recording).incident
    spans = run.frame("spans", categorical=True)

    assert 0 < len(spans) == run.count("spans") < len(recorded)
    assert not {"billing", "ledger"} & {*spans["service"].cat.categories, *spans["peer"].cat.categories}
    children = spans[spans["parent_row"] >= 0]
    assert list(spans["span_id"].iloc[children["parent_row"]]) == list(children["parent_id"])


@pytest.mark.parametrize(("rules", "hidden"), [({}, True), ({"attributes": ["^route$"]}, False)])
def test_a_span_is_hidden_for_an_attribute_unless_that_is_removed(tmp_path, rules, hidden):
    recording = with_rules(tmp_path, tags={"route": "/admin/flags"}, spans=["/admin/"], **rules)
    run = scrub(recording).incident
    assert "/admin/" not in all_text(run)
    assert (run.count("spans") < recording.incident.count("spans")) is hidden


def test_a_line_is_hidden_for_its_own_words_and_not_for_those_of_lines_like_it(tmp_path):
    bodies = ["failed\n  at Cart", "failed\n  at Chaos", "failed\n  at Shop"]
    rows = {"logs": [{"time_ns": ONSET, "service": "web", "severity": "ERROR", "body": body} for body in bodies]}
    left = set(scrub(with_rules(tmp_path, rows, logs=["chaos"])).incident.frame("logs")["body"])
    assert [body in left for body in bodies] == [True, False, True]


@pytest.mark.parametrize("table", ["spans", "logs", "changes", "commits"])
def test_every_way_of_reading_gives_the_same(tmp_path, table):
    run = scrub(with_rules(tmp_path, tags={"buyer": "jo@example.com"}, entities=["search"])).incident
    whole, rows = run.arrow(table), [0, run.count(table) - 1]

    assert pa.Table.from_batches(run.batches(table)).to_pylist() == whole.to_pylist()
    assert run.take(table, rows).to_pylist() == whole.take(rows).to_pylist()
    by_row = [{column: row[column] for column in whole.column_names} for row in run.rows(table, rows)]
    assert by_row == whole.take(rows).to_pylist(maps_as_pydicts="strict")


def test_an_attribute_with_no_value_is_read_like_any_other(tmp_path):
    spans = [otlp.span(n + 1, trace=n + 1, at=n / 5, tags={"note": {}}) for n in range(50)]
    run = scrub(otlp.imported(tmp_path, otlp.traces(*spans))).incident
    assert list(run.frame("spans")["attributes"]) == [{"note": ""}] * 50
