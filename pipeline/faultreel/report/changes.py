"""What happened when, and the commits."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from faultreel.recording.manifest import Action
from faultreel.report.drawing.charts import Mark
from faultreel.report.story import Story
from faultreel.templating import clip

MOST_COMMITS = 40
_MOST_MARKS = 20  # of one kind on one chart
_LONGEST_DIFF, _LONGEST_CULPRIT_DIFF = 3000, 30_000
_MILESTONES = ("onset", "alert", "revert")
_DIFF_STYLES = {"diff ": "file", "index ": "file", "+++": "file", "---": "file", "@@": "hunk", "+": "add", "-": "cut"}
_INJECTIONS = {
    "config": "a change of settings",
    "flag": "a change of a flag",
    "kill": "a crash",
    "restart": "a restart",
    "pause": "a freeze",
    "limit": "a tight limit",
    "scale": "a change of scale",
    "link": "a bad link",
    "surge": "a surge of traffic",
    "promote": "a failover",
    "dns": "a DNS fault",
    "pressure": "pressure",
    "probe": "a change of a probe",
    "delete-pod": "the loss of a pod",
}


@dataclass(frozen=True)
class Moment:
    at_s: float
    kind: str
    entity: str
    text: str  # pass it through Story.shown, since not all of it comes from the tables


@dataclass(frozen=True)
class Commit:
    sha: str
    author: str
    service: str
    subject: str
    body: str
    diff: list[tuple[str, str]]  # each line after its style
    deployed_s: float | None
    culprit: bool


def read_commits(story: Story) -> list[Commit]:
    """The culprit, and then the newest."""
    run, culprits = story.scrubbed.incident, story.culprits
    changes = run.arrow("changes").sort_by([("time_ns", "descending")]).to_pylist()
    deployed = {row["commit"]: story.seconds(row["time_ns"]) for row in changes if row["kind"] != "rollback"}
    # A commit with no deploy of its own goes out with its service's next.
    later: dict[str, float] = {}
    for row in reversed(run.rows("commits", columns=["sha", "service"])):
        later |= {row["service"]: deployed[row["sha"]]} if row["sha"] in deployed else {}
        deployed |= {row["sha"]: later[row["service"]]} if row["service"] in later else {}
    rows = sorted(run.rows("commits"), key=lambda row: (row["sha"] not in culprits, -row["time_ns"]))

    def commit(row: dict[str, Any]) -> Commit:
        subject, _, body = clip(row["message"], 600).partition("\n")
        diff = clip(row["diff"], _LONGEST_CULPRIT_DIFF if row["sha"] in culprits else _LONGEST_DIFF)
        return Commit(
            sha=row["sha"][:7],
            author=row["author"],
            service=row["service"],
            subject=subject,
            body=body.strip(),
            diff=[(_diff_style(line), line) for line in diff.rstrip().splitlines()],
            deployed_s=deployed.get(row["sha"]),
            culprit=row["sha"] in culprits,
        )

    return [commit(row) for row in rows[:MOST_COMMITS]]


def read_moments(story: Story) -> list[Moment]:
    first, last = story.span
    moments = [*_milestones(story), *_changes(story), *_injected(story), *_events(story)]
    return sorted(
        (each for each in moments if each.kind == "noise" or first <= each.at_s <= last), key=lambda m: m.at_s
    )


def marks_for(story: Story, moments: Sequence[Moment], entity: str, *, labelled: bool) -> list[Mark]:
    """The milestones and the entity's own moments, with the most telling drawn last, on top."""
    marks = []
    for kind in (*_MILESTONES, "event", "warning", "flag", "deploy", "culprit"):
        own = [each for each in moments if each.kind == kind and (kind in _MILESTONES or each.entity == entity)]
        label = kind if labelled and kind in _MILESTONES else ""
        spread = own[:: len(own) // _MOST_MARKS + 1]
        marks += [Mark(each.at_s, kind, f"{each.at_s:+.1f} s: {story.shown(each.text, 120)}", label) for each in spread]
    return marks


def injected(action: Action) -> str:
    return _INJECTIONS.get(action.kind, f"a {action.kind}")


def _milestones(story: Story) -> Iterator[Moment]:
    phases = story.recording.incident.info.phases
    if "incident" in phases:
        yield Moment(0, "onset", "", "Proposed from the data" if story.manifest.onset_proposed else "The baseline ends")
    if alert := story.alert:
        yield Moment(story.seconds(alert.fired_ns), "alert", alert.entity, f"{alert.rule.name}: {alert.summary}")
    if "recovery" in phases and not story.fault_free and (story.manifest.injected_at or not story.proof):
        yield Moment(story.seconds(phases["recovery"].start_ns), "revert", "", "The fault is reverted")


def _changes(story: Story) -> Iterator[Moment]:
    for row in story.scrubbed.incident.rows("changes"):
        sha = row["commit"]
        if row["kind"] == "rollback":
            kind, text = "deploy", f"Rolled back to {sha[:7]}"
        elif sha:
            kind = "culprit" if sha in story.culprits else "deploy"
            text = f"{sha[:7]} {story.scrubbed.incident.subject(sha)}"
        else:
            kind = "flag" if row["kind"] == "flag" else "deploy"
            old, new = (clip(row[side], 80) or "nothing" for side in ("old", "new"))
            text = f"{row['key'] or row['kind']} changed from {old} to {new}"
        yield Moment(story.seconds(row["time_ns"]), kind, row["entity"], text)


def _injected(story: Story) -> Iterator[Moment]:
    """What the recorder did that no change feed shows."""
    for action in story.recording.incident.info.actions:
        if (action.role == "noise" and action.kind != "deploy") or (action.role == "fault" and not story.label.culprit):
            purpose = "as other trouble" if action.role == "noise" else "as the fault"
            text = f"{injected(action)} was injected at {action.entity} {purpose}"
            yield Moment(story.seconds(action.started_ns), action.role, action.entity, text[0].upper() + text[1:])


def _events(story: Story) -> Iterator[Moment]:
    for row in story.scrubbed.incident.rows("events"):
        kind = "warning" if row["type"] == "Warning" else "event"
        yield Moment(story.seconds(row["time_ns"]), kind, row["entity"], f"{row['reason']}: {row['message']}")


def _diff_style(line: str) -> str:
    return next((style for start, style in _DIFF_STYLES.items() if line.startswith(start)), "")
