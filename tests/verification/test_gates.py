"""Each gate fails on a real recording that has been spoiled in the way it guards against."""

import pyarrow as pa
import pyarrow.compute as pc
import pytest

from faultreel.analysis.label import accept_label
from faultreel.analysis.measurement import measure
from faultreel.recording.manifest import Window
from faultreel.recording.schemas import SECOND, from_rows
from faultreel.verification import cause_gates, run_gates
from faultreel.verification.verify import verify
from support.stored import stored, unmeasured, with_manifest, with_table, without_its_fault

EIGHT_HOURS = 8 * 3600 * SECOND


@pytest.fixture
def recording(tmp_path):
    return stored("pool-shrink", tmp_path)


def failures(recording, **options):
    verdict = verify(recording, **options)
    failed = {gate.name: gate.detail for gate in verdict.gates if gate.status == "failed"}
    assert not (failed and (verdict.verified or verdict.exportable or recording.verified))
    return failed


def detail_of_failure(outcome):
    assert outcome.status == "failed"
    return outcome.detail


def shifted(table, columns, where=True):
    for column in columns:
        moved = pc.if_else(where, pc.add(table[column], EIGHT_HOURS), table[column])
        table = table.set_column(table.schema.get_field_index(column), column, moved)
    return table


def fault(manifest):
    return next(action for action in manifest.runs["incident"].actions if action.role == "fault")


def test_a_sound_recording_passes_every_gate_and_says_that_it_was_thinned(recording):
    verdict = verify(recording)
    assert sum(gate.status == "passed" for gate in verdict.gates) == 11
    assert verdict.verified and recording.verified
    assert "chain can't be measured again" in verdict.notes[0]


@pytest.mark.parametrize("table", ["logs", "metrics"])
def test_a_signal_eight_hours_off(recording, table):
    late = with_table(recording, recording.incident, table, shifted(recording.incident.arrow(table), ["time_ns"]))
    assert f"the {table} lie 8.0 hours outside" in detail_of_failure(run_gates.signals(late))


def test_one_services_clock_eight_hours_off(recording):
    spans = recording.incident.arrow("spans")
    spans = shifted(spans, ["start_ns", "end_ns"], pc.equal(spans["service"], "cart"))
    late = unmeasured(with_table(recording, recording.incident, "spans", spans))
    assert "and cart are 28,800 s apart" in failures(late)["signals"]


def test_a_missing_signal(recording):
    silent = with_table(recording, recording.incident, "logs", from_rows("logs", []))
    assert "the incident run has no logs" in detail_of_failure(run_gates.signals(silent))


def test_a_run_that_was_killed_before_its_onset(recording):
    def kill(manifest):
        manifest.complete, manifest.problems = False, ["interrupted"]
        del manifest.runs["incident"].phases["incident"]

    assert "cut short (interrupted)" in failures(unmeasured(with_manifest(recording, kill)))["signals"]


@pytest.mark.parametrize("run", ["incident", "control"])
def test_load_that_fell_behind(recording, run):
    behind = with_manifest(recording, lambda manifest: setattr(manifest.runs[run].pace, "sent", 100))
    assert f"the {run} run sent 100 of" in detail_of_failure(run_gates.load_pace(behind))


def test_a_sick_baseline(recording):
    def start_late(manifest):
        phases = manifest.runs["incident"].phases
        onset = phases["incident"].end_ns - 10 * SECOND
        phases["baseline"] = Window(start_ns=phases["incident"].start_ns, end_ns=onset)
        phases["incident"].start_ns = onset

    assert "before the onset" in failures(with_manifest(recording, start_late))["baseline_healthy"]


def test_a_culprit_that_does_nothing(recording):
    failed = failures(without_its_fault(recording))
    assert set(failed) == {"fault_took_effect", "alert_fired", "chain_agrees"}
    assert "payment, which did no worse than in the baseline" in failed["fault_took_effect"]


def test_an_injection_that_was_not_confirmed(recording):
    idle = with_manifest(recording, lambda manifest: setattr(fault(manifest), "took_effect", False))
    assert "deploy fault on payment did not take effect" in detail_of_failure(cause_gates.fault_took_effect(idle))


def test_an_injector_that_never_reported_is_not_taken_to_have_worked(recording):
    silent = with_manifest(recording, lambda manifest: setattr(fault(manifest), "took_effect", None))
    assert "did not take effect" in detail_of_failure(cause_gates.fault_took_effect(silent))


def test_a_change_that_only_one_run_had(recording):
    def fail_one(manifest):
        next(action for action in manifest.runs["control"].actions if action.role == "change").took_effect = False

    assert "in the control run" in failures(with_manifest(recording, fail_one))["background_ran"]


def test_a_gap_in_the_observations_is_noted(recording):
    gappy = with_manifest(recording, lambda manifest: manifest.runs["control"].gaps.append("a scrape failed"))
    assert "In the control run, a scrape failed." in verify(gappy).notes


def test_damage_that_pages_nobody(recording):
    lax = with_manifest(recording, lambda manifest: [rule.update(above=0.99) for rule in manifest.spec["alerts"]])
    detail = detail_of_failure(cause_gates.alert_fired(lax))
    assert "payment was hit and the damage reached checkout" in detail and "no alert fired" in detail


def test_a_control_that_pages_too(recording):
    sick = with_table(recording, recording.control, "aggregates", recording.incident.arrow("aggregates"))
    assert "fired without the fault too" in detail_of_failure(cause_gates.control_healthy(sick))


@pytest.mark.parametrize(
    ("busy", "alone", "status"), [(0.95, True, "undetermined"), (0.95, False, "passed"), (0.5, True, "passed")]
)
def test_a_surge_that_saturates_the_machine_needs_a_control_beside_it(recording, busy, alone, status):
    def as_surge(manifest):
        incident = manifest.runs["incident"]
        incident.machine_busy, manifest.runs["control"].alone = busy, alone
        next(action for action in incident.actions if action.role == "fault").kind = "surge"

    assert cause_gates.control_healthy(with_manifest(recording, as_surge)).status == status


def test_a_recovery_that_ends_still_broken(recording):
    def end_early(manifest):
        phases = manifest.runs["incident"].phases
        phases["recovery"] = Window(start_ns=phases["incident"].end_ns - 9 * SECOND, end_ns=phases["incident"].end_ns)

    assert "Lengthen phases.recovery" in detail_of_failure(
        cause_gates.revert_healed(with_manifest(recording, end_early))
    )


def test_a_revert_that_failed(recording):
    stuck = with_manifest(recording, lambda manifest: setattr(fault(manifest), "revert_ok", False))
    assert "could not be reverted" in detail_of_failure(cause_gates.revert_healed(stuck))


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        ({"origin": "postgres"}, "the measured origin is payment, but expect has postgres"),
        ({"edges": ["checkout -> payment"]}, "expect requires checkout -> payment, which was not measured"),
        ({"edges": ["payment -> checkout"]}, "checkout -> frontend was measured as required, but expect lacks it"),
    ],
)
def test_a_wrong_or_reversed_expect_fails_and_changes_no_measurement(recording, wrong, message):
    recording = unmeasured(recording)
    before = measure(recording)
    spoiled = with_manifest(recording, lambda manifest: manifest.spec["expect"].update(wrong))
    failed = failures(spoiled)
    assert list(failed) == ["chain_agrees"] and message in failed["chain_agrees"]
    assert measure(spoiled) == before


def test_accepting_the_draft_does_not_make_up_for_a_wrong_expect(recording):
    recording = with_manifest(recording, lambda manifest: manifest.spec["expect"].update(origin="postgres"))
    for person in (False, True):
        accept_label(recording, "somebody", person=person)
        assert "but expect has postgres" in failures(recording)["chain_agrees"]


def test_a_draft_never_vouches_for_itself(recording):
    recording = with_manifest(recording, lambda manifest: manifest.spec.update(expect=None))
    assert [(gate.name, gate.status) for gate in verify(recording).open_gates] == [("chain_agrees", "undetermined")]
    accept_label(recording, "some-model", person=False)
    assert verify(recording).verified


def test_an_edited_label_fails_until_a_person_overrules_and_the_verdict_shows_why(recording):
    path = recording.folder / "label.yaml"
    path.write_text("chain: {origin: checkout, edges: [{cause: checkout, effect: frontend}]}\noverrule: I was there\n")
    assert "the label has checkout" in failures(recording)["chain_agrees"]
    accept_label(recording, "Ana", person=True)
    verdict = verify(recording)
    assert verdict.verified and "Ana overruled" in verdict.describe() and "I was there" in verdict.describe()


def test_a_planted_leak(recording):
    events = recording.incident.arrow("events")
    onset = recording.incident.info.phases["incident"].start_ns
    planted = {"time_ns": onset + SECOND, "entity": "payment", "type": "Warning", "message": "starting pool-shrink"}
    leaky = with_table(
        recording, recording.incident, "events", pa.concat_tables([events, from_rows("events", [planted])])
    )
    assert "the scenario's name" in failures(leaky)["no_leaks"]


def test_a_budget_too_small_for_the_evidence_is_refused_with_one_that_would_do(recording):
    (gate,) = verify(recording, budget=6000).open_gates
    assert (gate.name, gate.status) == ("evidence_kept", "failed")
    kilobytes = int(gate.detail.partition("--budget ")[2].partition("KB")[0])
    assert not failures(recording, budget=kilobytes * 1000)


def as_fault_free(manifest):
    manifest.injected_at, manifest.culprit, manifest.spec["expect"] = [], None, None
    manifest.runs["incident"].actions.remove(fault(manifest))


def test_a_run_with_no_fault_is_verified_only_if_nothing_pages_and_no_chain_is_found(recording):
    recording = unmeasured(with_manifest(recording, as_fault_free))
    assert set(failures(recording)) == {"alert_fired", "chain_agrees"}
    assert verify(without_its_fault(recording)).verified


def test_an_import_is_never_verified_but_exportable_once_its_label_is_accepted(recording):
    def as_import(manifest):
        manifest.source, manifest.spec, manifest.injected_at = "imported", None, []
        del manifest.runs["control"], manifest.runs["incident"].phases["recovery"]

    recording = unmeasured(with_manifest(recording, as_import))
    assert not verify(recording).exportable
    assert accept_label(recording, "some-model", person=False).chain.origin == "payment"
    verdict = verify(recording)
    assert (verdict.verified, verdict.exportable) == (False, True)
