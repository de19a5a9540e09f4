"""A pair of PostgreSQL servers with streaming replication. Whichever starts beside a primary becomes its standby."""

import shutil
import time
from pathlib import Path

from faultreel.errors import MachineError
from faultreel.runtimes.local.stores import HOST, run_tool

_PATIENCE = 15


def sql(port: int, password: str, statement: str) -> str:
    """The statement's one value. A server listens for a while before it answers, so it gets several tries."""
    deadline = time.monotonic() + _PATIENCE
    while True:
        try:
            return _ask(port, password, statement)
        except MachineError:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.2)


def follow_if_primary(data: Path, port: int, password: str, must: bool) -> None:
    """Replace the data with a copy of the server at `port`, if that takes writes. Its own writes are lost."""
    try:
        if (sql if must else _ask)(port, password, "SELECT pg_is_in_recovery()") != "f":
            return
    except MachineError:
        if must:
            raise
        return
    shutil.rmtree(data / "cluster", ignore_errors=True)
    options = ["--pgdata=cluster", "--write-recovery-conf", "--checkpoint=fast", "--no-sync", "--no-manifest"]
    run_tool("pg_basebackup", [*_login(port), *options], password, data)


def _ask(port: int, password: str, statement: str) -> str:
    options = ["--no-psqlrc", "--tuples-only", "--no-align", "--dbname=postgres", f"--command={statement}"]
    return run_tool("psql", [*_login(port), *options], password)


def _login(port: int) -> list[str]:
    return [f"--host={HOST}", f"--port={port}", "--username=shop", "--no-password"]
