"""A recording and its label as the files of one Harbor task."""

import json
import re
from dataclasses import dataclass, replace
from pathlib import Path

from faultreel.analysis.label import Label
from faultreel.errors import Refused
from faultreel.grading.truth import TRUTH_FILE
from faultreel.recording.store import Recording
from faultreel.redaction.private import count_placeholders
from faultreel.redaction.scrubber import DEFAULT_DISGUISE, Disguise
from faultreel.tasks.budget import DEFAULT_BUDGET
from faultreel.tasks.chain.kind import ChainTask
from faultreel.tasks.kind import TaskKind
from faultreel.tasks.kinds import task_of, usual_kind
from faultreel.tasks.layout import Files, Record, size_of
from faultreel.tasks.leaks import find_leaks
from faultreel.tasks.output import write_files
from faultreel.templating import render

WORKDIR = "environment/workdir/"
_HIDDEN = ("solution/", "tests/")


@dataclass(frozen=True)
class Task:
    name: str
    contents: Files  # by path in the task's folder, all but task.toml
    metadata: Record
    kind: type[TaskKind] = ChainTask

    def rated(self, difficulty: str, by: str) -> "Task":
        return replace(self, metadata=self.metadata | {"difficulty": difficulty, "rated_by": by})

    @property
    def files(self) -> Files:
        metadata = {key: _toml(value) for key, value in self.metadata.items()}
        about = {"description": _toml(self.kind.description), "artifacts": _toml(self.kind.artifacts)}
        toml = render("task/task.toml.j2", name=self.name, metadata=metadata, **about)
        return {"task.toml": toml.encode(), **self.contents}


def write_task(recording: Recording, label: Label, folder: Path, budget: int | None = DEFAULT_BUDGET) -> Task:
    """Render the task of a recording that has just passed its gates, in place of an earlier rendering."""
    task = render_task(recording, label, budget, verified=True, kind=usual_kind(recording))
    write_files(folder, task.files)
    return task


def render_task(
    recording: Recording,
    label: Label,
    budget: int | None,
    disguise: Disguise = DEFAULT_DISGUISE,
    verified: bool = False,
    kind: type[TaskKind] = ChainTask,
) -> Task:
    """Refuses a task that leaks, or whose evidence doesn't fit in the budget."""
    if reason := kind.why_unsuited(recording, label):
        raise Refused(f"{recording.folder} makes no {kind.name} task: {reason}.")
    task, name = task_of(kind, recording, budget, disguise), "incident-" + recording.fingerprint[-10:]
    name += "" if kind is ChainTask else "-" + re.sub(r"[^a-z0-9]+", "-", kind.name.lower())
    files = task.render()
    if lack := task.check(label, files):
        raise Refused(f"The task of {recording.folder} would lack evidence: {lack}")
    contents = packaged(kind, files, task.truth(name, label, files))
    visible = {f"{name}/{path}": data for path, data in contents.items() if not path.startswith(_HIDDEN)}
    if leaks := find_leaks(recording, visible):
        raise Refused(f"The task of {recording.folder} would leak. {leaks[0].removeprefix(name + '/')}.")
    return Task(name, contents, _metadata(recording, label, files, disguise, verified), kind)


def packaged(kind: type[TaskKind], workdir: Files, truth: Record) -> Files:
    """All of a task's folder but task.toml."""
    truth = truth if kind is ChainTask else {"task": kind.name} | truth
    contents = {path: render(f"task/{path}.j2").encode() for path in ("environment/Dockerfile", "tests/Dockerfile")}
    contents |= {WORKDIR + path: data for path, data in workdir.items()}
    return contents | {TRUTH_FILE: (json.dumps(truth, indent=2) + "\n").encode()} | kind.grade(truth)


def _metadata(recording: Recording, label: Label, files: Files, disguise: Disguise, verified: bool) -> Record:
    caveats = [
        *([] if verified else ["No control run has shown that this origin caused the incident."]),
        *([] if recording.can_be_measured else ["The recording was thinned, and its chain can't be measured again."]),
        *recording.manifest.notes,
    ]
    optional = {"labelled_by": label.by, "overrule": label.overrules and label.overrule, "caveat": " ".join(caveats)}
    return {
        "difficulty": "unrated",
        "source": recording.manifest.source,
        "verified": verified,
        "label": label.status,
        **{key: value for key, value in optional.items() if value},
        "renamed": disguise.rename,
        "workdir_bytes": size_of(files),
        "replaced": count_placeholders(data.decode(errors="replace") for data in files.values()),
    }


def _toml(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {_toml(item)}" for key, item in value.items()) + "}"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", " ")
