"""Put a recording through every gate. A verdict is always computed from the tables, and never read back as proof."""

import json

from faultreel.analysis.files import save
from faultreel.analysis.label import Label, current_label
from faultreel.analysis.measurement import MEASUREMENT
from faultreel.analysis.proof import prove
from faultreel.recording.store import VERDICT, Recording
from faultreel.redaction.scrubber import DEFAULT_DISGUISE, Disguise
from faultreel.spec.scenario import Scenario
from faultreel.tasks.budget import DEFAULT_BUDGET
from faultreel.tasks.causes.kind import EVIDENCE, CausesTask
from faultreel.tasks.kinds import task_of, usual_kind
from faultreel.verification import cause_gates, experiment_gates, run_gates
from faultreel.verification.agreement import chain_agrees, draft_label
from faultreel.verification.remedy_gate import remedies_heal
from faultreel.verification.task_gates import task_gates
from faultreel.verification.verdict import Gate, GateResult, Verdict


def verify(recording: Recording, budget: int | None = DEFAULT_BUDGET) -> Verdict:
    """Writes measurement.json, verdict.json, evidence.json, and label.yaml unless someone has edited or accepted it."""
    label = draft_label(recording) if run_gates.is_measurable(recording) else Label()
    verdict = judge_with_task(recording, label, budget)
    # That a small task lacks evidence says nothing against the recording.
    failed = [gate.name for gate in verdict.gates if gate.status == "failed"]
    if failed != ["evidence_kept"] or budget is None or budget >= DEFAULT_BUDGET:
        save(recording.folder / VERDICT, verdict.model_dump_json(indent=2) + "\n")
    task = task_of(usual_kind(recording), recording, budget, DEFAULT_DISGUISE)
    if verdict.verified and isinstance(task, CausesTask) and not recording.manifest.thinned:
        save(recording.folder / EVIDENCE, json.dumps(task.queries, indent=2) + "\n")
    return verdict


def label_to_judge(recording: Recording) -> Label:
    return current_label(recording) if run_gates.is_measurable(recording) else Label()


def judge(recording: Recording, label: Label) -> Verdict:
    """By the gates on the runs and the label, for those who render no task or check their own. It writes nothing."""
    recording.check()
    results = {"signals": run_gates.signals(recording)}
    if run_gates.is_measurable(recording):
        results |= {
            "load_pace": run_gates.load_pace(recording),
            "background_ran": run_gates.background_ran(recording),
            "baseline_healthy": cause_gates.baseline_healthy(recording),
            "fault_took_effect": cause_gates.fault_took_effect(recording),
            "alert_fired": cause_gates.alert_fired(recording),
            "control_healthy": cause_gates.control_healthy(recording),
            "revert_healed": cause_gates.revert_healed(recording),
            "remedies_heal": remedies_heal(recording),
            **_experiment_gates(recording),
            "chain_agrees": chain_agrees(recording, label),
        }
    else:
        results["chain_agrees"] = GateResult("undetermined", "without a baseline and an incident, nothing was measured")
    return Verdict(
        gates=_gates(results),
        label_status=label.status,
        labelled_by=label.by,
        imported=recording.manifest.source == "imported",
        notes=_notes(recording, label),
    )


def judge_with_task(
    recording: Recording, label: Label, budget: int | None, disguise: Disguise = DEFAULT_DISGUISE
) -> Verdict:
    verdict = judge(recording, label)
    if run_gates.is_measurable(recording):
        verdict.gates += _gates(task_gates(task_of(usual_kind(recording), recording, budget, disguise), label))
    return verdict


def _experiment_gates(recording: Recording) -> dict[str, GateResult]:
    if without := recording.incident.info.without:
        by_hand = f"{' and '.join(without)} was left out by hand, so this is not the scenario, and makes no task"
        return {"experiments_ran": GateResult("undetermined", by_hand)}
    if not (recording.manifest.suspects and recording.manifest.complete):
        return {}
    if (proof := prove(recording)) is None:
        return {
            "experiments_ran": GateResult("undetermined", "causes are tested against a control. Record it with one.")
        }
    scenario = recording.as_model(Scenario, recording.manifest.spec)
    assert scenario.expect
    return {
        "experiments_ran": experiment_gates.experiments_ran(recording),
        "harm_shown": experiment_gates.harm_shown(proof),
        "no_harm_left": experiment_gates.no_harm_left(proof),
        "causes_needed": experiment_gates.causes_needed(proof, scenario.expect),
        "causes_complete": experiment_gates.causes_complete(proof),
        "remedies_measured": experiment_gates.remedies_measured(proof, scenario.remedies),
    }


def _gates(results: dict[str, GateResult]) -> list[Gate]:
    return [Gate(name=name, status=status, detail=detail) for name, (status, detail) in results.items()]


def _notes(recording: Recording, label: Label) -> list[str]:
    manifest = recording.manifest
    gaps = [f"In the {name} run, {gap}." for name, run in recording.runs.items() for gap in run.info.gaps]
    notes = [*manifest.notes, *gaps]
    if (manifest.thinned or 1) < 1:
        if recording.can_be_measured:
            basis = "Its aggregates and its outline still count every span."
        elif (recording.folder / MEASUREMENT).is_file():
            basis = "Its chain can't be measured again: it and the aggregates date from before that."
        else:
            basis = "Its aggregates date from before that, but its chain was measured on the traces that are left."
        notes.append(f"This recording was thinned to {manifest.thinned:.0%} of its traces. {basis}")
    if manifest.onset_proposed:
        notes.append("The onset was proposed from the data. If you know it, import again with --onset.")
    return notes + [label.lapsed] * bool(label.lapsed)
