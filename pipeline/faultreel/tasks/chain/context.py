"""What stands around the telemetry: lifecycle events, and the feeds of commits, deploys and flag changes."""

import json
import re
from collections import Counter
from collections.abc import Iterable

from faultreel.redaction.scrubbed import ScrubbedRun
from faultreel.redaction.scrubber import LINE_LENGTH
from faultreel.tasks.layout import Record, document, fit, in_time_order, line
from faultreel.tasks.window import TaskWindow, period, stamp
from faultreel.templating import clip

# From most to least: whether a diff keeps its unchanged lines, and its length. All commits get the same.
_DIFF_SIZES = ((True, 200_000), (True, 6000), (True, 3000), (False, 2000), (False, 1000), (False, 400), (False, 0))
_MOST_FILES = 20
_MOST_COMMITS = 2000


class Context:
    def __init__(self, run: ScrubbedRun, window: TaskWindow) -> None:
        self._run, self._window = run, window

    def events(self, allowance: float) -> bytes:
        """Warnings before routine, and the first of each entity's reasons before any repeat."""
        seen: Counter[tuple[str, str]] = Counter()
        ranked: list[tuple[int, int, Record]] = []
        for event in self._rows("events"):
            if event["time_ns"] >= self._window.start:
                seen[event["entity"], event["reason"]] += 1
                turn = seen[event["entity"], event["reason"]]
                ranked.append((turn + 3 * (event["type"] == "Normal"), len(ranked), event))
        records = (_event(event) for *_, event in sorted(ranked))
        return _file({"window": str(self._window)}, "events", records, allowance)

    def deploys(self, allowance: float) -> bytes:
        changes = [row for row in self._rows("changes") if row["kind"] != "flag"]
        return _file(self._heading(changes), "deploys", map(_deploy, reversed(changes)), allowance)

    def flags(self, allowance: float) -> bytes:
        changes = [row for row in self._rows("changes") if row["kind"] == "flag"]
        return _file(self._heading(changes), "changes", map(_flag, reversed(changes)), allowance)

    def commits(self, allowance: float, at_most: float) -> bytes:
        """Diffs shrink to fit `allowance`. Only past `at_most` do commits go: the deployed stay, and the newest."""
        deployed = {change["commit"] for change in self._rows("changes")}
        commits = sorted(self._rows("commits"), key=lambda commit: (commit["sha"] not in deployed, -commit["time_ns"]))
        commits = commits[:_MOST_COMMITS]
        heading = {"repo": "application", "branch": "main", **self._heading(commits)}
        for context, length in _DIFF_SIZES:
            room = (allowance if length else at_most) - len(document(heading, commits=[]))
            kept = fit((_commit(commit, context, length) for commit in commits), room)
            if len(kept) == len(commits):
                break
        return document(heading, commits=in_time_order(kept))

    def _rows(self, table: str) -> list[Record]:
        rows = sorted(self._run.rows(table), key=lambda row: row["time_ns"])
        return [row for row in rows if row["time_ns"] < self._window.end]

    def _heading(self, rows: list[Record]) -> Record:
        return {"window": period(min([self._window.start, *(row["time_ns"] for row in rows)]), self._window.end)}


def _when_and_who(row: Record, column: str = "entity") -> Record:
    return {"timestamp": stamp(row["time_ns"]), "service": row[column]}


def _event(event: Record) -> Record:
    texts = {key: clip(event[key], LINE_LENGTH) for key in ("type", "object", "reason", "message")}
    optional = {"node": event["node"], "count": event["count"] if event["count"] > 1 else 0}
    return _when_and_who(event) | texts | {key: value for key, value in optional.items() if value}


def _deploy(change: Record) -> Record:
    kind, old, new = change["kind"], change["old"], change["new"]
    version = change["commit"][:7] or (new if kind == "deploy" else None)  # an import's deploy may name no commit
    record = _when_and_who(change) | {"commit_sha": change["commit"] or None, "version": version, "rollout": "100%"}
    if kind == "config":
        return record | {"note": f"{change['key']} set to {new}" + (f" (was {old})" if old else "")}
    return record | ({"note": kind} if kind != "deploy" else {})


def _flag(change: Record) -> Record:
    values = {"from": _value(change["old"]), "to": _value(change["new"])}
    return _when_and_who(change) | {"flag": change["key"], **values, "actor": change["actor"]}


def _commit(commit: Record, context: bool, length: int) -> Record:
    sweeping = len(commit["files"]) > _MOST_FILES  # one that imports the whole source would crowd out the changes
    record = _when_and_who(commit, "service") | {
        "sha": commit["sha"],
        "author": commit["author"],
        "message": clip(commit["message"], 600 if context else 120),
        "files_changed": ["..."] if sweeping else commit["files"],
    }
    if length and not sweeping:
        dropped = "index |diff --git " + ("" if context else "| |--- ")
        record["diff"] = clip(re.sub(rf"(?m)^(?:{dropped}).*\n", "", commit["diff"]), length)
    return record


def _file(heading: Record, key: str, records: Iterable[Record], allowance: float) -> bytes:
    kept = fit(records, allowance - len(document(heading, **{key: []})))
    return document(heading, **{key: in_time_order(kept)})


def _value(text: str) -> object:
    try:
        return json.loads(line(json.loads(text)))
    except ValueError:
        return text or None
