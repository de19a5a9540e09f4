"""A label as the grader's ground_truth.json and as the oracle's answer, in the names that the task uses."""

import json
from collections.abc import Iterable

from faultreel.analysis.chain import Chain, Edge
from faultreel.grading.grader import EDGE_PRECISION_THRESHOLD
from faultreel.redaction.scrubber import Scrubber
from faultreel.tasks.layout import Files, Record

_PREFIXES = {"node": ("node",), "resolver": ("dns",), "gateway": ("net",), "store": ("db",), "queue": ("queue",)}


def renamed(chain: Chain, scrubber: Scrubber) -> Chain:
    name = scrubber.name
    edges = [edge.model_copy(update={"cause": name(edge.cause), "effect": name(edge.effect)}) for edge in chain.edges]
    trigger = chain.trigger and name(chain.trigger)
    return chain.model_copy(update={"origin": name(chain.origin), "trigger": trigger, "edges": edges})


def ground_truth(task: str, chain: Chain, culprits: list[str], keywords: Iterable[str], files: Files) -> Record:
    aliases = _aliases(json.loads(files["service_map.json"])["services"])
    named = {chain.origin, *(end for edge in chain.edges for end in edge.pair)}
    return {
        "scenario": task,
        "origin_service": chain.origin,
        "accept_origin_aliases": aliases.get(chain.origin, []),
        "propagation_path": _path(edge for edge in chain.edges if edge.required),
        "blast_radius": sorted(victim.entity for victim in chain.victims if victim.required),
        "edge_overlap_threshold": 1.0,
        "root_cause_keywords": list(dict.fromkeys(keywords)) or [chain.origin],
        "loudest_but_innocent": json.loads(files["alert.json"])["service"],
        "root_cause_culprit_sha": next(iter(culprits), None),
        "edge_precision_threshold": EDGE_PRECISION_THRESHOLD,
        "aliases": {name: spellings for name, spellings in aliases.items() if name in named and spellings},
        "optional_edges": _path(edge for edge in chain.edges if not edge.required),
        "optional_victims": sorted(victim.entity for victim in chain.victims if not victim.required),
        "trigger": chain.trigger,
        "culprits": culprits,
    }


def oracle_answer(truth: Record) -> Record:
    culprit = truth["root_cause_culprit_sha"]
    cause = f"The trouble began in {truth['origin_service']}" + (f", with commit {culprit}" if culprit else "")
    return {
        **{key: truth[key] for key in ("origin_service", "propagation_path", "blast_radius")},
        "root_cause": f"{cause}: {', '.join(truth['root_cause_keywords'])}.",
        **({"culprit_commit": culprit} if culprit else {}),
    }


def _path(edges: Iterable[Edge]) -> list[Record]:
    return [{"from": edge.cause, "to": edge.effect} for edge in edges]


def _aliases(entities: list[Record]) -> dict[str, list[str]]:
    """A name as the source spells it, and with a prefix for its kind. None of them is another entity's name."""
    taken = {entity["name"].lower() for entity in entities}
    aliases = {}
    for entity in entities:
        name = entity["name"]
        prefixed = (f"{prefix}:{name}" for prefix in _PREFIXES.get(entity["kind"], ()))
        aliases[name] = [alias for alias in (name.replace("-", "_"), *prefixed) if alias.lower() not in taken]
    return aliases
