"""What can be seen of local processes from outside: CPU, memory, output, process lists and connections."""

import contextlib
import re
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import psutil

from faultreel.capture.spool import Spool
from faultreel.runtimes.gauges import metric_row
from faultreel.runtimes.local.replica import Replica
from faultreel.runtimes.severity import severity_of

Row = dict[str, Any]
SNAPSHOT_EVERY = 5
# Where this machine keeps the code. A traceback needs only the rest of the path.
_CODE_ROOT = re.compile(r'(?<![^\s"])/[^\s"]*/(?:site-packages|lib/python[\d.]+|checkouts/\w+)/')
_MAX_OUTPUT = 65_536


@dataclass
class _Reading:
    at: float
    cpu: float = 0
    throttled: float = 0
    output_read: int = 0
    memory: dict[int, int] = field(default_factory=dict)


class Observer:
    def __init__(self, spool: Spool, entities_by_port: dict[int, str]) -> None:
        self._spool = spool
        self._entities_by_port = entities_by_port
        self._last: dict[Replica, _Reading] = {}
        self._rounds = 0

    def observe(self, replicas: list[Replica], restarts: Counter[str]) -> dict[Replica, int]:
        """Record one round, and return each living replica's memory in bytes."""
        now = time.time_ns()
        living = [replica for replica in replicas if replica.alive]
        _refresh_families(living)
        self._last = {each: self._last.get(each) or _Reading(each.started) for each in replicas}
        for replica in replicas:
            self.read_output(replica)
        # As on a cluster: usage is by instance, and the counts are by entity.
        figures = [(each.entity, each.name, self._usage(each)) for each in living]
        for entity in {replica.entity for replica in replicas}:
            ready = sum(each.entity == entity and each.ready and not each.retiring for each in living)
            figures.append((entity, "", {"restarts": restarts[entity], "instances.ready": ready}))
        rows = [metric_row(now, entity, instance, *each) for entity, instance, own in figures for each in own.items()]
        self._spool.add_rows("metrics", rows)
        if self._rounds % SNAPSHOT_EVERY == 0:
            self._spool.add_rows("processes", [row for each in living for row in self._processes(each, now)])
            self._spool.add_rows("connections", list(self._connections(living, now)))
        self._rounds += 1
        return {replica: sum(self._last[replica].memory.values()) for replica in living}

    def read_output(self, replica: Replica) -> None:
        """Keep what the process printed: a store's own log, or the last words of a crash."""
        reading = self._last.setdefault(replica, _Reading(replica.started))
        with contextlib.suppress(FileNotFoundError), replica.child.output.open("rb") as file:
            file.seek(reading.output_read)
            fresh = file.read(_MAX_OUTPUT)
            lines = fresh[: fresh.rfind(b"\n") + 1]
            if not lines and len(fresh) == _MAX_OUTPUT:  # waiting for this line's end would hide all that follows
                lines = fresh
            reading.output_read += len(lines)
            whose = {"time_ns": time.time_ns(), "service": replica.entity, "instance": replica.name}
            rows = [
                whose | {"version": replica.version, "severity": severity_of(line), "body": line}
                for line in _CODE_ROOT.sub("", lines.decode(errors="replace")).splitlines()
                if line.strip()
            ]
            if rows:
                self._spool.add_rows("logs", rows)

    def _usage(self, replica: Replica) -> dict[str, float]:
        reading, now, used = self._last[replica], time.monotonic(), replica.cpu_seconds()
        # A replica's first reading covers less than a round, and would overstate its start-up.
        seconds = max(now - reading.at, 1)
        usage = {
            "cpu.usage": max(0, used - reading.cpu) / seconds,
            "cpu.throttled": min(1, (replica.throttled_seconds - reading.throttled) / seconds),
        }
        reading.at, reading.cpu, reading.throttled = now, used, replica.throttled_seconds
        reading.memory = _memory(replica)
        limit = {"memory.limit": replica.settings.memory} if replica.settings.memory else {}
        return usage | {"memory.usage": sum(reading.memory.values())} | limit

    def _processes(self, replica: Replica, now: int) -> Iterator[Row]:
        for process in replica.child.family:
            with contextlib.suppress(psutil.Error), process.oneshot():
                yield {
                    "time_ns": now,
                    "entity": replica.entity,
                    "instance": replica.name,
                    "pid": process.pid,
                    "ppid": process.ppid(),
                    "name": process.name(),
                    # The folder that a program was installed in belongs to this machine, and not to the incident.
                    "command": re.sub(r"^/\S*/", "", " ".join(process.cmdline()).strip()),
                    "cpu_pct": process.cpu_percent(),
                    "memory_bytes": self._last[replica].memory.get(process.pid, 0),
                    "threads": process.num_threads(),
                }

    def _connections(self, replicas: list[Replica], now: int) -> Iterator[Row]:
        owners = {process.pid: replica for replica in replicas for process in replica.child.family}
        sockets = [(each, owners[each.pid]) for each in psutil.net_connections("tcp4") if each.pid in owners]
        by_port = {each.laddr[1]: owner.entity for each, owner in sockets if each.laddr} | self._entities_by_port
        for each, owner in sockets:
            yield {
                "time_ns": now,
                "entity": owner.entity,
                "instance": owner.name,
                "pid": each.pid,
                "local": ":".join(map(str, each.laddr)),
                "remote": ":".join(map(str, each.raddr)),
                "peer": by_port.get(each.raddr[1], "") if each.raddr else "",
                "state": each.status,
            }


def _refresh_families(replicas: list[Replica]) -> None:
    # One pass over the process table serves all replicas; asking each for its children would make a pass each.
    children: dict[int, list[psutil.Process]] = defaultdict(list)
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error):
            children[_parent_of(process)].append(process)
    for replica in replicas:
        family = replica.child.family[:1]
        for member in family:
            family += children[member.pid]
        replica.child.family = family


@lru_cache(maxsize=8192)
def _parent_of(process: psutil.Process) -> int:
    return process.ppid()


def _memory(replica: Replica) -> dict[int, int]:
    sizes: dict[int, int] = {}
    for process in replica.child.family:
        with contextlib.suppress(psutil.Error):
            usage = process.memory_info()
            # What workers share with their parent is counted once.
            sizes[process.pid] = usage.rss - (getattr(usage, "shared", 0) if sizes else 0)
    return sizes
