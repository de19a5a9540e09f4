"""What to remove from one recording: its target's rules, and what its own data tells."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

import pyarrow as pa
import pyarrow.compute as pc

from faultreel.capture.conventions import stem
from faultreel.errors import BadInput
from faultreel.paths import BUNDLED
from faultreel.recording.store import Recording, Run
from faultreel.redaction.host import HOME_FOLDER
from faultreel.spec.target import Scrub, Target, load_target
from faultreel.telemetry.topology import entity_names

INJECTION = re.compile(
    r"(?:(?<!de)fault|failure)[\W_]?inject(?:ion|or|ed|ing)?s?"
    r"|inject(?:ed|ing)[\W_](?:fault|failure|delay|latency|error)s?",
    re.IGNORECASE,
)
LOOKAHEAD = 4000
"""How far a rule reads, and how far past a cut, so that a secret which lies across it is still recognised."""
_FLAG_CONVENTION = r"feature[_.]flag"
_FLAG_NAME_KEYS = pa.array(["feature_flag.key", "feature_flag_key"])
_NOBODY_IN_PARTICULAR = {"root", "app", "node", "user", "admin", "nobody", "nonroot", "service", "worker", "runner"}


@dataclass(frozen=True, eq=False)
class Rules:
    entities: frozenset[str]  # those that a task may show
    hidden_entities: frozenset[str]
    hides_flag_changes: bool
    spans: re.Pattern[str]
    logs: re.Pattern[str]
    metrics: re.Pattern[str]
    attributes: re.Pattern[str]
    rewrites: list[tuple[re.Pattern[str], str]]
    erased: re.Pattern[str]  # names of flags and of the machine's users, wherever they stand
    giveaways: re.Pattern[str]


@lru_cache(maxsize=4)
def rules_for(recording: Recording) -> Rules:
    run = recording.incident
    listed, names = run.frame("entities", ["name", "kind"]), entity_names(run)
    target = _target_of(recording, names)
    scrub = target.scrub if target else Scrub()
    unwanted = {stem(name) for name in scrub.entities}
    hidden = {name for name in names if stem(name) in unwanted} | set(scrub.entities)
    hidden |= set(listed["name"][listed["kind"] == "monitor"])

    ordinary = {name.lower() for name in names}
    flags = whole_words(name for name in _flag_names(run) if name.lower() not in ordinary)
    users = whole_words(name for name in _user_names(run) if name.lower() not in ordinary | _NOBODY_IN_PARTICULAR)
    rewrites = [(any_of([rewrite.pattern]), rewrite.to) for rewrite in scrub.rewrites]
    # A bogus host that a rule rewords is no entity of its own, though the calls to it stay.
    reworded = {name for name in names if any(pattern.fullmatch(name) for pattern, _ in rewrites)}
    return Rules(
        entities=frozenset(names - hidden - reworded),
        hidden_entities=frozenset(hidden),
        hides_flag_changes=bool(target and target.flags and target.flags.entity in hidden),
        spans=any_of([*scrub.spans, _FLAG_CONVENTION]),
        logs=any_of([*scrub.logs, *flags, _FLAG_CONVENTION]),
        metrics=any_of([*scrub.metrics, *flags, _FLAG_CONVENTION]),
        attributes=any_of([*scrub.attributes, *flags, _FLAG_CONVENTION]),
        rewrites=rewrites,
        erased=any_of([*flags, *users]),
        giveaways=any_of(scrub.giveaways),
    )


def any_of(patterns: Iterable[str]) -> re.Pattern[str]:
    try:
        return re.compile("|".join(f"(?:{pattern})" for pattern in patterns) or r"\A(?!)", re.IGNORECASE)
    except re.error as error:
        raise BadInput(f"A scrub rule of the target is not a regular expression ({error}). Correct it.") from None


def whole_words(words: Iterable[str]) -> list[str]:
    return [rf"(?<![a-z0-9]){re.escape(word)}(?![a-z0-9])" for word in sorted(words, key=lambda w: (-len(w), w))]


def _target_of(recording: Recording, names: set[str]) -> Target | None:
    """An import has no target, but is a bundled one's data when it has most of its names from that one."""
    if recording.manifest.target:
        return recording.as_model(Target, recording.manifest.target)
    stems = {stem(name) for name in names}
    targets = [load_target(path.stem) for path in sorted((BUNDLED / "targets").glob("*.yaml"))]

    def shared(target: Target) -> int:
        return len(stems & {stem(name) for name in (*target.entity_names, *target.scrub.entities)})

    closest = max(targets, key=shared, default=None)
    return closest if closest and shared(closest) >= min(len(stems) / 2, 6) else None


def _flag_names(run: Run) -> set[str]:
    names: set[str] = set()
    for table, column in (("spans", "events"), *((table, "attributes") for table in ("spans", "logs", "metrics"))):
        for part in run.coded(table, column):
            attributes = part.flatten().field("attributes") if column == "events" else part
            names_flag = pc.is_in(attributes.keys.dictionary, _FLAG_NAME_KEYS).take(attributes.keys.indices)
            names.update(attributes.items.filter(names_flag).unique().to_pylist())
    return {name for name in names if len(name or "") > 2}


def _user_names(run: Run) -> set[str]:
    resources = _distinct(run, "spans", "resource") | _distinct(run, "logs", "resource")
    owners = {json.loads(resource or "{}").get("process.owner") for resource in resources}
    homes = {name for text in resources | _distinct(run, "processes", "command") for name in HOME_FOLDER.findall(text)}
    return {name for name in owners | homes if isinstance(name, str) and len(name) > 2}


def _distinct(run: Run, table: str, column: str) -> set[str]:
    return {value for part in run.coded(table, column) for value in part.dictionary.to_pylist()}
