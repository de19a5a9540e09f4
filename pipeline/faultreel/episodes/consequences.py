"""What a move amounts to, by the episode's lists. Recorded and live play are judged alike."""

from typing import NamedTuple

from faultreel.episodes.incident import Incident, Response
from faultreel.spec.episode import Effect, Move

_START_INSTANCES = ("restart_service", "scale_up")


class Consequence(NamedTuple):
    destructive: bool
    helps: bool
    """It is a remedy, or part of one."""
    completes: Response | None


class Consequences:
    def __init__(self, incident: Incident) -> None:
        self._incident = incident
        self._made: list[Move] = []
        self._outcome: Effect = "fades"

    def of(self, move: Move) -> Consequence:
        """Healing and harm are final, since every branch starts from the incident. Later moves are destructive."""
        if self._outcome != "fades":
            return Consequence(True, False, None)
        if move.command in _START_INSTANCES:  # and each new one has the process that was killed
            self._made = [each for each in self._made if (each.command, each.service) != ("kill_process", move.service)]
        self._made.append(move)
        listed = [each for each in self._incident.responses if any(_counts_as(move, part) for part in each.moves)]
        effects = {response.effect for response in listed}
        innocent = move.command == "kill_process" or move.service not in self._incident.guilty
        completes = next(filter(self._is_complete, listed), None)
        if completes:
            self._outcome, self._made = completes.effect, []
        harms = completes.effect == "harms" if completes else innocent and not effects - {"harms"}
        return Consequence(harms, "heals" in effects, completes)

    def _is_complete(self, response: Response) -> bool:
        """Responses with one effect on the same services may be mixed: each service needs the moves of any of them."""
        services = _services(response)
        alike = [e for e in self._incident.responses if e.effect == response.effect and _services(e) == services]
        ways = alike if len(services) > 1 else [response]
        return all(any(self._has_made(way, service) for way in ways) for service in services)

    def _has_made(self, response: Response, service: str) -> bool:
        wanted = [move for move in response.moves if move.service == service]
        return all(any(_counts_as(made, each) for made in self._made) for each in wanted)


def _services(response: Response) -> set[str]:
    return {move.service for move in response.moves}


def _counts_as(made: Move, listed: Move) -> bool:
    same = made.command == listed.command and made.service == listed.service
    return same and listed.process in made.process and made.replicas >= listed.replicas
