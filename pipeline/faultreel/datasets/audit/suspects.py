"""Scripts that don't reason. Each ranks a task's entities as suspects for the origin, and never sees the truth.

Scripts may be added here, and never weakened or removed: a dataset's published audit rests on them.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from operator import attrgetter

from faultreel.datasets.audit.critical_paths import critical_paths
from faultreel.datasets.audit.symptoms import ERRORS, LATENCY, ONSET_SLACK_S, Call, Jump, Symptoms
from faultreel.tasks.chain.evidence.files import Row

Ranking = tuple[str, list[str]]  # a script's name, and its suspects, best first

# These families use only the order or the counts of rows, so on a fair dataset they do no better than chance.
BLIND_FAMILIES = ("order", "count")

_CAUSE_WORDS = re.compile(
    r"exhaust|saturat|limit|too many|out of|oom|evict|pressure|throttl|full|lock|leak|slow|pool|expired|panic|"
    r"exception|traceback|crash|killed|backlog|overload|corrupt|denied",
    re.IGNORECASE,
)
_VICTIM_WORDS = re.compile(r"upstream|downstream|call|time[d ]*out|deadline|unavailable|retry|50[234]", re.IGNORECASE)
_RISKY_WORDS = re.compile(
    r"pool|time[d ]*out|retr(y|ies)|cach|ttl|limit|lock|index|quer(y|ies)|batch|concurren|memory|connection|probe|"
    r"replica|sleep|sync|transaction|thread|worker|buffer",
    re.IGNORECASE,
)


def rank_suspects(symptoms: Symptoms) -> dict[tuple[str, str], list[str]]:
    """Every script's ranking, by family and name."""
    families = {
        "order": _by_order,
        "count": _by_count,
        "metric": _by_metrics,
        "warning": _by_warnings,
        "span": _by_spans,
        "page": _by_paged_traces,
        "path": _by_critical_paths,
        "change": _by_changes,
        "words": _by_words,
        "map": _by_map,
    }
    spell = symptoms.workdir.map.spell
    return {
        (family, name): [entity for entity in map(spell, dict.fromkeys(suspects)) if entity in symptoms.graph]
        for family, scripts in families.items()
        for name, suspects in scripts(symptoms)
    }


def _files(symptoms: Symptoms) -> dict[str, list[Row]]:
    names = ("metrics", "logs", "spans", "patterns", "events", "commits", "deploys", "flags")
    return {name: getattr(symptoms.workdir, name) for name in names}


def _by_order(symptoms: Symptoms) -> Iterator[Ranking]:
    service_map = symptoms.workdir.map
    columns = {name: [row.entity for row in rows] for name, rows in _files(symptoms).items()}
    columns |= {"services": list(service_map.services), "map-edges": [callee for _, callee in service_map.calls]}
    for name, entities in columns.items():
        yield f"first-row-of-{name}", entities
        yield f"last-row-of-{name}", entities[::-1]


def _by_count(symptoms: Symptoms) -> Iterator[Ranking]:
    columns = {f"rows-of-{name}": [row.entity for row in rows] for name, rows in _files(symptoms).items()}
    columns["rows-in-all"] = [entity for entities in columns.values() for entity in entities]
    columns["metric-names"] = [entity for entity, _ in symptoms.workdir.series]
    for name, entities in columns.items():
        ranking = _highest((entity, 1) for entity in entities)
        yield f"most-{name}", ranking
        yield f"fewest-{name}", ranking[::-1]
    sharers = Counter(metric for _, metric in symptoms.workdir.series)
    yield "most-unshared-metric-names", _highest((e, 1) for e, m in symptoms.workdir.series if sharers[m] == 1)


def _by_metrics(symptoms: Symptoms) -> Iterator[Ranking]:
    rises = [jump for jump in symptoms.jumps if jump.rise > 0]
    groups = {
        "metric": symptoms.jumps,
        "tenfold": [jump for jump in symptoms.jumps if jump.ratio >= 10],
        "error": [jump for jump in rises if ERRORS.search(jump.metric)],
        "latency": [jump for jump in rises if LATENCY.search(jump.metric)],
        "resource": [jump for jump in rises if not ERRORS.search(jump.metric) and not LATENCY.search(jump.metric)],
    }
    for group, jumps in groups.items():
        yield f"earliest-{group}-jump", _earliest(symptoms, jumps)
        for size in ("ratio", "rise", "deviations"):
            ranked = sorted(jumps, key=lambda jump: -abs(getattr(jump, size)))
            yield f"largest-{group}-jump-by-{size}", [jump.entity for jump in ranked]
    yield "most-metric-jumps", _highest((jump.entity, 1) for jump in symptoms.jumps)


def _by_warnings(symptoms: Symptoms) -> Iterator[Ranking]:
    workdir = symptoms.workdir
    warnings = [row for row in workdir.logs if row.bad]
    patterns = [row for row in workdir.patterns if row.bad]
    groups = {
        "warning": warnings,
        "error-log": [row for row in warnings if row.fields["severity_text"] == "ERROR"],
        "negative-pattern": patterns,
        "new-pattern": [row for row in patterns if row.fields["growth"] >= 0.9 * row.fields["count"]],
        "warning-event": [row for row in workdir.events if row.bad],
    }
    for group, rows in groups.items():
        yield f"earliest-{group}", _earliest(symptoms, rows)
        recent = (row for row in rows if row.time >= symptoms.onset - ONSET_SLACK_S)
        yield f"earliest-{group}-near-onset", _earliest(symptoms, recent)
        yield f"deepest-{group}", _deepest(symptoms, (row.entity for row in rows))
        yield f"commonest-{group}", _highest((row.entity, row.fields.get("growth", 1)) for row in rows)
    yield "earliest-pattern", _earliest(symptoms, workdir.patterns)
    yield "earliest-event", _earliest(symptoms, workdir.events)


def _by_spans(symptoms: Symptoms) -> Iterator[Ranking]:
    yield from _by_calls(symptoms, symptoms.late_calls)
    callers = {caller for _, caller in symptoms.bad_calls}
    yield "end-of-bad-calls", _highest((callee, 1) for callee, _ in symptoms.bad_calls if callee not in callers)


def _by_paged_traces(symptoms: Symptoms) -> Iterator[Ranking]:
    for name, suspects in _by_calls(symptoms, symptoms.paged_calls):
        yield f"{name}-in-paged-traces", suspects


def _by_critical_paths(symptoms: Symptoms) -> Iterator[Ranking]:
    paths = critical_paths(symptoms)
    ends = _highest((path[-1], 1) for path in paths)
    yield "commonest-end-of-critical-paths", ends
    # A store or a partner at the end is often only where a caller's own trouble shows.
    traced = {span.entity for span in symptoms.workdir.spans}
    yield (
        "commonest-traced-end-of-critical-paths",
        _highest(([e for e in path if e in traced][-1], 1) for path in paths),
    )
    on_paths = Counter(entity for path in paths for entity in path)
    on_most = [entity for entity, count in on_paths.items() if count > len(paths) / 2]
    depth = {entity: place for path in paths for place, entity in enumerate(path)}
    yield "deepest-on-most-critical-paths", sorted(on_most, key=lambda entity: -depth[entity])


def _by_calls(symptoms: Symptoms, late: list[Call]) -> Iterator[Ranking]:
    usual = symptoms.usual(attrgetter("own_ms"))
    failed = sorted((call for call in late if call.last_to_fail), key=lambda call: -call.depth)
    for side, blame in (("span", attrgetter("span.entity")), ("peer", attrgetter("blamed"))):
        yield f"deepest-error-{side}", [blame(call) for call in failed]
        yield f"commonest-last-error-{side}", _highest((blame(call), 1) for call in failed)
        yield f"earliest-error-{side}", [blame(call) for call in sorted(failed, key=lambda call: call.span.time)]
        yield f"slowest-{side}", [blame(call) for call in sorted(late, key=lambda call: -call.own_ms)]
        yield f"most-own-time-{side}", _highest((blame(call), call.own_ms) for call in late)
        yield f"most-added-time-{side}", _highest((blame(call), call.own_ms - usual[call.operation]) for call in late)


def _by_changes(symptoms: Symptoms) -> Iterator[Ranking]:
    workdir = symptoms.workdir
    for kind, rows in (("deploy", workdir.deploys), ("commit", workdir.commits), ("flag", workdir.flags)):
        latest = sorted(rows, key=lambda row: -row.time)
        yield f"last-{kind}", [row.entity for row in latest]
        yield f"last-{kind}-before-alert", [row.entity for row in latest if row.time <= workdir.fired_at]
        yield f"last-{kind}-before-onset", [row.entity for row in latest if row.time <= symptoms.onset]
        nearest = [row.entity for row in sorted(rows, key=lambda row: abs(row.time - symptoms.onset))]
        yield f"{kind}-nearest-onset", nearest
        yield f"unwell-{kind}-nearest-onset", [entity for entity in nearest if entity in symptoms.unwell]
    deployed = [commit for row in workdir.deploys if (commit := workdir.commit(row.text))]
    by_size = [row.entity for row in sorted(deployed, key=lambda row: -len(str(row.fields.get("diff", ""))))]
    yield "largest-deployed-diff", by_size
    yield "smallest-deployed-diff", by_size[::-1]


def _by_words(symptoms: Symptoms) -> Iterator[Ranking]:
    workdir = symptoms.workdir
    for name, rows in (("logs", workdir.logs), ("patterns", workdir.patterns), ("events", workdir.events)):
        causes = [row for row in rows if _CAUSE_WORDS.search(row.text)]
        own = [row for row in rows if row.bad and not _VICTIM_WORDS.search(row.text)]
        yield f"cause-words-in-{name}", _highest((row.entity, 1) for row in causes)
        yield f"earliest-cause-word-in-{name}", _earliest(symptoms, (row for row in causes if row.bad))
        yield f"no-victim-words-in-{name}", _highest((row.entity, 1) for row in own)
        yield f"most-named-in-{name}", _highest((workdir.map.mentioned_in(row.text), 1) for row in rows if row.bad)
    deployed = [commit for row in workdir.deploys if (commit := workdir.commit(row.text))]
    for name, rows in (("commits", workdir.commits), ("deployed-commits", deployed)):
        yield f"risky-words-in-{name}", _riskiest(rows, lambda row: row.text)
        yield f"risky-words-in-diffs-of-{name}", _riskiest(rows, _changed_lines)


def _by_map(symptoms: Symptoms) -> Iterator[Ranking]:
    graph, unwell = symptoms.graph, symptoms.unwell
    yield "deepest-unwell", _deepest(symptoms, sorted(unwell))
    ends = [jump for jump in symptoms.jumps if jump.entity in unwell and not unwell & set(graph[jump.entity])]
    yield "unwell-with-well-dependencies", [jump.entity for jump in sorted(ends, key=lambda jump: -jump.ratio)]
    yield "earliest-unwell-with-well-dependencies", _earliest(symptoms, ends)
    yield "most-unwell-dependents", _highest((used, 1) for user, used in graph.edges if user in unwell)
    yield "most-dependents", _highest((used, 1) for _, used in graph.edges)


def _highest(points: Iterable[tuple[str, float]]) -> list[str]:
    totals: dict[str, float] = defaultdict(float)
    for entity, amount in points:
        totals[entity] += amount
    return sorted(totals, key=lambda entity: -totals[entity])


def _earliest(symptoms: Symptoms, rows: Iterable[Row | Jump]) -> list[str]:
    """Ties go to the entity furthest below the pager."""
    return [row.entity for row in sorted(rows, key=lambda row: (row.time, -symptoms.depth.get(row.entity, 0)))]


def _deepest(symptoms: Symptoms, entities: Iterable[str]) -> list[str]:
    return sorted(entities, key=lambda entity: -symptoms.depth.get(entity, 0))


def _riskiest(commits: list[Row], text: Callable[[Row], str]) -> list[str]:
    return [row.entity for row in sorted(commits, key=lambda row: (-len(_RISKY_WORDS.findall(text(row))), -row.time))]


def _changed_lines(commit: Row) -> str:
    return "\n".join(re.findall(r"^[+-].*", str(commit.fields.get("diff", "")), re.MULTILINE))
