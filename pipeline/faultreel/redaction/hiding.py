"""Which rows of a run an agent may see."""

import re
from collections.abc import Callable
from functools import lru_cache

import numpy as np
import pyarrow as pa

from faultreel.recording.schemas import SCHEMAS
from faultreel.recording.store import Run
from faultreel.redaction.rules import LOOKAHEAD, Rules
from faultreel.telemetry.arrays import Mask, as_dictionary, follow_to_end

_VALUES_REMEMBERED = 100_000


@lru_cache(maxsize=32)
def shown_rows(run: Run, table: str, rules: Rules) -> Mask:
    """All but those that are about a hidden entity, and those that a rule matches."""

    def having(test: Callable[[str], object], *columns: str) -> Mask:
        texts = run.arrow(table, columns, categorical=True)
        return np.asarray(np.any([_passing(test, column) for column in texts.columns], axis=0))

    def matching(pattern: re.Pattern[str], *columns: str) -> Mask:
        return having(lambda text: pattern.search(text, 0, LOOKAHEAD), *columns)

    owners = ["name"] if table == "entities" else {"service", "entity", "peer"}.intersection(SCHEMAS[table].names)
    if table == "commits" or not owners:
        return np.ones(run.count(table), bool)
    hidden = having(rules.hidden_entities.__contains__, *owners)
    match table:
        case "spans":
            hidden |= matching(rules.spans, "name") | _hidden_by_attribute(run, table, rules)
            hidden = _with_descendants(run, hidden)
        case "logs":
            hidden |= matching(rules.logs, "scope", "event_name", "body")
        case "metrics":
            hidden |= matching(rules.metrics, "name") | _hidden_by_attribute(run, table, rules)
        case "events":
            hidden |= matching(rules.logs, "object", "message")
        case "changes":
            hidden |= having("flag".__eq__, "kind") & (rules.hides_flag_changes | matching(rules.logs, "key"))
    return ~hidden


def _passing(test: Callable[[str], object], texts: pa.Array | pa.ChunkedArray) -> Mask:
    """Each distinct text is tested once."""
    coded = as_dictionary(texts)
    passes: Mask = np.array([bool(test(text)) for text in coded.dictionary.to_pylist()], bool)
    return passes.take(np.asarray(coded.indices))


def _hidden_by_attribute(run: Run, table: str, rules: Rules) -> Mask:
    """Hidden calls, and the metrics that count them. An attribute that is removed anyway hides nothing."""
    parts = [np.zeros(0, bool)]
    hides = lru_cache(_VALUES_REMEMBERED)(lambda value: rules.spans.search(value, 0, LOOKAHEAD))
    for attributes in run.coded(table, "attributes"):
        matches = _passing(hides, attributes.items)
        so_far = np.append(0, np.cumsum(matches & ~_passing(rules.attributes.search, attributes.keys)))
        parts.append(np.diff(so_far[np.asarray(attributes.offsets)]) > 0)
    return np.concatenate(parts)


def _with_descendants(run: Run, hidden: Mask) -> Mask:
    """So that no span loses its parent."""
    parent = run.arrow("spans", ["parent_row"])["parent_row"].to_numpy()
    return hidden[follow_to_end(np.where(hidden | (parent < 0), np.arange(len(parent), dtype=np.int32), parent))]
