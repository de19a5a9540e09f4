"""The label: the chain that tasks are graded against, and who stands behind it."""

from typing import Annotated, Literal, Self

from pydantic import model_validator

from faultreel.analysis.chain import Chain, Claim
from faultreel.spec.fields import Lower

Status = Literal["derived", "model-labelled", "hand-labelled"]


class Label(Claim):
    status: Annotated[Status, Lower] = "derived"
    by: str = ""
    chain: Chain | None = None  # None where there was no incident
    culprit: str | None = None
    keywords: list[str] = []
    overrule: str = ""  # a person's reason for differing from the measurement

    @model_validator(mode="after")
    def _names_its_author(self) -> Self:
        if self.accepted and not self.by:
            raise ValueError(f"a {self.status} label must say who made it: use `faultreel label --accept`")
        return self

    @property
    def accepted(self) -> bool:
        return self.status != "derived"
