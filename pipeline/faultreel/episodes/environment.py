"""The environment: one player's episodes, one after another, from either source."""

import random
import secrets
import threading
from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field, ValidationError

from faultreel.episodes.aliases import Aliases
from faultreel.episodes.library import Library
from faultreel.episodes.play import Observation, Play
from faultreel.episodes.sources.base import Source
from faultreel.episodes.sources.recorded import RecordedSource
from faultreel.errors import BadInput
from faultreel.spec.fields import Lower, Model, suggestion

_NOT_BEGUN = "no episode has begun; reset first"


class Options(Model):
    """What a reset may ask for."""

    model_config = ConfigDict(defer_build=False)

    task_id: Annotated[str, Lower] | None = None
    """A tier, `cascade`, or a scenario's name. By default, the easiest task that has episodes."""
    seed: int | None = Field(None, ge=0, lt=2**64)
    """0 keeps the recorded names. By default, a new one."""
    scenario_index: int = -1
    """Which of the task's scenarios. At -1, the seed chooses."""
    split: Annotated[Literal["all", "train", "test"], Lower] = "all"
    mode: Annotated[Literal["recorded", "live"], Lower] = "recorded"
    dense: bool = False
    """Pay step rewards as they are earned, which hints at the answer."""
    episode_id: str | None = Field(None, max_length=255)


class Environment:
    def __init__(self, library: Library, live_slots: threading.Semaphore | None = None) -> None:
        """Environments that share `live_slots` run no more live systems than it allows."""
        self.library = library
        self.options = Options()
        self.play: Play | None = None
        self._live_slots = live_slots or threading.Semaphore()

    def reset(self, /, **given: Any) -> Observation:
        """Takes the fields of `Options`. Raises BadInput, and keeps the present episode, if they are wrong."""
        options = _read_options(given)
        seed = 1 + secrets.randbits(62) if options.seed is None else options.seed
        chance = random.Random(seed) if seed else None
        task = options.task_id or self.library.tasks[0]
        incident = self.library.choose(task, options.split, options.scenario_index, chance)
        incident.guilty  # noqa: B018  # so that a damaged label is reported now, and not at some step
        self.close()
        if options.mode == "live":
            from faultreel.episodes.sources.live import LiveSource

            source: Source = LiveSource(incident, self._live_slots)
        else:
            source = RecordedSource(incident)
        self.options = options
        self.play = Play(incident, source, Aliases(source.frame.layout.marker, chance), options.dense)
        return self.play.opening()

    def step(self, command: object, target: object = "", parameters: object = None) -> Observation:
        """Whatever it is given, it answers with an observation."""
        if self.play is None:
            return Observation(f"Error: {_NOT_BEGUN}", [], 100.0, 0, 0, 0.0, True, 0.0, (), _NOT_BEGUN)
        return self.play.step(command, target, parameters)

    @property
    def current(self) -> Play:
        if self.play is None:
            raise BadInput(_NOT_BEGUN)
        return self.play

    @property
    def state(self) -> dict[str, Any]:
        """Clients can read this, so it holds neither the scenario nor the seed."""
        play = self.play
        if play is None:
            return {"step_count": 0}
        return {
            "episode_id": self.options.episode_id,
            "step_count": len(play.timeline),
            "max_steps": play.max_steps,
            "task_id": play.incident.task,
            "mode": self.options.mode,
            "system_health": play.health,
            "done": play.grade is not None,
        }

    def close(self) -> None:
        play, self.play = self.play, None
        if play:
            play.source.close()


def _read_options(given: dict[str, Any]) -> Options:
    try:
        return Options.model_validate(given)
    except ValidationError as error:
        problem = error.errors()[0]
        name = str(problem["loc"][0])[:60] if problem["loc"] else "options"
        if problem["type"] == "extra_forbidden":
            raise BadInput(f"unknown option {name!a}; {suggestion(name, Options.model_fields)}") from None
        raise BadInput(f"{name}: {problem['msg']}") from None
