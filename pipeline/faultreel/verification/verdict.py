"""What each gate found, and what that adds up to."""

from typing import Literal, NamedTuple

from pydantic import BaseModel, computed_field

Status = Literal["passed", "failed", "undetermined", "not applicable"]


class GateResult(NamedTuple):
    status: Status
    detail: str


def pass_unless(problems: list[str], advice: str, otherwise: str = "") -> GateResult:
    """Failed, with the problems and what to change, if there are any."""
    if problems:
        return GateResult("failed", f"{'; '.join(problems)}. {advice}".rstrip())
    return GateResult("passed", otherwise)


class Gate(BaseModel):
    name: str
    status: Status
    detail: str


class Verdict(BaseModel):
    gates: list[Gate]
    label_status: str
    labelled_by: str = ""
    imported: bool = False
    notes: list[str] = []

    @computed_field  # type: ignore[prop-decorator]
    @property
    def verified(self) -> bool:
        return not self.open_gates

    @computed_field  # type: ignore[prop-decorator]
    @property
    def exportable(self) -> bool:
        """Verified; or an import, which has no control to prove it, that fails no gate and has an accepted label."""
        vouched_for = self.imported and self.label_status != "derived"
        return self.verified or (vouched_for and all(gate.status != "failed" for gate in self.gates))

    @property
    def open_gates(self) -> list[Gate]:
        """Those that failed, and then those that are undetermined."""
        return [gate for status in ("failed", "undetermined") for gate in self.gates if gate.status == status]

    def describe(self) -> str:
        lines = [f"{gate.status:<15} {gate.name:<17} {gate.detail}" for gate in self.gates]
        if self.verified:
            conclusion = "Verified."
        elif self.exportable:
            conclusion = f"Not verified, since it has no control. It can be exported as {self.label_status}."
        else:
            conclusion = f"Not verified: see {', '.join(gate.name for gate in self.open_gates)}."
        return "\n".join([*lines, *self.notes, conclusion])
