"""The files that an agent would get, and the log patterns among them."""

import json
import math
from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

from faultreel.errors import Refused
from faultreel.redaction.scrubbed import scrub
from faultreel.report.story import Story, onset_of
from faultreel.tasks.budget import DEFAULT_BUDGET
from faultreel.tasks.chain.logs import Logs
from faultreel.tasks.chain.workdir import workdir_of
from faultreel.tasks.kinds import usual_kind
from faultreel.tasks.layout import size_of
from faultreel.tasks.render import WORKDIR, render_task
from faultreel.tasks.window import task_window

_LISTED_ELSEWHERE = ("repo/", "history/", "sql.py")
_FIRST_ROWS = 20


@dataclass(frozen=True)
class AgentView:
    files: dict[str, str]
    size: int
    refusal: str  # why no task can be made of these files
    patterns: list[dict[str, Any]]  # warnings and errors that grew, and did not in the control, come first


def read_agent_view(story: Story) -> AgentView | None:
    if not story.measurable:
        return None
    try:
        kind = usual_kind(story.recording)
        contents = render_task(story.recording, story.label, DEFAULT_BUDGET, story.disguise, kind=kind).contents
        files = {path.removeprefix(WORKDIR): data for path, data in contents.items() if path.startswith(WORKDIR)}
        instruction, refusal = {"instruction.md": contents["instruction.md"]}, ""
    except Refused as error:
        files = workdir_of(story.recording, story.disguise).files(DEFAULT_BUDGET)
        instruction, refusal = {}, story.shown(str(error).replace(str(story.recording.folder), "this recording"))
    texts = {
        path: _opening(data) for path, data in (instruction | files).items() if not path.startswith(_LISTED_ELSEWHERE)
    }
    patterns = json.loads(workdir_of(story.recording, story.disguise).files(DEFAULT_BUDGET)["patterns.json"])[
        "patterns"
    ]
    in_control = _control_counts(story)
    for pattern in patterns:
        pattern["in_control"] = (
            pattern["sentiment"] == "negative" and 0 < pattern["count"] <= 2 * in_control[_key(pattern)]
        )
    patterns.sort(key=lambda pattern: _interest(story, pattern), reverse=True)
    return AgentView(texts, size_of(files), refusal[:1].upper() + refusal[1:], patterns)


def _opening(data: bytes) -> str:
    """A whole table is too large for the page."""
    if len(data) <= DEFAULT_BUDGET:
        return data.decode()
    return b"\n".join(data.split(b"\n", _FIRST_ROWS)[:_FIRST_ROWS]).decode() + f"\n... {len(data):,} bytes in all\n"


def _control_counts(story: Story) -> Counter[tuple[str, ...]]:
    """Each pattern's lines in the control, over the same seconds from its own onset."""
    counts: Counter[tuple[str, ...]] = Counter()
    if control := scrub(story.recording, story.disguise).control:
        ours = task_window(story.recording, story.alert.fired_ns if story.alert else 0)
        shift = onset_of(control) - story.onset_ns
        window = replace(ours, start=ours.start + shift, split=ours.split + shift, end=ours.end + shift)
        for pattern in json.loads(Logs(control, window, 0).patterns(math.inf))["patterns"]:
            counts[_key(pattern)] += pattern["count"]
    return counts


def _key(pattern: dict[str, Any]) -> tuple[str, ...]:
    return pattern["service"], pattern["sentiment"], pattern["signature"]


def _interest(story: Story, pattern: dict[str, Any]) -> tuple[bool, bool, bool, int]:
    change = int(pattern["delta_vs_baseline"])
    worse = pattern["sentiment"] == "negative" and change > 0
    own = worse and not pattern["in_control"]
    return worse, own, own and story.roles.get(pattern["service"]) == "origin", abs(change)
