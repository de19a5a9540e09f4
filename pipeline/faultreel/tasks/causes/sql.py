"""Run SQLite's SQL over the files in telemetry/, and print a JSON object for each row.

    python3 sql.py "SELECT service, count(*) FROM spans WHERE error GROUP BY 1"

attribute(attributes, 'http.route') gives one attribute as text, or NULL.
"""

import json
import re
import sqlite3
import sys
from collections.abc import Callable, Iterable
from functools import lru_cache
from pathlib import Path

COLUMNS = {
    "spans": "time duration_ms trace_id span_id parent_id service instance version name kind peer error status_message "
    "attributes events",
    "logs": "time service instance version severity body trace_id span_id attributes",
    "metrics": "time entity instance name unit kind temporality value count attributes",
    "events": "time entity type reason object message node count",
    "changes": "time kind entity key old new actor",
    "commits": "number sha time author service subject files",
    "entities": "time name kind instance node version",
    "processes": "time entity instance pid ppid command cpu_pct memory_bytes threads",
    "connections": "time entity instance pid local remote peer state",
}


def connect(query: str, lines_of: Callable[[str], Iterable[str | bytes]]) -> sqlite3.Connection:
    """A database in memory, with the tables that the query names."""
    database = sqlite3.connect(":memory:")
    database.create_function("attribute", 2, lambda text, key: _parsed(text).get(key), deterministic=True)
    for table in COLUMNS.keys() & set(re.findall(r"\w+", query.lower())):
        columns = COLUMNS[table].split()
        database.execute(f"CREATE TABLE {table} ({', '.join(f'[{column}]' for column in columns)})")
        cells = ", ".join(f"json_extract(CAST(:line AS TEXT), '$.{column}')" for column in columns)
        database.executemany(f"INSERT INTO {table} VALUES ({cells})", ({"line": line} for line in lines_of(table)))
        for column in {"trace_id", "span_id"}.intersection(columns):
            database.execute(f"CREATE INDEX {table}_{column} ON {table} ({column})")
    database.commit()
    return database


@lru_cache(maxsize=4096)
def _parsed(attributes: str | None) -> dict[str, str]:
    return dict(json.loads(attributes or "{}"))


def main(query: str) -> None:
    folder = Path(__file__).with_name("telemetry")
    try:
        rows = connect(query, lambda table: (folder / f"{table}.ndjson").read_bytes().splitlines()).execute(query)
        for row in rows:
            print(json.dumps({column[0]: value for column, value in zip(rows.description, row, strict=True)}))
    except sqlite3.Error as error:
        sys.exit(f"{error}. The tables are {', '.join(COLUMNS)}.")
    except BrokenPipeError:
        sys.stderr.close()


if __name__ == "__main__":
    main(sys.argv[1]) if len(sys.argv) == 2 else sys.exit(__doc__)
