"""Measure a recording, draft its label, and put it through every gate."""

from faultreel.analysis.files import save
from faultreel.analysis.label import Label
from faultreel.analysis.measurement import MEASUREMENT
from faultreel.recording.store import VERDICT, Recording
from faultreel.tasks.workdir import DEFAULT_BUDGET
from faultreel.verification import cause_gates, run_gates
from faultreel.verification.agreement import chain_agrees, draft_label
from faultreel.verification.remedy_gate import remedies_heal
from faultreel.verification.task_gates import task_gates
from faultreel.verification.verdict import Gate, Outcome, Verdict


def verify(recording: Recording, budget: int | None = DEFAULT_BUDGET) -> Verdict:
    """Writes measurement.json, verdict.json, and label.yaml unless someone has edited or accepted it."""
    recording.check()
    outcomes = {"signals": run_gates.signals(recording)}
    label = Label()
    if run_gates.is_measurable(recording):
        label = draft_label(recording)
        no_leaks, evidence_kept = task_gates(recording, label.chain, budget)
        outcomes |= {
            "load_pace": run_gates.load_pace(recording),
            "background_ran": run_gates.background_ran(recording),
            "baseline_healthy": cause_gates.baseline_healthy(recording),
            "fault_took_effect": cause_gates.fault_took_effect(recording),
            "alert_fired": cause_gates.alert_fired(recording),
            "control_healthy": cause_gates.control_healthy(recording),
            "revert_healed": cause_gates.revert_healed(recording),
            "remedies_heal": remedies_heal(recording),
            "chain_agrees": chain_agrees(recording, label),
            "no_leaks": no_leaks,
            "evidence_kept": evidence_kept,
        }
    else:
        outcomes["chain_agrees"] = Outcome("undetermined", "without a baseline and an incident, nothing was measured")
    verdict = Verdict(
        gates=[Gate(name=name, status=status, detail=detail) for name, (status, detail) in outcomes.items()],
        label_status=label.status,
        labelled_by=label.by,
        imported=recording.manifest.source == "imported",
        notes=_notes(recording),
    )
    # That a small task lacks evidence says nothing against the recording.
    failed = [gate.name for gate in verdict.gates if gate.status == "failed"]
    if failed != ["evidence_kept"] or budget is None or budget >= DEFAULT_BUDGET:
        save(recording.folder / VERDICT, verdict.model_dump_json(indent=2) + "\n")
    return verdict


def _notes(recording: Recording) -> list[str]:
    manifest = recording.manifest
    gaps = [f"In the {name} run, {gap}." for name, run in recording.runs.items() for gap in run.info.gaps]
    notes = [*manifest.notes, *gaps]
    if manifest.thinned:
        if (recording.folder / MEASUREMENT).is_file():
            basis = "Its aggregates and its measured evidence date from before that."
        else:
            basis = "Its aggregates date from before that, but its chain was measured on the traces that are left."
        notes.append(f"This recording was thinned to {manifest.thinned:.0%} of its traces. {basis}")
    if manifest.onset_proposed:
        notes.append("The onset was proposed from the data. If you know it, import again with --onset.")
    return notes
