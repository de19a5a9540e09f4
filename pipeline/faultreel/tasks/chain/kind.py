"""The `chain` task."""

import json
from importlib import resources

from faultreel.analysis.causes import guilty_commits
from faultreel.analysis.chain import Chain
from faultreel.analysis.label import Label
from faultreel.recording.store import Recording
from faultreel.tasks.chain.evidence.check import missing_evidence
from faultreel.tasks.chain.evidence.files import TaskFiles
from faultreel.tasks.chain.truth import ground_truth, oracle_answer, renamed
from faultreel.tasks.chain.workdir import Workdir, workdir_of
from faultreel.tasks.kind import TaskKind
from faultreel.tasks.layout import Files, Record, size_of
from faultreel.templating import render

_MOST_KILOBYTES = 8000  # to suggest
_TEMPLATES = ("instruction.md", "solution/solve.sh", "tests/test.sh")


class ChainTask(TaskKind):
    name = "chain"
    description = "Find where a recorded incident began, and how it spread."
    artifacts = ("/workdir/failure_chain.json", "/workdir/reasoning.md")

    @staticmethod
    def why_unsuited(recording: Recording, label: Label) -> str | None:
        if label.chain is None:
            return "it has no causal chain in its label, so there is nothing for a task to ask"
        if recording.manifest.suspects and not (recording.manifest.spec or {})["expect"].get("origin"):
            return "its causes were tested, and no chain. Export it with --task causes, or give expect.origin"
        return None

    def render(self) -> Files:
        return self._workdir.files(self.budget)

    def check(self, label: Label, files: Files) -> str | None:
        chain = self._chain(label)
        gaps = _gaps(files, chain, self.budget)
        return f"{'; '.join(gaps[:3])}. {self._advice(chain)}" if gaps else None

    def truth(self, name: str, label: Label, files: Files) -> Record:
        # A flag or a fault from outside has no commit, and one that the task doesn't list can't be asked for.
        culprits = [
            sha for sha in guilty_commits(self.recording, label) if sha.encode() in files["context/commits.json"]
        ]
        return ground_truth(name, self._chain(label), culprits, map(self.scrubbed.scrubber.text, label.keywords), files)

    @staticmethod
    def grade(truth: Record) -> Files:
        values = {
            "asks_for_commit": truth["root_cause_culprit_sha"] is not None,
            "answer": json.dumps(oracle_answer(truth), indent=2),
        }
        grading = resources.files("faultreel.grading")
        return {path: render(f"task/chain/{path}.j2", **values).encode() for path in _TEMPLATES} | {
            f"tests/{source}": grading.joinpath(source).read_bytes() for source in ("grader.py", "test_outputs.py")
        }

    @property
    def _workdir(self) -> Workdir:
        return workdir_of(self.recording, self.disguise)

    def _chain(self, label: Label) -> Chain:
        assert label.chain, "a label without one makes no task"
        return renamed(label.chain, self.scrubbed.scrubber)

    def _advice(self, chain: Chain) -> str:
        """Only a size that was rendered and checked is suggested."""
        kilobytes = max(self.budget // 1000, 6) if self.budget else _MOST_KILOBYTES
        while (kilobytes := kilobytes + (kilobytes // 4 + 1 if kilobytes < 512 else kilobytes)) <= _MOST_KILOBYTES:
            if not _gaps(self._workdir.files(kilobytes * 1000), chain, kilobytes * 1000):
                return f"The budget is too small: --budget {kilobytes}KB would do."
        return "A larger budget doesn't help. Correct the label, or make that edge optional in it."


def _gaps(files: Files, chain: Chain, budget: int | None) -> list[str]:
    if budget is not None and size_of(files) > budget:
        return [f"the alert and the service map leave no room in {budget:,} bytes"]
    return missing_evidence(TaskFiles(files), chain)
