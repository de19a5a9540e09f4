"""A causal chain: where an incident began, and the edges along which it spread."""

from collections.abc import Iterable
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from faultreel.spec.fields import Lower, Model

EdgeKind = Literal[
    "call",  # the effect's requests are slow or fail in their calls to the cause
    "unreachable",  # the cause is down, and the effect fails before it gets as far as a traced call to it
    "swallowed",  # its calls to the cause fail, and it answers all the same
    "backpressure",  # a producer blocks or fails on a queue
    "backlog",  # a consumer falls behind, and its queue fills
    "lag",  # messages reach a consumer late
    "load",  # the cause sends the effect more work than it can take
    "shared",  # a store loses the effect's data, or a gateway holds up its outbound calls
    "placement",  # a node evicts or starves what runs on it
    "dns",  # the effect's calls wait for, or fail in, name resolution
    "data",  # the effect fails on what a new version of the cause hands out
    "trigger",  # a change in the cause harmed the shared resource that is the origin
]
Pair = tuple[str, str]


class Evidence(Model):
    summary: str
    symptom: Literal["slow", "errors", "lag", "load", "signal"]
    operation: str = ""  # where it is clearest; "" for all of the entity's operations together
    slow_ms: float | None = None  # a request of that operation is slow above this
    share: float | None = None  # of the effect's added time, errors or load, the part that the cause explains
    p_value: float | None = None
    traces: list[str] = []
    signals: list[str] = []  # names of metrics and reasons of events, on either end


class Edge(Model):
    cause: str = Field(min_length=1)
    effect: str = Field(min_length=1)
    kind: Annotated[EdgeKind, Lower] = "call"
    required: bool = True
    evidence: Evidence | None = None

    @property
    def pair(self) -> Pair:
        return self.cause, self.effect

    def __str__(self) -> str:
        return f"{self.cause} -> {self.effect}"


class Victim(Model):
    entity: str
    required: bool


class Chain(Model):
    origin: str = Field(min_length=1)
    trigger: str | None = None
    edges: list[Edge] = []
    first_signal: Evidence | None = None  # what shows that the origin was in trouble

    @model_validator(mode="after")
    def _is_a_chain(self) -> Self:
        if self.trigger == self.origin:
            raise ValueError(f"{self.origin} is both origin and trigger: remove the trigger")
        pairs = [edge.pair for edge in self.edges]
        reached = reach([self.origin, self.trigger or self.origin], pairs)
        for edge in self.edges:
            if pairs.count(edge.pair) > 1 or edge.pair[::-1] in pairs:
                raise ValueError(f"{edge} is listed twice, or in both directions: keep one")
            if edge.effect == self.trigger or (edge.effect == self.origin and edge.cause != self.trigger):
                raise ValueError(f"{edge} makes a victim of the origin or the trigger: edges go from cause to effect")
            if edge.cause not in reached:
                raise ValueError(f"no edges lead from {self.origin} to {edge}: add them, or remove that edge")
        return self

    @property
    def victims(self) -> list[Victim]:
        """Every entity that an edge leads to. It is required where required edges lead to it from the origin."""
        certain = reach([self.origin], [edge.pair for edge in self.edges if edge.required])
        effects = dict.fromkeys(edge.effect for edge in self.edges if edge.effect != self.origin)
        return [Victim(entity=entity, required=entity in certain) for entity in effects]


def reach(starts: Iterable[str], pairs: Iterable[Pair]) -> set[str]:
    """The starts, and all that the (cause, effect) pairs lead to from them."""
    reached, links = set(starts), list(pairs)
    while more := {effect for cause, effect in links if cause in reached} - reached:
        reached |= more
    return reached


def disagreements(measured: Chain | None, other: Chain | None, other_name: str) -> list[str]:
    """Two chains disagree only where their origins differ, or one requires an edge that the other finds absent."""
    if measured is None or other is None:
        if measured is other:
            return []
        if other:
            return [f"{other_name} has a chain from {other.origin}, but none was measured"]
        return [f"a chain from {measured and measured.origin} was measured, but {other_name} has none"]
    if measured.origin != other.origin:
        return [f"the measured origin is {measured.origin}, but {other_name} has {other.origin}"]
    return [f"{other_name} requires {edge}, which was not measured" for edge in _lacking(other, measured)] + [
        f"{edge} was measured as required, but {other_name} lacks it" for edge in _lacking(measured, other)
    ]


def _lacking(claiming: Chain, other: Chain) -> list[Edge]:
    present = {edge.pair for edge in other.edges}
    return [edge for edge in claiming.edges if edge.required and edge.pair not in present]
