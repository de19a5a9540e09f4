"""Something that an engineer might do about the incident. A run of its own shows what comes of it."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from faultreel.spec.actions import Action
from faultreel.spec.fields import ChangeName, Lower, Model, OneOrMore


class Remedy(Model):
    name: Annotated[str, Field(pattern=r"^[a-z0-9][a-z0-9._-]{0,62}$"), Lower]
    undo: Annotated[list[ChangeName], OneOrMore] = []
    """Changes to take back. A commit is reverted by a new one, which is deployed."""
    do: Annotated[list[Action], OneOrMore] = []
    """Actions, with `at` counted from the remedy's start."""
    heals: bool | None = None
    """The author's hypothesis. The outcome is measured either way."""

    @model_validator(mode="after")
    def _does_something(self) -> Self:
        if not (self.undo or self.do):
            raise ValueError("give 'undo', 'do' or both")
        if any(action.at < 0 for action in self.do):
            raise ValueError("a remedy's actions count from its own start; use 'at: 0s' or later")
        return self
