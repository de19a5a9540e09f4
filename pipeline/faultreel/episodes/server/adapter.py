"""The environment as OpenEnv's server wants it."""

import asyncio
import threading
from dataclasses import fields
from importlib.metadata import version
from typing import Any

from openenv.core.env_server import interfaces
from openenv.core.env_server.types import EnvironmentMetadata

from faultreel.episodes.environment import Environment
from faultreel.episodes.library import Library
from faultreel.episodes.play import Observation
from faultreel.episodes.wire import IncidentAction, IncidentObservation, IncidentState

_FIELDS = [field.name for field in fields(Observation)]


class IncidentEnvironment(interfaces.Environment[IncidentAction, IncidentObservation, IncidentState]):
    SUPPORTS_CONCURRENT_SESSIONS = True

    def __init__(self, library: Library, live_slots: threading.Semaphore) -> None:
        super().__init__()
        self.core = Environment(library, live_slots)

    def reset(self, seed: int | None = None, episode_id: str | None = None, **options: Any) -> IncidentObservation:
        return self._sent(self.core.reset(seed=seed, episode_id=episode_id, **options))

    async def reset_async(
        self, seed: int | None = None, episode_id: str | None = None, **options: Any
    ) -> IncidentObservation:
        return await self.begin({"seed": seed, "episode_id": episode_id, **options})

    async def begin(self, options: dict[str, Any]) -> IncidentObservation:
        """Recordings are read on one thread, so that clients who come together don't each read the same one."""
        if self.core.options.mode == options.get("mode", "recorded") == "recorded":
            return self._sent(self.core.reset(**options))
        return self._sent(await asyncio.to_thread(lambda: self.core.reset(**options)))

    def step(self, action: IncidentAction, timeout_s: float | None = None, **_: Any) -> IncidentObservation:
        return self._sent(self.core.step(*action.arguments()))

    async def step_async(self, action: IncidentAction, timeout_s: float | None = None, **_: Any) -> IncidentObservation:
        """A recorded step takes less time than handing it to a thread would."""
        if self.core.options.mode == "live":
            return await asyncio.to_thread(self.step, action)
        return self.step(action)

    @property
    def state(self) -> IncidentState:
        return IncidentState(**self.core.state)

    def get_metadata(self) -> EnvironmentMetadata:
        description = "On-call episodes on real microservice incidents, recorded or live."
        return EnvironmentMetadata(name="faultreel", description=description, version=version("faultreel"))

    def close(self) -> None:
        self.core.close()

    def _sent(self, observation: Observation) -> IncidentObservation:
        """The last observation carries the postmortem, since a WebSocket has no other way to ask for it."""
        metadata = {"postmortem": self.core.current.postmortem()} if observation.done and self.core.play else {}
        return IncidentObservation(**{name: getattr(observation, name) for name in _FIELDS}, metadata=metadata)
