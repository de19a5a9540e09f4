"""The author's hypothesis. It says which experiments to run, and is compared with their results."""

import re
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from faultreel.spec.fields import ChangeName, Entity, Model, OneOrMore


class ExpectedEdge(Model):
    cause: Entity
    effect: Entity


def _from_arrow(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    ends = re.split(r"\s*(?:-+>|→)\s*", value)
    if len(ends) != 2:
        raise ValueError(f"'{value}' is not an edge; write 'cause -> effect'")
    return {"cause": ends[0], "effect": ends[1]}


Arrow = Annotated[ExpectedEdge, BeforeValidator(_from_arrow, json_schema_input_type=str | ExpectedEdge)]


class CauseGroup(Model):
    all_of: list[ChangeName] = []
    """These do their harm only together."""
    any_of: list[ChangeName] = []
    """Each of these is enough for the same harm."""

    @model_validator(mode="after")
    def _is_of_one_kind(self) -> Self:
        if bool(self.all_of) == bool(self.any_of):
            raise ValueError("give a change's name, or a list of names under either 'all_of' or 'any_of'")
        return self

    @property
    def suspects(self) -> list[list[str]]:
        """What is left out at a time."""
        return [self.any_of] if self.any_of else [[name] for name in self.all_of]


def _from_name(value: Any) -> Any:
    return value if isinstance(value, dict | CauseGroup) else {"all_of": value if isinstance(value, list) else [value]}


Cause = Annotated[CauseGroup, BeforeValidator(_from_name, json_schema_input_type=str | CauseGroup)]


class Expect(Model):
    """The author's hypothesis, fixed before the run. Analysis never reads it."""

    causes: Annotated[list[Cause], OneOrMore] | None = None
    """The changes without which customers come to no harm. Each is tested by a run without it."""
    evidence: dict[ChangeName, Annotated[str, Field(max_length=10_000)]] = {}
    """By cause, SQL over a `causes` task's tables, where Faultreel can't derive a query that shows its harm."""
    origin: Entity | None = None
    trigger: Entity | None = None
    """The service whose change harmed the origin, where the origin is a shared resource."""
    edges: list[Arrow] = []
    optional_edges: list[Arrow] = []
    """Edges that may or may not be found."""
    keywords: list[str] = []
    """Words that a right explanation is likely to use. Reported, never graded."""

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if self.origin is None and (self.causes is None or self.edges or self.optional_edges or self.trigger):
            raise ValueError("the key 'origin' is missing; add it, or give only 'causes'")
        names = [name for suspect in self.suspects for name in suspect]
        if twice := {name for name in names if names.count(name) > 1}:
            raise ValueError(f"'{min(twice)}' is listed twice under 'causes'; keep one")
        if stray := self.evidence.keys() - set(names):
            raise ValueError(f"there is evidence for '{min(stray)}', which is not under 'causes'; remove it")
        return self

    @property
    def suspects(self) -> list[list[str]]:
        return [suspect for group in self.causes or () for suspect in group.suspects]
