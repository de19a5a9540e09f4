"""What stands around the telemetry: lifecycle events, and the feeds of commits, deploys and flag changes."""

import json
import re
from collections import Counter
from collections.abc import Iterable

from faultreel.recording.store import Run
from faultreel.redaction.scrubber import Scrubber
from faultreel.tasks.layout import Record, document, fit, in_time_order, line
from faultreel.tasks.window import TaskWindow, period, stamp
from faultreel.templating import clip

# From most to least: whether a diff keeps its unchanged lines, and its length. All commits get the same.
_DIFF_SIZES = ((True, 200_000), (True, 6000), (True, 3000), (False, 2000), (False, 1000), (False, 400), (False, 0))
_MOST_FILES = 20
_MOST_COMMITS = 2000


class Context:
    def __init__(self, run: Run, window: TaskWindow, scrubber: Scrubber) -> None:
        self._run = run
        self._window = window
        self._scrubber = scrubber

    def events(self, allowance: float) -> bytes:
        """Warnings before routine, and the first of each entity's reasons before any repeat."""
        seen: Counter[tuple[str, str]] = Counter()
        ranked: list[tuple[int, int, Record]] = []
        for event in self._rows("events"):
            about = " ".join((event["object"], event["message"]))
            if event["time_ns"] >= self._window.start and not self._is_hidden(event["entity"], about):
                seen[event["entity"], event["reason"]] += 1
                turn = seen[event["entity"], event["reason"]]
                ranked.append((turn + 3 * (event["type"] == "Normal"), len(ranked), event))
        records = (self._event(event) for *_, event in sorted(ranked))
        return _file({"window": str(self._window)}, "events", records, allowance)

    def deploys(self, allowance: float) -> bytes:
        changes = [
            row for row in self._rows("changes") if row["kind"] != "flag" and self._scrubber.shows(row["entity"])
        ]
        return _file(self._heading(changes), "deploys", map(self._deploy, reversed(changes)), allowance)

    def flags(self, allowance: float) -> bytes:
        shown = not self._scrubber.rules.hides_flag_changes
        changes = [row for row in self._rows("changes") if shown and row["kind"] == "flag"]
        changes = [row for row in changes if not self._is_hidden(row["entity"], row["key"])]
        return _file(self._heading(changes), "changes", map(self._flag, reversed(changes)), allowance)

    def commits(self, allowance: float, at_most: float) -> bytes:
        """Diffs shrink to fit `allowance`. Only past `at_most` do commits go: the deployed stay, and the newest."""
        deployed = {change["commit"] for change in self._rows("changes")}
        commits = sorted(self._rows("commits"), key=lambda commit: (commit["sha"] not in deployed, -commit["time_ns"]))
        commits = commits[:_MOST_COMMITS]
        heading = {"repo": "application", "branch": "main", **self._heading(commits)}
        for context, length in _DIFF_SIZES:
            room = (allowance if length else at_most) - len(document(heading, commits=[]))
            kept = fit((self._commit(commit, context, length) for commit in commits), room)
            if len(kept) == len(commits):
                break
        return document(heading, commits=in_time_order(kept))

    def _rows(self, table: str) -> list[Record]:
        rows: list[Record] = self._run.arrow(table).sort_by("time_ns").to_pylist()
        return [row for row in rows if row["time_ns"] < self._window.end]

    def _heading(self, rows: list[Record]) -> Record:
        return {"window": period(min([self._window.start, *(row["time_ns"] for row in rows)]), self._window.end)}

    def _is_hidden(self, entity: str, text: str) -> bool:
        return not self._scrubber.shows(entity) or bool(self._scrubber.rules.logs.search(text))

    def _event(self, event: Record) -> Record:
        text = self._scrubber.text
        record = {
            "timestamp": stamp(event["time_ns"]),
            "service": self._scrubber.name(event["entity"]),
            **{key: text(event[key]) for key in ("type", "object", "reason", "message")},
        }
        optional = {"node": self._scrubber.name(event["node"]), "count": event["count"] if event["count"] > 1 else 0}
        return record | {key: value for key, value in optional.items() if value}

    def _deploy(self, change: Record) -> Record:
        record = {
            "timestamp": stamp(change["time_ns"]),
            "service": self._scrubber.name(change["entity"]),
            "commit_sha": change["commit"] or None,
            "version": change["commit"][:7] or self._version(change),
            "rollout": "100%",
        }
        if change["kind"] == "config":
            key, old, new = self._setting(change)
            return record | {"note": f"{key} set to {new}" + (f" (was {old})" if old else "")}
        return record | ({"note": change["kind"]} if change["kind"] != "deploy" else {})

    def _version(self, change: Record) -> str | None:
        """An import's deploy may name no commit."""
        return self._scrubber.text(change["new"]) if change["kind"] == "deploy" else None

    def _flag(self, change: Record) -> Record:
        key, old, new = self._setting(change)
        return {
            "timestamp": stamp(change["time_ns"]),
            "service": self._scrubber.name(change["entity"]),
            "flag": key,
            "from": _value(old),
            "to": _value(new),
            "actor": self._scrubber.author(change["actor"]),
        }

    def _setting(self, change: Record) -> list[str]:
        values = (self._scrubber.text(change[end], key=change["key"]) for end in ("old", "new"))
        return [self._scrubber.text(change["key"]), *values]

    def _commit(self, commit: Record, context: bool, length: int) -> Record:
        text = self._scrubber.text
        # A commit that imports the whole source would crowd out the changes.
        sweeping = len(commit["files"]) > _MOST_FILES
        diff = re.sub(r"(?m)^(?:index |diff --git ).*\n", "", commit["diff"])
        if sweeping or not length:
            diff = ""
        elif context:
            diff = text(diff, length)
        else:  # scrubbed first, since an unchanged line may be what shows that a changed one is a secret
            diff = clip(re.sub(r"(?m)^(?: |--- ).*\n", "", text(diff, 10 * length)), length)
        return {
            "timestamp": stamp(commit["time_ns"]),
            "service": self._scrubber.name(commit["service"]),
            "sha": commit["sha"],
            "author": self._scrubber.author(commit["author"]),
            "message": text(commit["message"], 600 if context else 120),
            "files_changed": ["..."] if sweeping else [text(path) for path in commit["files"]],
            **({"diff": diff} if length and not sweeping else {}),
        }


def _file(heading: Record, key: str, records: Iterable[Record], allowance: float) -> bytes:
    kept = fit(records, allowance - len(document(heading, **{key: []})))
    return document(heading, **{key: in_time_order(kept)})


def _value(text: str) -> object:
    try:
        return json.loads(line(json.loads(text)))
    except ValueError:
        return text or None
