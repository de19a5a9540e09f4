"""Trouble that was injected besides the fault, and what each run measured of it."""

from dataclasses import dataclass
from functools import partial

from faultreel.recording.manifest import Action
from faultreel.recording.schemas import SECOND
from faultreel.report.changes import injected
from faultreel.report.story import Story
from faultreel.report.timelines import Key, Rise, Timelines


@dataclass(frozen=True)
class OtherTrouble:
    entity: str
    at_s: float
    lasted_s: float | None  # None if it outlasted the incident
    cause: str
    sha: str
    in_control: bool
    rise: Rise | None


def read_other_trouble(story: Story, timelines: Timelines) -> list[OtherTrouble]:
    """In order of time. An injection that did not take effect caused none."""
    if not story.measurable:
        return []
    run, control = story.recording.incident, story.recording.control
    end = run.info.phases["incident"].seconds
    shared = {(action.kind, action.entity) for action in _noise(control.info.actions)} if control else set()
    noise = sorted(_noise(run.info.actions), key=lambda action: action.started_ns)
    troubled = {action.entity for action in noise}
    found = []
    for number, action in enumerate(noise, 1):
        first = story.seconds(action.started_ns)
        last = min(story.seconds(action.reverted_ns), end) if action.reverted_ns else end
        # From then on, the signs may be those of the next trouble in that place.
        followers = [story.seconds(each.started_ns) for each in noise[number:] if each.entity == action.entity]
        sha = _deployed_by(story, action)
        found.append(
            OtherTrouble(
                entity=action.entity,
                at_s=first,
                lasted_s=last - first if last < end else None,
                cause=story.shown(story.scrubbed.incident.subject(sha) or injected(action), 120),
                sha=sha[:7],
                in_control=(action.kind, action.entity) in shared,
                rise=timelines.shared_rise(partial(_bears_on, action, troubled), first, min([last, *followers])),
            )
        )
    return found


def unrelated_entities(story: Story, others: list[OtherTrouble]) -> list[str]:
    """Those outside the chain whose trouble shows, and is the control's too."""
    names = (each.entity for each in others if each.in_control and each.rise and each.entity not in story.roles)
    return list(dict.fromkeys(names))


def _noise(actions: list[Action]) -> list[Action]:
    return [action for action in actions if action.role == "noise" and action.took_effect is not False]


def _bears_on(action: Action, troubled: set[str], traffic: Key) -> bool:
    """Calls to its entity do. Unless it is a link, so do that entity's requests, and its calls to the untroubled."""
    entity, callee = traffic
    return callee == action.entity or (action.kind != "link" and entity == action.entity and callee not in troubled)


def _deployed_by(story: Story, action: Action) -> str:
    changes = story.scrubbed.incident.rows("changes") if action.kind == "deploy" else []
    own = (row for row in changes if row["entity"] == action.entity and row["kind"] == "deploy")
    return next(
        (row["commit"] for row in own if action.started_ns <= row["time_ns"] <= action.finished_ns + SECOND), ""
    )
