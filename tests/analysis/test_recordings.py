"""Analysis on real recordings, and what it is not allowed to know."""

import ast
import json
from pathlib import Path

import pytest

from faultreel import analysis
from faultreel.analysis.label import current_label
from faultreel.analysis.measurement import Measurement, measure, measure_runs
from faultreel.analysis.observations import Observations
from faultreel.analysis.spread import explain
from faultreel.grading.grader import Truth, grade
from faultreel.recording.store import Recording
from faultreel.spec.target import load_target
from faultreel.tasks.chain.truth import oracle_answer
from faultreel.tasks.render import render_task
from faultreel.verification.agreement import against_expect, expectation
from faultreel.verification.verify import verify
from support.small_task import edges
from support.stored import RECORDINGS, stored, unmeasured


@pytest.fixture(params=sorted(folder.name for folder in RECORDINGS.iterdir() if folder.is_dir()))
def recording(request):
    return Recording.open(RECORDINGS / request.param)


def test_the_chain_is_found_again_on_the_traces_that_were_kept(recording):
    found = measure_runs(recording.incident, recording.control, recording.manifest.injected_at)
    assert against_expect(found.chain, expectation(recording)) == []
    spans = recording.incident.frame(recording.incident.all_spans, ["trace_id"])
    assert set(found.chain.edges[-1].evidence.traces) <= set(spans["trace_id"])


def test_a_shipped_copy_verifies_to_the_chain_of_the_whole_run_with_no_stored_result(tmp_path):
    copy = stored("shared-egress-saturation", tmp_path)
    of_the_whole = Measurement.model_validate_json((copy.folder / "measurement.json").read_bytes())
    assert copy.manifest.thinned < 0.1
    assert verify(unmeasured(copy)).open_gates == []
    assert measure(copy).chain == of_the_whole.chain


def test_an_answer_loses_nothing_by_small_or_rare_effects_that_are_real():
    recording = Recording.open(RECORDINGS / "shared-egress-saturation")
    truth = json.loads(render_task(recording, current_label(recording), 256_000).files["tests/ground_truth.json"])

    def precision(*more):
        answer = oracle_answer(truth | {"propagation_path": truth["propagation_path"] + edges(*more)})
        return grade(Truth(truth), answer).metrics["edge_precision"]

    assert precision("shipping>checkout", "price-cache>product-catalog", "product-catalog>frontend") == 1
    assert precision("cart>checkout") < 1


def test_the_origin_comes_first_with_no_place_of_injection_and_no_control(recording):
    assert measure_runs(recording.incident, None, []).candidates[0].entity == expectation(recording).origin


def test_in_a_run_with_no_fault_no_entity_yields_a_chain(recording):
    observed = Observations(recording.control, recording.incident)
    assert len(observed.entities) > 20
    assert [entity for entity in observed.entities if explain(observed, [entity])] == []


def test_analysis_names_no_entity_and_has_no_way_to_the_expected_answer():
    forbidden = {"expect", "faultreel.spec.scenario", "actions", *load_target("shop").entity_names}
    for path in Path(analysis.__file__).parent.rglob("*.py"):
        nodes = list(ast.walk(ast.parse(path.read_text())))
        words = {getattr(node, field, None) for node in nodes for field in ("value", "attr", "module")}
        assert not words & forbidden, path
        assert "spec" not in words or path.name == "alerts.py", path
