"""The files that an agent would get, and the log patterns among them."""

import json
from dataclasses import dataclass
from typing import Any

from faultreel.errors import Refused
from faultreel.report.story import Story
from faultreel.tasks.render import WORKDIR, render_task
from faultreel.tasks.workdir import DEFAULT_BUDGET, size_of, workdir_of


@dataclass(frozen=True)
class AgentView:
    files: dict[str, str]
    size: int
    refusal: str  # why no task can be made of these files
    patterns: list[dict[str, Any]]  # warnings and errors that grew come first


def read_agent_view(story: Story) -> AgentView | None:
    if not story.measurable:
        return None
    try:
        contents = render_task(story.recording, story.label, DEFAULT_BUDGET, story.disguise).contents
        files = {path.removeprefix(WORKDIR): data for path, data in contents.items() if path.startswith(WORKDIR)}
        instruction, refusal = {"instruction.md": contents["instruction.md"]}, ""
    except Refused as error:
        files = workdir_of(story.recording, story.disguise).files(DEFAULT_BUDGET)
        instruction, refusal = {}, story.shown(str(error).replace(str(story.recording.folder), "this recording"))
    texts = {path: data.decode() for path, data in (instruction | files).items()}
    patterns = sorted(
        json.loads(texts["patterns.json"])["patterns"], key=lambda pattern: _interest(story, pattern), reverse=True
    )
    return AgentView(texts, size_of(files), refusal[:1].upper() + refusal[1:], patterns)


def _interest(story: Story, pattern: dict[str, Any]) -> tuple[bool, bool, int]:
    change = int(pattern["delta_vs_baseline"])
    worse = pattern["sentiment"] == "negative" and change > 0
    return worse, worse and story.roles.get(pattern["service"]) == "origin", abs(change)
