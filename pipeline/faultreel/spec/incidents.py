"""Second incidents: real trouble, drawn from the target's pool, so that the loudest thing needn't be the cause."""

import random

from faultreel.errors import BadInput
from faultreel.spec.actions import Action, BaseAction, Deploy
from faultreel.spec.alerts import AlertRule
from faultreel.spec.fields import Model, Name
from faultreel.spec.loading import Spec
from faultreel.spec.reading import read_document
from faultreel.spec.target import Target

EARLIEST, LATEST = -0.2, 0.15
"""When one may begin, from the onset: as a share of the baseline, and of the incident phase."""


class SecondIncident(Model):
    action: Action
    carrier: Deploy | None = None
    """A harmless deploy to a caller, which puts the trouble inside the traces of the requests that it serves."""
    slows: list[Name] = []
    """Entities whose latency it raises."""
    fails: list[Name] = []
    """Entities whose error rate it raises."""

    def could_fire(self, rule: AlertRule) -> bool:
        if rule.signal == "error_rate":
            return rule.entity in self.fails
        return rule.entity in self.slows + ([] if (rule.signal or "").endswith("_ms") else self.fails)


class Pool(Model):
    incidents: list[SecondIncident]


def draw_incidents(spec: Spec, phases: dict[str, float], chance: random.Random) -> list[BaseAction]:
    """As many as the scenario asks for, each in a place of its own and none on the way from the fault to the page.

    The first has a carrier, if any fits.
    """
    scenario = spec.scenario
    rules = scenario.alerts or spec.target.alerts
    expect = scenario.expect
    origins = {*scenario.injected_at, *([expect.origin] if expect and expect.origin else [])}
    taken = origins | {end for edge in (expect.edges if expect else []) for end in (edge.cause, edge.effect)}
    taken |= {action.service for action in scenario.noise if isinstance(action, Deploy)}
    links = {tuple(action.places) for _, action in scenario.timeline}

    pool = _read_pool(spec.target)
    drawn: list[list[BaseAction]] = []
    chance.shuffle(pool)
    for incident in sorted(pool, key=lambda each: not each.carrier):
        action, carrier = incident.action, incident.carrier
        if carrier and (drawn or carrier.service in origins or not all(map(spec.fits, carrier.patches))):
            continue
        if taken & set(action.places) or (not isinstance(action, Deploy) and tuple(action.places) in links):
            continue
        if origins & {*incident.slows, *incident.fails} or any(map(incident.could_fire, rules)):
            continue
        if isinstance(action, Deploy) and not all(map(spec.fits, action.patches)):
            continue
        taken |= set(action.places)
        at = chance.uniform(EARLIEST * phases["baseline"], LATEST * phases["incident"])
        drawn.append([each.model_copy(update={"at": round(at, 2)}) for each in (action, carrier) if each])
    return [action for actions in drawn[: scenario.distractors.incidents] for action in actions]


def _read_pool(target: Target) -> list[SecondIncident]:
    if not target.incidents:
        raise BadInput(f"the target {target.name} lists no 'incidents'; add some, or set distractors.incidents to 0")
    path = target.folder / target.incidents
    return read_document(path).validate(Pool, {"folder": path.parent}).incidents
