"""A recording and its label as the files of one Harbor task."""

import json
from dataclasses import dataclass, replace
from importlib import resources
from pathlib import Path

from faultreel.analysis.chain import Chain
from faultreel.analysis.label import Label
from faultreel.errors import Refused
from faultreel.recording.store import Recording
from faultreel.tasks.evidence import missing_evidence
from faultreel.tasks.layout import Record
from faultreel.tasks.leaks import find_leaks
from faultreel.tasks.output import write_files
from faultreel.tasks.scrubbing.private import count_placeholders
from faultreel.tasks.scrubbing.scrubber import DEFAULT_DISGUISE, Disguise
from faultreel.tasks.truth import ground_truth, oracle_answer, renamed
from faultreel.tasks.window import fingerprint
from faultreel.tasks.workdir import DEFAULT_BUDGET, Files, Workdir, size_of, workdir_of
from faultreel.templating import render

WORKDIR = "environment/workdir/"
_LARGEST_SUGGESTION = 8_000_000


@dataclass(frozen=True)
class Task:
    name: str
    contents: Files  # by path in the task's folder, all but task.toml
    metadata: Record

    def rated(self, difficulty: str) -> "Task":
        return replace(self, metadata=self.metadata | {"difficulty": difficulty})

    @property
    def files(self) -> Files:
        metadata = {key: _toml(value) for key, value in self.metadata.items()}
        return {"task.toml": render("task/task.toml.j2", name=self.name, metadata=metadata).encode(), **self.contents}


def write_task(recording: Recording, label: Label, folder: Path, budget: int | None = DEFAULT_BUDGET) -> Task:
    """Render the task of a recording that has just passed its gates, in place of an earlier rendering."""
    task = render_task(recording, label, budget, verified=True)
    write_files(folder, task.files)
    return task


def render_task(
    recording: Recording,
    label: Label,
    budget: int | None,
    disguise: Disguise = DEFAULT_DISGUISE,
    verified: bool = False,
) -> Task:
    """Refuses a task that leaks, or whose evidence doesn't fit in the budget."""
    if label.chain is None:
        raise Refused(f"{recording.folder} has no causal chain in its label, so there is nothing for a task to ask.")
    workdir = workdir_of(recording, disguise)
    chain = renamed(label.chain, workdir.scrubber)
    files = workdir.files(budget)
    if lack := lacking_evidence(recording, label.chain, files, budget, disguise):
        raise Refused(f"The task of {recording.folder} would lack evidence: {lack}")

    name = "incident-" + fingerprint(recording)[-10:]
    # A fault that came as a flag or from outside has no commit, and one that the task doesn't list can't be asked for.
    culprit = label.culprit if label.culprit and label.culprit.encode() in files["context/commits.json"] else None
    truth = ground_truth(name, chain, culprit, map(workdir.scrubber.text, label.keywords), files)
    visible = {
        **{WORKDIR + path: data for path, data in files.items()},
        **rendered(["instruction.md", "environment/Dockerfile"], asks_for_commit=culprit is not None),
    }
    if leaks := find_leaks(recording, {f"{name}/{path}": data for path, data in visible.items()}):
        raise Refused(f"The task of {recording.folder} would leak. {leaks[0].removeprefix(name + '/')}.")

    return Task(name, visible | hidden_files(truth), _metadata(recording, label, files, disguise, verified))


def hidden_files(truth: Record) -> Files:
    """The oracle and the verifier."""
    hidden = rendered(
        ["solution/solve.sh", "tests/ground_truth.json", "tests/test.sh", "tests/Dockerfile"],
        truth=json.dumps(truth, indent=2),
        answer=json.dumps(oracle_answer(truth), indent=2),
    )
    for source in ("grader.py", "test_outputs.py"):
        hidden[f"tests/{source}"] = resources.files("faultreel.grading").joinpath(source).read_bytes()
    return hidden


def lacking_evidence(
    recording: Recording, chain: Chain, files: Files, budget: int | None, disguise: Disguise = DEFAULT_DISGUISE
) -> str | None:
    """What the workdir's files fail to show, with the budget that would show it."""
    workdir = workdir_of(recording, disguise)
    chain = renamed(chain, workdir.scrubber)
    gaps = _gaps(files, chain, budget)
    return f"{'; '.join(gaps[:3])}. {_advice(workdir, chain, budget)}" if gaps else None


def _gaps(files: Files, chain: Chain, budget: int | None) -> list[str]:
    if budget is not None and size_of(files) > budget:
        return [f"the alert and the service map leave no room in {budget:,} bytes"]
    return missing_evidence(files, chain)


def _advice(workdir: Workdir, chain: Chain, budget: int | None) -> str:
    """Only a size that was rendered and checked is suggested."""
    kilobytes = max((budget or _LARGEST_SUGGESTION) // 1000, 6)
    while (
        kilobytes := kilobytes + (kilobytes // 4 + 1 if kilobytes < 512 else kilobytes)
    ) * 1000 <= _LARGEST_SUGGESTION:
        if not _gaps(workdir.files(kilobytes * 1000), chain, kilobytes * 1000):
            return f"The budget is too small: --budget {kilobytes}KB would do."
    return "A larger budget doesn't help. Correct the label, or make that edge optional in it."


def rendered(paths: list[str], **values: object) -> Files:
    return {path: render(f"task/{path}.j2", **values).encode() for path in paths}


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
        "replaced": count_placeholders(data.decode() for data in files.values()),
    }


def _toml(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {_toml(item)}" for key, item in value.items()) + "}"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", " ")
