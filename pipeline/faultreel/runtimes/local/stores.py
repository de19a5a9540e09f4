"""How PostgreSQL and Valkey are started for one run."""

import os
import pwd
import subprocess
from pathlib import Path

from faultreel.errors import MachineError
from faultreel.runtimes.local.spawner import Command, clean_environment
from faultreel.runtimes.programs import program

HOST = "127.0.0.1"

# The data is thrown away after the run, and waiting for the disk would only add this machine's noise.
_POSTGRES = {
    "listen_addresses": HOST,
    "unix_socket_directories": "",
    "fsync": "off",
    "dynamic_shared_memory_type": "mmap",
    "log_line_prefix": "",
}


def postgres(data: Path, port: int, password: str, options: dict[str, str]) -> Command:
    if not (data / "cluster").exists():
        (data / "password").write_text(password)
        login = ["--username=shop", "--pwfile=password", "--auth=password"]
        run_tool("initdb", [*login, "--no-sync", "--no-locale", "--encoding=UTF8", "cluster"], password, data)
    settings = [f"--{name}={value}" for name, value in (options | _POSTGRES | {"port": str(port)}).items()]
    return Command(str(data), arguments=[str(program("postgres")), "-D", "cluster", *settings], user=_postgres_user())


def run_tool(name: str, arguments: list[str], password: str, data: Path | None = None) -> str:
    """What one of PostgreSQL's programs prints. One that writes to `data` runs there, as the server's user."""
    user = _postgres_user() if data else None
    if data and user:
        for path in (data, *data.iterdir()):
            os.chown(path, *user, follow_symlinks=False)
    done = subprocess.run(
        [program("postgres").with_name(name), *arguments],
        cwd=data,
        env=clean_environment() | {"PGPASSWORD": password, "PGCONNECT_TIMEOUT": "5"},
        user=user[0] if user else None,
        group=user[1] if user else None,
        extra_groups=[] if user else None,
        capture_output=True,
        text=True,
        start_new_session=True,
        check=False,
    )
    if done.returncode:
        raise MachineError(
            f"{name} failed: {done.stderr.strip()}" + (f". Check TMPDIR, which holds {data}" * bool(data))
        )
    return done.stdout.strip()


def _postgres_user() -> tuple[int, int] | None:
    """PostgreSQL refuses to run as root."""
    nobody = pwd.getpwnam("nobody") if os.geteuid() == 0 else None
    return (nobody.pw_uid, nobody.pw_gid) if nobody else None


def valkey(data: Path, port: int, password: str, options: dict[str, str]) -> Command:
    # In a file, since other users can read a command line.
    fixed = {"bind": HOST, "port": str(port), "requirepass": password}
    settings = {"save": "", "loglevel": "warning"} | options | fixed
    (data / "valkey.conf").write_text("".join(f"{name} {value or chr(34) * 2}\n" for name, value in settings.items()))
    return Command(str(data), arguments=[str(program("valkey-server")), "valkey.conf"])


STORES = {"postgres": postgres, "valkey": valkey}
