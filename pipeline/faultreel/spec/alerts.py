"""Alert rules, which are evaluated on the recorded data."""

import math
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from faultreel.spec.fields import Duration, Entity, Lower, Model, Number

TrafficMeasure = Literal["error_rate", "request_rate", "mean_ms", "p50_ms", "p95_ms", "p99_ms"]


class AlertRule(Model):
    """Pages when a value, taken over `window`, stays past its threshold for `for`."""

    name: str
    entity: Entity
    signal: Annotated[TrafficMeasure, Lower] | None = None
    """A measure of the requests that the entity serves. `error_rate` is a share, from 0 to 1."""
    metric: str | None = None
    """The name of a recorded metric, in place of a signal."""
    above: Number | None = None
    below: Number | None = None
    window: Annotated[Duration, Field(ge=1)] = 5
    hold: Duration = Field(5, alias="for")
    severity: Annotated[Literal["high", "critical"], Lower] = "high"

    @property
    def threshold(self) -> float:
        return self.above if self.above is not None else self.below or 0

    @property
    def breaches_to_fire(self) -> int:
        """How many readings in a row, a second apart, span `for`."""
        return math.ceil(self.hold) + 1

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if (self.signal is None) == (self.metric is None):
            raise ValueError("give either 'signal' or 'metric'")
        if (self.above is None) == (self.below is None):
            raise ValueError("give either 'above' or 'below'")
        return self
