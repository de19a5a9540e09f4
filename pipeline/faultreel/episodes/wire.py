"""Actions, observations and state as OpenEnv sends them."""

from typing import Any

from openenv.core.env_server.types import Action, Observation, State
from pydantic import ConfigDict, Field, SkipValidation


class IncidentAction(Action):
    """The environment checks the fields, so that a wrong one is answered by an observation."""

    model_config = ConfigDict(extra="allow")

    command: SkipValidation[str] = Field("", description="One of the observation's available_commands")
    target: SkipValidation[str] = Field("", description="A service, or the text of a note")
    parameters: SkipValidation[dict[str, Any]] = Field(default_factory=dict, description="Such as lines, pid or kind")
    metadata: SkipValidation[dict[str, Any]] = Field(default_factory=dict)

    def arguments(self) -> tuple[object, object, object]:
        """A parameter may also stand beside the command."""
        if self.model_extra and isinstance(self.parameters, dict):
            return self.command, self.target, self.model_extra | self.parameters
        return self.command, self.target, self.parameters


class IncidentObservation(Observation):
    output: str
    alerts: list[dict[str, str]] = Field(description="Each has service, alert_type, severity and message")
    system_health: float = Field(description="100 is the baseline")
    step_count: int
    max_steps: int
    score: float = Field(description="The sum of the rewards so far, which at the end is the score")
    available_commands: list[str]
    error: str | None = Field(None, description="Why the action was refused")


class IncidentState(State):
    max_steps: int = 0
    task_id: str = ""
    mode: str = ""
    system_health: float = 100
    done: bool = False
