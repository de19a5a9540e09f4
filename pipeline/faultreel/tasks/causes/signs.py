"""Signs of harm that an engineer would query for, each as SQL, and how many rows each has in a run's tables."""

import sqlite3
from collections import Counter
from typing import Literal, NamedTuple

_LIMITS_MS = [round(50 * 1.2**step) for step in range(26)]
_LOG_START = 24  # characters that tell one kind of line from another


class Sign(NamedTuple):
    kind: Literal["failed", "slow", "repeated", "missing", "logged", "warned"]
    service: str
    name: str
    """A span's name, or the start of a log line."""
    limit_ms: int = 0
    attribute: str = ""
    value: str = ""
    """The attribute's; or, where a step is missing, the service that the trace never reached."""

    @property
    def shows_trouble(self) -> bool:
        return self.kind in ("failed", "slow", "warned")

    @property
    def query(self) -> str:
        service, name, value = map(_quoted, (self.service, self.name, self.value))
        if self.kind in ("logged", "warned"):
            lines = f"service = {service} AND substr(body, 1, {_LOG_START}) = {name}"
            return f"SELECT time, version, severity, body, trace_id FROM logs WHERE {lines}"
        spans = f"FROM spans WHERE service = {service} AND name = {name}"
        if self.kind == "repeated":
            return f"SELECT min(time), trace_id, count(*) {spans} GROUP BY trace_id HAVING count(*) > 1"
        test = {
            "failed": "error",
            "slow": f"duration_ms > {self.limit_ms}",
            "missing": f"parent_id = '' AND trace_id NOT IN (SELECT trace_id FROM spans WHERE service = {value})",
        }[self.kind]
        cohort = f" AND attribute(attributes, {_quoted(self.attribute)}) = {value}" if self.attribute else ""
        return f"SELECT time, version, duration_ms, status_message, trace_id {spans} AND {test}{cohort}"


def count_signs(database: sqlite3.Connection) -> Counter[Sign]:
    limits = f"WITH limits(ms) AS (VALUES {', '.join(f'({ms})' for ms in _LIMITS_MS)})"
    cohorts = "json_each(attributes) AS cohort"
    queries = [
        "SELECT 'failed', service, name, 0, '', '', count(*) FROM spans WHERE error GROUP BY 2, 3",
        f"SELECT 'failed', service, name, 0, key, value, count(*) FROM spans, {cohorts} "
        "WHERE error GROUP BY 2, 3, 5, 6",
        f"{limits} SELECT 'slow', service, name, ms, '', '', count(*) FROM spans, limits "
        "WHERE duration_ms > ms GROUP BY 2, 3, 4",
        f"{limits} SELECT 'slow', service, name, ms, key, value, count(*) FROM spans CROSS JOIN limits CROSS JOIN "
        f"{cohorts} WHERE duration_ms > {_LIMITS_MS[0]} AND duration_ms > ms "
        "GROUP BY 2, 3, 4, 5, 6 HAVING count(*) > 1",
        "SELECT 'repeated', service, name, 0, '', '', count(*) "
        "FROM (SELECT service, name FROM spans GROUP BY 1, 2, trace_id HAVING count(*) > 1) GROUP BY 2, 3",
        # Of the services that any trace of its kind reaches, those that this one doesn't.
        "WITH roots AS (SELECT service, name, trace_id FROM spans WHERE parent_id = ''), "
        "totals AS (SELECT service, name, count(*) AS traces FROM roots GROUP BY 1, 2) "
        "SELECT 'missing', roots.service, roots.name, 0, '', spans.service, traces - count(DISTINCT trace_id) "
        "FROM roots JOIN totals USING (service, name) JOIN spans USING (trace_id) GROUP BY 2, 3, 6",
        f"SELECT iif(min(severity IN ('WARN', 'ERROR')), 'warned', 'logged'), service, substr(body, 1, {_LOG_START}), "
        "0, '', '', count(*) FROM logs GROUP BY 2, 3",
    ]
    return Counter({Sign(*row[:-1]): row[-1] for query in queries for row in database.execute(query)})


def _quoted(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"
