"""Settle all that a scenario leaves to the seed, so that the result alone describes the run."""

import random
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from faultreel.spec.actions import LONG_AGO_SECONDS, BaseAction, Deploy, Flag
from faultreel.spec.incidents import draw_incidents
from faultreel.spec.loading import Spec
from faultreel.spec.patches import Patch, read_patch
from faultreel.spec.scenario import Distractors, Phases, Scenario, default_phases

ONSET_JITTER = 0.08
"""The most that the onset moves, as a share of the baseline."""
ONSET_DECOYS = 2


def resolve(spec: Spec, seed: int, runtime: str, profile: str = "default") -> Scenario:
    """The scenario with its phases, rate, alerts and distractors written out."""
    scenario, target = spec.scenario, spec.target
    chance = random.Random(f"{scenario.name}/{seed}")
    phases = scenario.phases.over(default_phases(runtime, profile))
    if profile == "long":
        phases = {name: max(seconds, phases[name]) for name, seconds in default_phases(runtime, profile).items()}
    # The onset only ever comes later, so that a time which was inside the run stays inside it.
    shift = round(chance.uniform(0, min(ONSET_JITTER * phases["baseline"], phases["warmup"] - 1)), 2)
    phases |= {"baseline": phases["baseline"] + shift, "warmup": phases["warmup"] - shift / 2}

    if scenario.distractors.incidents:
        scenario = scenario.model_copy(update={"noise": [*scenario.noise, *draw_incidents(spec, phases, chance)]})
        spec = replace(spec, scenario=scenario)
    pool = _usable_innocents(spec, chance)
    deploys = list(_draw_deploys(scenario, pool, phases, chance))
    spare = [patch for patch in pool if all(patch not in deploy.patches for deploy in deploys)]
    undeployed = spare[: max(0, scenario.distractors.commits - len(deploys))]
    if oldest := min((action.at for _, action in scenario.timeline if action.is_before_the_window), default=0):
        deploys += _draw_earlier_deploys(undeployed, oldest, chance)
        undeployed = [patch for patch in undeployed if not patch.service]
    stretch = random.Random(f"earlier/{seed}").uniform(1.01, 1.2)
    readers = {flag.name: flag.service for flag in target.flags.harmless} if target.flags else {}

    def settled(actions: list[BaseAction]) -> list[BaseAction]:
        return [each.model_copy(update=settling(each)) for each in actions]

    def settling(action: BaseAction) -> dict[str, object]:
        # Whole days before the window would mark a change as the author's.
        at = round(action.at * stretch) if action.is_before_the_window else action.at
        return {"at": float(at), "service": action.service or readers[action.name]}

    return scenario.model_copy(
        update={
            "target": target.name,
            "phases": Phases(**phases),
            "load": scenario.load.model_copy(update={"rate": scenario.load.rate or target.rate}),
            "alerts": scenario.alerts or target.alerts,
            "distractors": Distractors(commits=0, deploys=0, flags=0),
            "commits": [*scenario.commits, *undeployed],
            "faults": settled([*scenario.faults]),
            "noise": settled([*scenario.noise]),
            "changes": settled([*scenario.changes, *deploys, *_draw_flags(spec, phases, chance)]),
            "remedies": [each.model_copy(update={"do": settled([*each.do])}) for each in scenario.remedies],
        }
    )


def _usable_innocents(spec: Spec, chance: random.Random) -> list[Patch]:
    """The target's harmless patches in a seeded order, without those that clash with the scenario's own."""
    if not spec.target.innocents:
        return []
    files = sorted((spec.target.folder / spec.target.innocents).glob("*.patch"))
    taken = spec.scenario.change_names
    pool = [patch for patch in map(read_patch, files) if patch.name not in taken and spec.fits(patch)]
    chance.shuffle(pool)
    return pool


def _draw_deploys(
    scenario: Scenario, pool: list[Patch], phases: dict[str, float], chance: random.Random
) -> Iterator[Deploy]:
    """One deploy to the place of injection and to each second incident's service, and the rest in pairs.

    The culprit's service is deployed once before the onset and once at it. So are decoys, or counting deploys would
    find the culprit. The earliest deploy is a decoy's too. Where no decoy has two patches, nothing is deployed twice.
    """
    by_service: dict[str, list[Patch]] = defaultdict(list)
    for patch in pool:
        if patch.service:
            by_service[patch.service].append(patch)
    disturbed = {action.service for action in scenario.noise + scenario.changes if not action.is_before_the_window}
    disturbed |= set(scenario.injected_at)
    decoys = sorted((name for name in by_service if name not in disturbed), key=lambda name: len(by_service[name]) < 2)

    def before() -> float:
        return -chance.uniform(0.35, 0.8) * phases["baseline"]

    broken = [action.service for action in scenario.noise if isinstance(action, Deploy)]
    paired = any(len(by_service[name]) > 1 for name in decoys)
    slots = [(name, before()) for name in (scenario.injected_at[:1] if paired else []) + broken]
    for index, name in enumerate(decoys):
        late = chance.uniform(-1, 1) if index < ONSET_DECOYS else chance.uniform(0.05, 0.5) * phases["incident"]
        early = before() if index else -chance.uniform(0.8, 0.95) * phases["baseline"]
        slots += [(name, late), (name, early)] if paired or index != ONSET_DECOYS else [(name, early)]
    left = scenario.distractors.deploys
    for name, at in slots:
        if left and by_service.get(name):
            left -= 1
            yield Deploy(service=name, patches=[by_service[name].pop()], at=round(at, 2))


def _draw_earlier_deploys(patches: list[Patch], oldest: float, chance: random.Random) -> Iterator[Deploy]:
    """Where the scenario's own changes went out long ago, so did innocent ones, or age would tell them apart."""
    for patch in patches:
        if patch.service:
            yield Deploy(service=patch.service, patches=[patch], at=chance.uniform(1.3 * oldest, -LONG_AGO_SECONDS))


def _draw_flags(spec: Spec, phases: dict[str, float], chance: random.Random) -> Iterator[Flag]:
    taken = {action.name for _, action in spec.scenario.timeline if isinstance(action, Flag)}
    free = [flag for flag in spec.target.flags.harmless if flag.name not in taken] if spec.target.flags else []
    for flag in chance.sample(free, min(len(free), spec.scenario.distractors.flags)):
        at = chance.uniform(-0.5 * phases["baseline"], 0.3 * phases["incident"])
        yield Flag(service=flag.service, name=flag.name, value=flag.value, at=round(at, 2))
