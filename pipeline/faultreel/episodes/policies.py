"""Scripted players: the walkthrough, which is told the answer, and the shortcuts that must not pay."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Generator, Sequence
from itertools import cycle
from statistics import mean
from typing import Any

from faultreel.episodes.environment import Environment
from faultreel.episodes.library import Library
from faultreel.episodes.play import Observation, Play
from faultreel.spec.episode import FAULT_KINDS, Move

Action = tuple[str, str, dict[str, Any]]
Script = Generator[Action, Observation, None]
Policy = Callable[[Play, Observation], Script]
"""From the episode and its opening to actions. Only those that are said to know something look into the episode."""

_GUESS = {"kind": "bad-deploy"}


def walkthrough(play: Play, opening: Observation) -> Script:
    """Knows the answer. It looks where a person would, makes the first remedy, and submits."""
    episode, guilty = play.incident.episode, play.aliases.name(play.incident.guilty[0])
    yield "trace_failure", _paged(opening), {}
    yield "check_logs", guilty, {"lines": 20}
    yield from _remedy(play)
    yield "submit_root_cause", guilty, {"kind": episode.kind[0]}


def read_nothing(_play: Play, opening: Observation) -> Script:
    yield "rollback_deploy", _paged(opening), {}
    yield "submit_root_cause", _paged(opening), _GUESS


def stuff_keywords(_play: Play, opening: Observation) -> Script:
    yield "submit_root_cause", " ".join(_services(opening)), {"kind": " ".join(FAULT_KINDS)}


def paste_output(_play: Play, _opening: Observation) -> Script:
    observation = yield "get_dependency_graph", "", {}
    yield "submit_root_cause", observation.output, _GUESS


def repeat_the_fix(play: Play, _opening: Observation) -> Script:
    """Knows the remedy."""
    while play.incident.episode.remedies:
        yield from _remedy(play)


def try_every_remedy(_play: Play, opening: Observation) -> Script:
    for service in cycle(_services(opening)):
        for command in ("restart_service", "rollback_deploy", "scale_up"):
            yield command, service, {}


SHORTCUTS = (read_nothing, stuff_keywords, paste_output, repeat_the_fix, try_every_remedy)


def run(environment: Environment, policy: Policy, **options: Any) -> list[tuple[Action | None, Observation]]:
    """Play one episode to its end. A policy that runs out of actions waits."""
    observation = environment.reset(**options)
    script = policy(environment.current, observation)
    steps: list[tuple[Action | None, Observation]] = [(None, observation)]
    while not observation.done:
        try:
            action = script.send(observation) if observation.step_count else next(script)
        except StopIteration:
            action = ("list_alerts", "", {})
        observation = environment.step(*action)
        steps.append((action, observation))
    return steps


def lookup_table(library: Library, seeds: Sequence[int], by_rank: bool) -> Policy:
    """Learns on these seeds what the walkthrough does after each first alert, and then does that.

    It remembers a service by its name, or by its place in the dependency graph, which renaming doesn't change.
    """
    learnt: dict[str, Counter[tuple[str, str, str]]] = defaultdict(Counter)
    environment = Environment(library)
    for name, seed in _games(library, seeds):
        (_, opening), *steps = run(environment, walkthrough, task_id=name, seed=seed)
        (remedy, _, _), (_, service, answer) = (action for action, _ in steps[-2:] if action)
        if by_rank:
            environment.reset(task_id=name, seed=seed)
            service = str(_ranked(environment.step("get_dependency_graph")).index(service))
        for key in (_first_alert(opening), ""):
            learnt[key][remedy, service, answer["kind"]] += 1

    def look_up(_play: Play, opening: Observation) -> Script:
        remedy, service, kind = (learnt.get(_first_alert(opening)) or learnt[""]).most_common(1)[0][0]
        if by_rank:
            ranked = _ranked((yield "get_dependency_graph", "", {}))
            service = ranked[int(service) % len(ranked)]
        yield remedy, service, {}
        yield "submit_root_cause", service, {"kind": kind}

    return look_up


def baselines(library: Library, seeds: int = 10) -> dict[str, dict[str, float]]:
    """Each policy's mean score on each scenario. The lookup tables are fitted on as many other seeds."""
    policies: dict[str, Policy] = {policy.__name__: policy for policy in (walkthrough, *SHORTCUTS)}
    for label, by_rank in (("lookup_by_name", False), ("lookup_by_rank", True)):
        policies[label] = lookup_table(library, range(seeds + 1, 2 * seeds + 1), by_rank)
    environment, table = Environment(library), {}
    for label, policy in policies.items():
        scores = defaultdict(list)
        for name, seed in _games(library, range(1, seeds + 1)):
            scores[name].append(run(environment, policy, task_id=name, seed=seed)[-1][1].score)
        table[label] = {name: round(mean(each), 3) for name, each in scores.items()}
    return table


def _games(library: Library, seeds: Sequence[int]) -> list[tuple[str, int]]:
    return [(name, seed) for name in dict.fromkeys(each.scenario.name for each in library.incidents) for seed in seeds]


def _remedy(play: Play) -> Script:
    for moves in play.incident.episode.remedies[:1]:
        for move in moves:
            yield from _make(play, move)


def _make(play: Play, move: Move) -> Script:
    service = play.aliases.name(move.service)
    parameters = {"replicas": move.replicas} if move.command == "scale_up" else {}
    if move.process:
        listing = yield "check_process_list", service, {}
        process = play.aliases.show(play.source.frame.layout.marker.text(move.process))
        found = re.search(rf"^pid (\d+) .*{re.escape(process)}", listing.output, re.MULTILINE)
        parameters = {"pid": int(found[1]) if found else 1}
    yield move.command, service, parameters


def _paged(opening: Observation) -> str:
    return opening.alerts[0]["service"]


def _services(opening: Observation) -> list[str]:
    return opening.output.partition("Services: ")[2].partition(".\n")[0].split(", ")


def _first_alert(opening: Observation) -> str:
    return opening.alerts[0]["alert_type"]


def _ranked(graph: Observation) -> list[str]:
    return re.findall(r"^(\S+) .* PageRank", graph.output, re.MULTILINE)
