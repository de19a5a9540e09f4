"""Vary a scenario by seed beyond its onset and distractors: its load, its noise and the fault's severity."""

import random
from dataclasses import replace

from faultreel.spec.actions import BaseAction, Deploy, Limit, Link
from faultreel.spec.loading import Spec
from faultreel.spec.patches import Patch

LOAD = (0.9, 1.15)
NOISE = (0.6, 1.4)
SEVERITY = (1.0, 1.5)
"""A fault only gets stronger, since its author tuned it to page as written."""


def vary(spec: Spec, seed: int) -> Spec:
    scenario, chance = spec.scenario, random.Random(f"variant/{spec.scenario.name}/{seed}")
    rate = round((scenario.load.rate or spec.target.rate) * chance.uniform(*LOAD), 1)
    wording = {text: chance.choice([text, *others]) for text, others in scenario.severity.items()}
    severity = chance.uniform(*SEVERITY)
    faults = [_reworded(_scaled(fault, severity), wording) for fault in scenario.faults]
    # Times move towards the onset by one factor, which keeps them inside the run and in their order.
    closer = chance.uniform(0.7, 1)
    noise = [
        _scaled(each, chance.uniform(*NOISE)).model_copy(
            update={"at": round(each.at * closer, 2), "lasts": each.lasts and round(each.lasts * closer, 2)}
        )
        if not each.is_before_the_window
        else each
        for each in scenario.noise
    ]
    load = scenario.load.model_copy(update={"rate": rate})
    changes = [_reworded(each, wording) for each in scenario.changes] if scenario.tests_causes else scenario.changes
    varied = {"load": load, "faults": faults, "changes": changes, "noise": noise}
    return replace(spec, scenario=scenario.model_copy(update=varied))


def _scaled(action: BaseAction, factor: float) -> BaseAction:
    if isinstance(action, Link):
        loss = min(1, round(action.loss * factor, 4))
        return action.model_copy(update={"delay": round(action.delay * factor, 4), "loss": loss})
    if isinstance(action, Limit) and action.cpu:
        return action.model_copy(update={"cpu": max(0.005, round(action.cpu / factor, 3))})
    return action


def _reworded(action: BaseAction, wording: dict[str, str]) -> BaseAction:
    if not isinstance(action, Deploy):
        return action
    return action.model_copy(update={"patches": [_reworded_patch(patch, wording) for patch in action.patches]})


def _reworded_patch(patch: Patch, wording: dict[str, str]) -> Patch:
    lines = patch.diff.split("\n")
    for old, new in wording.items():
        lines = [line.replace(old, new) if line.startswith("+") else line for line in lines]
    return patch.model_copy(update={"diff": "\n".join(lines)})
