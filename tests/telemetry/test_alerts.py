import pytest

from faultreel.recording.manifest import Manifest
from faultreel.recording.store import Recording
from faultreel.spec.alerts import AlertRule
from faultreel.telemetry.alerts import fired, paging_alert
from support.model_system import END, ONSET, SECOND, START, Work, gauge, model_run

ERRORS = {"name": "Errors", "entity": "web", "signal": "error_rate", "above": 0.1, "for": "5s"}
LATENCY = {"name": "Latency", "entity": "web", "signal": "p95_ms", "above": 100, "for": "8s"}


def served(entity="web", bad=range(20), usual_ms=10, **during):
    """A row a second. The values in `during` hold in the `bad` seconds after the onset."""
    calm = {"entity": entity, "side": "server", "count": 10, "errors": 0, "mean_ms": usual_ms, "p95_ms": usual_ms}
    return [
        {"time_ns": time_ns, **calm, **(during if (time_ns - ONSET) // SECOND in bad else {})}
        for time_ns in range(START, END, SECOND)
    ]


@pytest.fixture
def run(tmp_path):
    return lambda name="incident", **tables: model_run(tmp_path / name, lambda *_: Work("web"), tables=tables)


def recording(incident, control=None, rules=None):
    manifest = Manifest(scenario="x", runs={}, target={"alerts": rules})
    return Recording(incident.folder, manifest, incident, control, {})


def test_a_rule_fires_once_its_value_has_held(run):
    incident, rule = run(aggregates=served(errors=10)), AlertRule(**ERRORS)
    alert = fired(incident, rule, "incident")
    assert alert.fired_ns == ONSET + 6 * SECOND
    assert alert.summary == "web error_rate is 100.0% (> 10.0% for 5s)"
    assert fired(incident, rule, "baseline") is None


def test_one_bad_second_does_not_page(run):
    assert fired(run(aggregates=served(bad=[4], errors=10)), AlertRule(**ERRORS), "incident") is None


def test_silence_is_a_request_rate_of_zero_and_no_error_rate(run):
    incident = run(aggregates=[row for row in served() if row["time_ns"] < ONSET])
    assert fired(incident, AlertRule(name="Quiet", entity="web", signal="request_rate", below=1), "incident")
    assert fired(incident, AlertRule(**ERRORS), "incident") is None


def test_a_metric_holds_between_its_points(run):
    incident = run(metrics=gauge("queue", "depth", 1, 50)[::10])
    assert fired(incident, AlertRule(name="Deep", entity="queue", metric="depth", above=20), "incident").observed == 50


def test_the_page_is_the_first_alert_that_the_control_does_not_have(run):
    incident = run(aggregates=served(errors=10, p95_ms=900))
    noisy_control = run("control", aggregates=served(errors=10))
    assert paging_alert(recording(incident, None, [LATENCY, ERRORS])).rule.name == "Errors"
    assert paging_alert(recording(incident, noisy_control, [LATENCY, ERRORS])).rule.name == "Latency"


def test_with_no_rules_the_outermost_entity_that_suffers_pages(run):
    rows = [*served("calm", usual_ms=90), *served("web", usual_ms=50, p95_ms=900), *served("api", p95_ms=800)]
    alert = paging_alert(recording(run(aggregates=rows)))
    assert (alert.entity, alert.metric) == ("web", "p95_ms")
    assert paging_alert(recording(run("calm", aggregates=served()))) is None
