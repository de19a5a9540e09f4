"""A typed client for `faultreel serve`. It is asynchronous; `.sync()` gives one that blocks."""

from typing import Any

from openenv.core.client_types import StepResult
from openenv.core.env_client import EnvClient

from faultreel.episodes.wire import IncidentAction, IncidentObservation, IncidentState

LIVE_RESET_SECONDS = 600


class IncidentClient(EnvClient[IncidentAction, IncidentObservation, IncidentState]):
    def __init__(self, base_url: str = "http://127.0.0.1:8000", **options: Any) -> None:
        super().__init__(base_url, **{"message_timeout_s": LIVE_RESET_SECONDS, **options})

    def _step_payload(self, action: IncidentAction) -> dict[str, Any]:
        return action.model_dump()

    def _parse_result(self, payload: dict[str, Any]) -> StepResult[IncidentObservation]:
        reward, done = payload["reward"], payload["done"]
        observation = IncidentObservation(**payload["observation"], reward=reward, done=done)
        return StepResult(observation=observation, reward=reward, done=done, metadata=payload.get("metadata"))

    def _parse_state(self, payload: dict[str, Any]) -> IncidentState:
        return IncidentState(**payload)
