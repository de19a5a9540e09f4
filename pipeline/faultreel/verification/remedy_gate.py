"""The gate for an episode: each remedy was seen to heal, each harmful move to harm, and nothing else to heal."""

from collections.abc import Iterator

import numpy as np

from faultreel.recording.store import Recording, Run
from faultreel.spec.alerts import AlertRule
from faultreel.spec.episode import Effect, branch_name
from faultreel.spec.scenario import Scenario
from faultreel.telemetry.alerts import Readings, alert_rules, readings
from faultreel.verification.verdict import GateResult, pass_unless

_LAST_SECONDS = 2


def remedies_heal(recording: Recording) -> GateResult:
    spec = recording.manifest.spec or {}
    if not spec.get("episode"):
        return GateResult("not applicable", "the scenario has no episode")
    scenario = recording.as_model(Scenario, spec)
    assert scenario.episode
    if missing := sorted(scenario.branches.keys() - recording.branches.keys()):
        return GateResult("undetermined", f"there is no branch for {', '.join(missing)}. Record it with its control.")
    listed = {branch_name(moves): effect for effect, moves in scenario.episode.responses}
    problems = [
        f"{name} {problem}"
        for name, effect in listed.items()
        for problem in _problems(recording.branches.get(name, recording.incident), effect, alert_rules(recording))
    ]
    advice = "Change the episode's lists or its respond_at, or lengthen phases.recovery."
    return pass_unless(
        problems, advice, "; ".join(f"{name} {effect}" for name, effect in listed.items()) or "no remedy"
    )


def _problems(run: Run, effect: Effect, rules: list[AlertRule]) -> Iterator[str]:
    """A branch's recovery phase begins with its moves."""
    for action in run.info.actions:
        if action.role == "remedy" and not action.took_effect:
            yield f"could not be done ({action.detail})"
    if not any(readings(run, rule, "incident").breached[-_LAST_SECONDS:].any() for rule in rules):
        yield "came while no rule was breached"
    after = [readings(run, rule, "recovery") for rule in rules]
    unwell = any(each.breached[-1:].any() or np.isnan(each.values[-1:]).any() for each in after)
    if unwell == (effect == "heals"):
        yield "did not heal" if unwell else "healed, and is not listed as a remedy"
    elif effect == "harms" and not any(_is_worse(each, readings(run, each.rule, "incident")) for each in after):
        yield "left no rule worse than it had been"


def _is_worse(after: Readings, before: Readings) -> bool:
    """An entity that has gone silent is worse too."""
    last = float(after.values[-1])
    return bool(np.isnan(last)) or (last > before.worst if after.rule.above is not None else last < before.worst)
