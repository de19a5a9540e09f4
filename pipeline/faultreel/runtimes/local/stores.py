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
    nobody = pwd.getpwnam("nobody") if os.geteuid() == 0 else None
    user = (nobody.pw_uid, nobody.pw_gid) if nobody else None
    if not (data / "cluster").exists():
        _create_cluster(data, password, user)
    settings = [f"--{name}={value}" for name, value in (options | _POSTGRES | {"port": str(port)}).items()]
    return Command(str(data), arguments=[str(program("postgres")), "-D", "cluster", *settings], user=user)


def _create_cluster(data: Path, password: str, user: tuple[int, int] | None) -> None:
    (data / "password").write_text(password)
    if user:
        for path in (data, data / "password"):
            os.chown(path, *user)
    options = ["--username=shop", "--pwfile=password", "--auth=password", "--no-sync", "--no-locale", "--encoding=UTF8"]
    done = subprocess.run(
        [program("initdb"), *options, "cluster"],
        cwd=data,
        env=clean_environment(),
        user=user[0] if user else None,
        group=user[1] if user else None,
        extra_groups=[] if user else None,
        capture_output=True,
        text=True,
        start_new_session=True,
        check=False,
    )
    if done.returncode:
        raise MachineError(f"PostgreSQL could not make its data folder {data}: {done.stderr.strip()}. Check TMPDIR")


def valkey(data: Path, port: int, password: str, options: dict[str, str]) -> Command:
    # In a file, since other users can read a command line.
    fixed = {"bind": HOST, "port": str(port), "requirepass": password}
    settings = {"save": "", "loglevel": "warning"} | options | fixed
    (data / "valkey.conf").write_text("".join(f"{name} {value or chr(34) * 2}\n" for name, value in settings.items()))
    return Command(str(data), arguments=[str(program("valkey-server")), "valkey.conf"])


STORES = {"postgres": postgres, "valkey": valkey}
