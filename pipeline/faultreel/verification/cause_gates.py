"""Gates that show the fault caused the incident: well before it, paged with it, well without it and after it."""

import numpy as np

from faultreel.analysis.chain import Chain
from faultreel.analysis.measurement import measure
from faultreel.recording.manifest import Action
from faultreel.recording.schemas import SECOND
from faultreel.recording.store import Recording
from faultreel.runtimes.machine import SATURATED
from faultreel.telemetry.alerts import alert_rules, fired, paging_alert, readings, threshold_text, value_text
from faultreel.verification.verdict import GateResult, pass_unless

_NO_FAULT = GateResult("not applicable", "no fault was injected")


def baseline_healthy(recording: Recording) -> GateResult:
    rules = alert_rules(recording)
    if not rules and recording.manifest.suspects:
        return GateResult("not applicable", "there is no alert rule")
    if not rules:
        fix = "" if recording.manifest.source == "imported" else ". Add one under `alerts`."
        return GateResult("undetermined", f"there is no alert rule to judge it by{fix}")
    sick = [
        f"{each.rule.name} was at {value_text(each.rule, each.worst)} before the onset ({threshold_text(each.rule)})"
        for each in (readings(recording.incident, rule, "baseline") for rule in rules)
        if each.alert() or each.breached.sum() > len(each.values) / 2
    ]
    advice = "Lower the load or the noise, lengthen the warm-up, or raise the threshold."
    return pass_unless(sick, advice, "no rule fired before the onset")


def fault_took_effect(recording: Recording) -> GateResult:
    if recording.is_fault_free or recording.manifest.source == "imported":
        return _NO_FAULT
    if idle := [_named(action, action.detail) for action in _faults(recording) if not action.took_effect]:
        return pass_unless(
            [f"{each} did not take effect" for each in idle], "Check its settings, and the entity's logs.", ""
        )
    if recording.manifest.suspects:
        return GateResult("passed", "each fault was applied") if _faults(recording) else _NO_FAULT
    measurement, places = measure(recording), " and ".join(recording.manifest.injected_at)
    if measurement.chain and measurement.chain.first_signal:
        return GateResult("passed", measurement.chain.first_signal.summary)
    others = ", ".join(each.entity for each in measurement.degraded)
    problem = f"the fault was applied to {places}, which did no worse than in the baseline and the control"
    problem += f" (what degraded was {others}, with no measured path from it)" if others else ""
    return pass_unless(
        [problem], "Make the fault stronger, or give the operation that it harms more weight in the load.", ""
    )


def alert_fired(recording: Recording) -> GateResult:
    alert, reported_by = paging_alert(recording), (recording.manifest.spec or {}).get("reported_by")
    if recording.manifest.suspects and reported_by != "alert" and not alert:
        return GateResult("not applicable", "nothing paged, and nothing had to")
    if alert:
        after = (alert.fired_ns - recording.incident.info.phases["incident"].start_ns) / SECOND
        paged = f"{alert.rule.name} fired {after:.0f} s after the onset: {alert.summary}"
        return pass_unless([paged] * recording.is_fault_free, "With no fault nothing may page: lower the noise.", paged)
    if recording.is_fault_free:
        return GateResult("passed", "no fault, and nothing paged")
    if recording.manifest.source == "imported":
        return GateResult(
            "undetermined", "no entity's errors or latency doubled for long enough to page. Check --onset."
        )
    rules = [readings(recording.incident, rule, "incident") for rule in alert_rules(recording)]
    nearest = [f"{r.rule.name} reached {value_text(r.rule, r.worst)} ({threshold_text(r.rule)})" for r in rules]
    story = _how_far(measure(recording).chain, {each.rule.entity for each in rules})
    advice = "Strengthen or lengthen the fault, give its path more weight in the load, or add a rule on a victim."
    return pass_unless([*story, "no alert fired", *nearest], advice)


def control_healthy(recording: Recording) -> GateResult:
    control, alert = recording.control, paging_alert(recording)
    if control is None:
        return _NO_FAULT if recording.is_fault_free else GateResult("undetermined", "there is no control run")
    busy = recording.incident.info.machine_busy or 0
    if busy > SATURATED and control.info.alone and any(action.kind == "surge" for action in _faults(recording)):
        doubt = f"the machine was {busy:.0%} busy under the surge, with no control beside it, and may be what gave way"
        return GateResult("undetermined", f"{doubt}. Lower the rates, or record on a quieter machine.")
    rules = [alert.rule] if alert else alert_rules(recording)
    alerts = [each for rule in rules for phase in ("baseline", "incident") if (each := fired(control, rule, phase))]
    problems = [f"{each.rule.name} fired without the fault too: {each.summary}" for each in alerts[:1]]
    advice = "Something else pages: lower the noise or the load, or page on a signal that only the fault moves."
    return pass_unless(
        problems, advice, f"{', '.join(rule.name for rule in rules) or 'It'} stayed quiet without the fault"
    )


def revert_healed(recording: Recording) -> GateResult:
    if recording.is_fault_free:
        return _NO_FAULT
    if stuck := [_named(action) for action in _faults(recording) if action.revert_ok is False]:
        return pass_unless([f"{each} could not be reverted" for each in stuck], "Run `faultreel clean`, and try again.")
    alert = paging_alert(recording)
    if recording.manifest.suspects:
        return GateResult("not applicable", "experiments prove the causes, so a rollback need not heal")
    if alert is None or "recovery" not in recording.incident.info.phases:
        return GateResult("undetermined", "no revert was recorded" if alert else "nothing paged, so nothing could heal")
    after = readings(recording.incident, alert.rule, "recovery")
    if not len(after.values) or np.isnan(after.values[-1]):
        return GateResult(
            "undetermined", f"{alert.entity} has no data at the end of the recovery. Lengthen that phase."
        )
    ended = f"{alert.entity} {alert.metric} ended the recovery at {value_text(alert.rule, after.values[-1])}"
    advice = f"The rule is {alert.threshold}. Lengthen phases.recovery. If the harm outlives it, give expect.causes."
    return pass_unless([ended] * bool(after.breached[-1]), advice, ended)


def _faults(recording: Recording) -> list[Action]:
    return [action for action in recording.incident.info.actions if action.role == "fault"]


def _named(action: Action, detail: str = "") -> str:
    return f"the {action.kind} fault on {action.entity}" + (f" ({detail})" if detail else "")


def _how_far(chain: Chain | None, watched: set[str]) -> list[str]:
    """Where the damage stopped, short of a page."""
    if chain is None:
        return []
    if reached := sorted(watched & {each.entity for each in chain.victims if each.required}):
        return [f"{chain.origin} was hit and the damage reached {', '.join(reached)}, but too mildly or too briefly"]
    causes = {edge.cause for edge in chain.edges if edge.required}
    last = [each.entity for each in chain.victims if each.entity not in causes]
    return [f"{chain.origin} was hit, but " + (f"{', '.join(last)} absorbed it" if last else "no caller suffered")]
