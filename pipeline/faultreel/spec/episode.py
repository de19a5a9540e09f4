"""The `episode` section of a scenario: what an on-call agent may do about it, and what counts as an answer."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from faultreel.spec.alerts import AlertRule
from faultreel.spec.fields import Duration, Entity, Lower, Model, OneOrMore, suggestion

STEP_LIMITS = {"easy": 10, "medium": 15, "hard": 20, "expert": 25}
PARS = {"easy": 4, "medium": 6, "hard": 10, "expert": 12}
DEFAULT_REPLICAS = 3
MAX_REPLICAS = 6
FAULT_KINDS = {
    "bad-deploy": "a release's code or settings are wrong",
    "bad-config": "wrong configuration was pushed to running services",
    "crashed-worker": "a process, or a worker inside one, has died",
    "memory-leak": "memory grows and is never given back",
    "disk-full": "a disk or volume has no room",
    "expired-certificate": "a TLS certificate is out of date",
    "connection-exhaustion": "a pool or a server has no connections left",
    "database-overload": "queries use up a database that others share",
    "cache-eviction": "a cache is full, and drops what is still needed",
    "queue-backlog": "consumers can't keep up with a queue",
    "dns-failure": "names resolve slowly or not at all",
    "cryptominer": "a foreign process is stealing CPU",
    "hostile-flood": "an attacker is flooding the system; name the service where the traffic enters",
    "organic-spike": "more real users are arriving than it can serve; name the service where they enter",
    "split-brain": "two nodes both act as the primary; name the one that should not",
    "supply-chain": "a dependency carries malicious code; name any service that runs it",
}


def _known_kind(kind: Any) -> Any:
    if isinstance(kind, str) and kind not in FAULT_KINDS:
        raise ValueError(f"unknown kind of fault '{kind}'; {suggestion(kind, FAULT_KINDS)}")
    return kind


Change = Annotated[Literal["restart_service", "scale_up", "rollback_deploy", "kill_process"], Lower]


class Move(Model):
    """A command that changes the system."""

    command: Change
    service: Entity
    process: str = ""
    """For kill_process: text in the command line of the process."""
    replicas: int = Field(DEFAULT_REPLICAS, ge=2, le=MAX_REPLICAS)
    """For scale_up: the fewest instances that have the effect."""

    @model_validator(mode="after")
    def _names_its_process(self) -> Self:
        if bool(self.process) != (self.command == "kill_process"):
            raise ValueError("give 'process' with kill_process, and with no other command")
        return self


Response = Annotated[list[Move], Field(min_length=1), OneOrMore]
"""One move, or a list of moves that only work together."""
Effect = Literal["heals", "harms", "fades"]


def branch_name(moves: list[Move]) -> str:
    words = [(move.command.partition("_")[0], move.service, move.process) for move in moves]
    return ".".join(re.sub(r"[^a-z0-9]+", "-", "-".join(each).lower()).strip("-") for each in words)


class Lockdown(Model):
    step: int = Field(ge=1)
    """The first step at which the commands are refused."""
    revokes: list[Change] = Field(min_length=1)


class Episode(Model):
    tier: Annotated[Literal["easy", "medium", "hard", "expert"], Lower]
    kind: Annotated[list[Annotated[str, BeforeValidator(_known_kind), Lower]], Field(min_length=1), OneOrMore]
    """The kind of fault, or several that are fair answers. One that names a surge's crowd holds when that one came."""
    remedies: list[Response] = []
    """Each of these heals it. With none, the episode is scored on its diagnosis and steps."""
    harmful: list[Response] = []
    """These make it worse, and no remedy heals it afterwards."""
    short_lived: list[Response] = []
    """These help for a while, or a little."""
    respond_at: Annotated[Duration, Field(ge=3)] = 15
    """When a branch makes its move, from the onset. An alert must be firing by then."""
    lockdown: Lockdown | None = None
    warnings: list[AlertRule] = []
    """Rules that are shown while they fire, and don't page or count towards health."""
    held_out: bool = False
    """Keep it out of the training split."""

    @property
    def responses(self) -> list[tuple[Effect, list[Move]]]:
        listed: dict[Effect, list[list[Move]]] = {
            "heals": self.remedies,
            "harms": self.harmful,
            "fades": self.short_lived,
        }
        return [(effect, moves) for effect, each in listed.items() for moves in each]

    @model_validator(mode="after")
    def _lists_each_once(self) -> Self:
        names = [branch_name(moves) for _, moves in self.responses]
        if twice := {name for name in names if names.count(name) > 1}:
            raise ValueError(f"{min(twice)} is listed twice; remove one")
        return self
