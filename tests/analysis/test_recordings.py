"""Analysis on real recordings, and what it is not allowed to know."""

import ast
from pathlib import Path

import pytest

from faultreel import analysis
from faultreel.analysis.measurement import measure_runs
from faultreel.analysis.observations import Observations
from faultreel.analysis.spread import explain
from faultreel.recording.store import Recording
from faultreel.spec.target import load_target
from faultreel.verification.agreement import against_expect, expectation
from support.stored import RECORDINGS


@pytest.fixture(params=sorted(folder.name for folder in RECORDINGS.iterdir() if folder.is_dir()))
def recording(request):
    return Recording.open(RECORDINGS / request.param)


def test_the_chain_is_found_again_on_the_traces_that_were_kept(recording):
    found = measure_runs(recording.incident, recording.control, recording.manifest.injected_at)
    assert against_expect(found.chain, expectation(recording)) == []
    assert set(found.chain.edges[-1].evidence.traces) <= set(recording.incident.frame("spans")["trace_id"])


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
