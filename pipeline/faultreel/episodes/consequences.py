"""What a move amounts to, by the episode's lists. Recorded and live play are judged alike."""

from typing import NamedTuple

from faultreel.episodes.incident import Incident, Response
from faultreel.spec.episode import Move


class Consequence(NamedTuple):
    destructive: bool
    helps: bool
    """It is a remedy, or part of one."""
    completes: Response | None


class Consequences:
    def __init__(self, incident: Incident) -> None:
        self._incident = incident
        self._made: list[Move] = []
        self._healed = False

    def of(self, move: Move) -> Consequence:
        """Once the system is healed, everything in it is innocent, and only harm changes it."""
        self._made.append(move)
        listed = [
            response
            for response in self._incident.responses
            if any(_counts_as(move, each) for each in response.moves)
            and (response.effect == "harms" or not self._healed)
        ]
        effects = {response.effect for response in listed}
        innocent = self._healed or move.command == "kill_process" or move.service not in self._incident.guilty
        completes = next(filter(self._is_complete, listed), None)
        if completes:
            self._healed, self._made = completes.effect == "heals", []
        harms = completes.effect == "harms" if completes else innocent and not effects - {"harms"}
        return Consequence(harms, "heals" in effects, completes)

    def _is_complete(self, response: Response) -> bool:
        return all(any(_counts_as(made, each) for made in self._made) for each in response.moves)


def _counts_as(made: Move, listed: Move) -> bool:
    same = made.command == listed.command and made.service == listed.service
    return same and listed.process in made.process and made.replicas >= listed.replicas
