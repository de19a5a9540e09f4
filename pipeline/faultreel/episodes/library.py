"""The incidents on offer, and which of them a task and a seed choose."""

import contextlib
import random
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Self

from faultreel.episodes.incident import CASCADE, Incident
from faultreel.errors import BadInput
from faultreel.recording.store import MANIFEST, Recording, find_recording, recorded_runs
from faultreel.spec.episode import STEP_LIMITS
from faultreel.spec.fields import suggestion

TASKS = (*STEP_LIMITS, CASCADE)
SPLITS = ("all", "train", "test")


class Library:
    def __init__(self, incidents: Iterable[Incident]) -> None:
        self.incidents = sorted(incidents, key=lambda each: (each.scenario.name, each.recording.folder.name))
        if not self.incidents:
            raise BadInput("there is no verified episode to play; make one with `faultreel record bad-deploy`")
        shelves: dict[tuple[str, str], dict[str, list[Incident]]] = defaultdict(lambda: defaultdict(list))
        for each in self.incidents:
            for task in (each.task, each.scenario.name):
                for split in ("all", "test" if each.episode.held_out else "train"):
                    shelves[task, split][each.scenario.name].append(each)
        self._shelves = {key: list(variants.values()) for key, variants in shelves.items()}

    @classmethod
    def load(cls, places: Sequence[Path | str] = ()) -> Self:
        """Recordings, or folders to search for them. By default, those under ./recorded and the bundled ones."""
        named = []
        found = [] if places else [folder for folders in recorded_runs().values() for folder in folders]
        for place in places:
            inside = [path.parent for depth in ("*", "*/*") for path in Path(place).glob(f"{depth}/{MANIFEST}")]
            found += inside
            if not inside:
                named.append(Incident(find_recording(place)))
        for folder in found:
            with contextlib.suppress(BadInput):  # a folder holds failed runs and imports too
                named.append(Incident(Recording.open(folder)))
        return cls({each.recording.folder.resolve(): each for each in named}.values())

    def scenarios(self, task: str, split: str = "all") -> list[list[Incident]]:
        """The recorded variants of each scenario."""
        return self._shelves.get((task, split), [])

    @property
    def tasks(self) -> list[str]:
        return [task for task in TASKS if self.scenarios(task)]

    def choose(self, task: str, split: str, index: int, chance: random.Random | None) -> Incident:
        """An index of -1 leaves the scenario to `chance`. Without that, the first is taken."""
        if not (scenarios := self.scenarios(task, split)):
            if self.scenarios(task):
                raise BadInput(f"the task {task} has no episode in the {split} split; use the split 'all'")
            raise BadInput(f"there is no episode for the task '{task[:60]}'; {suggestion(task[:60], self.tasks)}")
        if not -1 <= index < len(scenarios):
            raise BadInput(f"scenario_index must be from -1 to {len(scenarios) - 1} for the task {task}")
        variants = chance.choice(scenarios) if chance and index < 0 else scenarios[max(index, 0)]
        return chance.choice(variants) if chance else variants[0]
