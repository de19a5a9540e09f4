"""Each change of a scenario, as a task's answer spells it."""

from collections import defaultdict

from faultreel.history.plan import History
from faultreel.spec.actions import BaseAction, Deploy, Flag, Surge
from faultreel.spec.scenario import Scenario
from faultreel.spec.settings import deployed_entities, read_settings
from faultreel.spec.target import Target

TRAFFIC = "condition:traffic"


def spell_changes(scenario: Scenario, target: Target, history: History) -> dict[str, list[str]]:
    """By name. What a partner deploys is no commit of ours, and so a condition."""
    source = history.repository.checkout(history.repository.base)
    kinds = target.entities if target.chart else {e: read_settings(source, e).kind for e in deployed_entities(source)}
    spelled: dict[str, list[str]] = defaultdict(list)
    for patch, sha in history.incident.commits:
        spelled[patch.name].append(
            f"condition:{patch.service}" if kinds.get(patch.service or "") == "external" else sha
        )
    for _, action in scenario.timeline:
        if not isinstance(action, Deploy):
            spelled[action.names[0]].append(spell(action, target))
    return {name: list(dict.fromkeys(each)) for name, each in spelled.items()}


def spell(action: BaseAction, target: Target) -> str:
    """For any action but a deploy. An agent can't know the scenario's names, so these come from what it can see."""
    if isinstance(action, Flag) and target.flags and target.flags.entity not in target.scrub.entities:
        return f"flag:{action.name}"
    return TRAFFIC if isinstance(action, Surge) else f"condition:{action.service}"
