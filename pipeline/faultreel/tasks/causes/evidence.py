"""For each cause, a query that shows its harm in the agent's own tables.

A query counts as evidence only by experiment. Its rows must go away in the run without the cause, and stay in the run
without the innocent changes, so that it is this cause that they show and no look-alike.
"""

import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache

from faultreel.analysis.findings import fisher
from faultreel.analysis.proof import Proof, SuspectResult
from faultreel.errors import Refused
from faultreel.redaction.scrubbed import ScrubbedRecording, ScrubbedRun
from faultreel.spec.experiments import INCIDENT, ONLY_SUSPECTS
from faultreel.tasks.causes import sql
from faultreel.tasks.causes.signs import Sign, count_signs
from faultreel.tasks.causes.tables import Tables
from faultreel.telemetry.thresholds import ALPHA, FEWEST_HARMED, HARM_GONE

QUERY_SECONDS = 20
_READING = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE)
_MANY = 10**6  # chances for a row to turn up, in each run

Lines = Callable[[str], Iterable[bytes]]


def count_rows(query: str, lines: Lines) -> int:
    """With the program that the agent gets. The query may be a stranger's, so it can only read, and not for long."""
    database, deadline = sql.connect(query, lines), time.monotonic() + QUERY_SECONDS
    database.execute("SELECT 1 FROM json_each('1'), json_tree('1')")  # their first use would count as writing
    database.set_authorizer(lambda action, *_: sqlite3.SQLITE_OK if action in _READING else sqlite3.SQLITE_DENY)
    database.set_progress_handler(lambda: time.monotonic() > deadline, 100_000)
    database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, 10**7)
    try:
        return sum(1 for _ in database.execute(query))
    except sqlite3.Error as error:
        raise Refused(f"a query fails ({error}). Make it one SELECT that ends within {QUERY_SECONDS} s") from None
    finally:
        database.close()


@dataclass
class EvidenceSearch:
    proof: Proof
    scrubbed: ScrubbedRecording
    incident: Tables
    commits: list[bytes]

    def __post_init__(self) -> None:
        self._tables = cache(self._tables_of)
        self._signs = cache(lambda run, seconds: count_signs(sql.connect("spans logs", self._lines(run, seconds))))
        self._rows = cache(lambda query, run, seconds: count_rows(query, self._lines(run, seconds)))

    def query_for(self, cause: SuspectResult, places: set[str], given: str | None) -> str:
        """The author's, if it holds, or else one that is derived. `places` are the entities that the cause is in."""
        assert cause.contrast
        without = self.proof.leaving_out.get(frozenset(cause.names), cause.contrast.other_run)
        runs = [INCIDENT, without, *({ONLY_SUSPECTS} & self.scrubbed.runs.keys())]
        seconds = min(self.scrubbed.runs[run].info.phases["incident"].seconds for run in runs)
        who = " and ".join(cause.names)
        if given:
            counts = [self._rows(given, run, seconds) for run in runs]
            if not _tells(*counts):
                found = ", ".join(f"{count} in {run}" for run, count in zip(runs, counts, strict=True))
                raise Refused(f"the rows of the query for {who} don't come and go with it ({found}). Correct it")
            return given
        signs = [self._signs(run, seconds) for run in runs]
        telling = [sign for sign in signs[0] if _tells(*(each[sign] for each in signs))]
        silent = cause.contrast.harm.is_silent
        if best := max(_ranked(telling, places, silent), key=lambda each: (each[0], signs[0][each[1]]), default=None):
            return best[1].query
        raise Refused(
            f"no failed, slow, repeated or missing spans, and no log lines, come and go with {who}. Write a query "
            "that shows its harm under expect.evidence. If another cause hides it wholly, the two are an any_of group"
        )

    def _tables_of(self, run: str) -> Tables:
        scrubbed = self.scrubbed.runs[run]
        assert isinstance(scrubbed, ScrubbedRun)
        return self.incident if run == INCIDENT else Tables(scrubbed)

    def _lines(self, run: str, seconds: float) -> Lines:
        phases = self.scrubbed.runs[run].info.phases
        window = phases["baseline"].start_ns, phases["incident"].start_ns + round(seconds * 1e9)
        return lambda table: self.commits if table == "commits" else self._tables(run).lines(table, *window)


def _tells(incident: int, without: int, only_suspects: int | None = None) -> bool:
    gone = without <= HARM_GONE * incident and fisher(incident, _MANY, without, _MANY) < ALPHA
    stays = only_suspects is None or only_suspects - without > HARM_GONE * (incident - without)
    return incident >= FEWEST_HARMED and gone and stays


def _ranked(signs: list[Sign], places: set[str], silent: bool) -> Iterator[tuple[tuple[bool, ...], Sign]]:
    """The plainest first, and the nearest to the cause. A wrong or lost result may leave nothing slow or failed."""
    for sign in signs:
        if silent or sign.shows_trouble:
            is_near = sign.service in places or not places.isdisjoint(sign.name.split())
            yield (sign.shows_trouble != silent, is_near, not sign.attribute), sign
