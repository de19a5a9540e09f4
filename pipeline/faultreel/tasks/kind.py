"""What a kind of task must do. Its name, the leak scan and Harbor's packaging are the same for all: see `render`."""

from abc import ABC, abstractmethod
from typing import ClassVar

from faultreel.analysis.label import Label
from faultreel.recording.store import Recording
from faultreel.redaction.scrubbed import scrub
from faultreel.redaction.scrubber import Disguise
from faultreel.tasks.layout import Files, Record


class TaskKind(ABC):
    name: ClassVar[str]
    description: ClassVar[str]
    artifacts: ClassVar[tuple[str, ...]]
    """The files that the agent writes, and the verifier gets."""

    def __init__(self, recording: Recording, budget: int | None, disguise: Disguise) -> None:
        self.recording, self.budget, self.disguise = recording, budget, disguise
        self.scrubbed = scrub(recording, disguise)
        """All that the agent gets must come from this."""

    @staticmethod
    def why_unsuited(recording: Recording, label: Label) -> str | None:
        """Why a recording can make no such task, with the fix. None if it can."""
        return None

    @abstractmethod
    def render(self) -> Files:
        """What the agent investigates, by path in its workdir. It is made without the label."""

    def check(self, label: Label, files: Files) -> str | None:
        """What those files fail to show of the label, with the fix. None if the task can be solved."""
        return None

    @abstractmethod
    def truth(self, name: str, label: Label, files: Files) -> Record:
        """The right answer, in the names that those files use. It becomes tests/ground_truth.json."""

    @staticmethod
    @abstractmethod
    def grade(truth: Record) -> Files:
        """instruction.md, solution/solve.sh, tests/test.sh and what they need. It may replace the Dockerfiles too."""
