"""The target's repository as its own team has it: without the partners, the load and what watches the run."""

import re
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from faultreel.history.repository import Repository
from faultreel.recording.store import HISTORY, Recording
from faultreel.redaction.rules import any_of
from faultreel.redaction.scrubber import Scrubber
from faultreel.spec.actions import Surge
from faultreel.spec.scenario import Scenario
from faultreel.spec.settings import deployed_entities, own_files, read_settings
from faultreel.spec.target import Target

_OUTSIDE = ("external", "monitor")


class ScrubbedRepository:
    """Commits keep their recorded shas, which the telemetry names, though their text is scrubbed."""

    def __init__(self, recording: Recording, scrubber: Scrubber) -> None:
        self.files: dict[str, bytes] = {}
        """The text files of the newest commit, by path."""
        self.commits: list[dict[str, Any]] = []
        """Oldest first, as rows of the commits table."""
        self._scrubber, self._hidden, self._outsiders = scrubber, any_of([]), set[str]()
        recorded = recording.incident.arrow("commits").to_pylist()
        if recording.manifest.target:
            with tempfile.TemporaryDirectory() as scratch:
                newest = recorded[-1]["sha"] if recorded else None
                self._read_files(
                    recording, Repository.source_from_bundle(recording.folder / HISTORY, Path(scratch), newest)
                )
        for row in recorded:
            parts = re.split(r"^(?=diff --git )", row["diff"], flags=re.MULTILINE)[1:]
            shown = {
                path: part for path, part in zip(row["files"], parts, strict=False) if not self._hidden.search(path)
            }
            if row["service"] not in self._outsiders and (shown or not row["files"]):
                row |= {"files": list(shown), "diff": "".join(shown.values())}
                self.commits.append({key: scrubber.value("commits", key, value) for key, value in row.items()})

    def _read_files(self, recording: Recording, source: Path) -> None:
        target = recording.as_model(Target, recording.manifest.target)
        settings = {} if target.chart else {name: read_settings(source, name) for name in deployed_entities(source)}
        kinds = target.entities | {name: each.kind for name, each in settings.items()}
        self._outsiders = {name for name, kind in kinds.items() if kind in _OUTSIDE}
        paths = [target.locustfile, *_crowds(recording.as_model(Scenario, recording.manifest.spec))]
        for name in self._outsiders & settings.keys():
            paths += own_files(name, settings[name])
        self._hidden = any_of([*target.scrub.files, *(f"^{re.escape(path)}$" for path in paths)])
        for file in sorted(source.rglob("*")):
            path = file.relative_to(source).as_posix()
            is_shown = file.is_file() and not file.is_symlink() and not self._hidden.search(path)
            if is_shown and "\0" not in (text := file.read_text("utf-8", errors="replace")):
                self.files[self._scrubber.text(path)] = self._scrubber.value("commits", "diff", text).encode()


def _crowds(scenario: Scenario) -> Iterator[str]:
    for action in scenario.all_actions:
        yield from action.crowds.values() if isinstance(action, Surge) else ()
