"""Keeps the replicas of a local run alive and within their limits, and reports what happens to them."""

import itertools
import signal
import threading
import time
from collections import Counter
from collections.abc import Callable

from faultreel.capture.spool import Spool
from faultreel.runtimes.background import Background
from faultreel.runtimes.local.observer import Observer
from faultreel.runtimes.local.replica import DRAIN_SECONDS, Replica
from faultreel.runtimes.local.spawner import Command, Spawner
from faultreel.runtimes.local.stores import HOST
from faultreel.runtimes.local.throttle import enforce_cpu_limits
from faultreel.spec.settings import Settings

MAX_BACKOFF = 4
_TICK = 0.1

CommandMaker = Callable[[str, str, str, Settings], Command]
"""From entity, instance name, commit and settings."""


class Supervisor:
    def __init__(self, spawner: Spawner, spool: Spool, ports: dict[str, int], command: CommandMaker) -> None:
        self._spawner, self._spool, self._ports, self._command = spawner, spool, ports, command
        self._observer = Observer(spool, {port: entity for entity, port in ports.items()})
        self._replicas: list[Replica] = []
        self._numbers = {entity: itertools.count(1) for entity in ports}
        self._restarts: Counter[str] = Counter()
        self._changing = threading.RLock()
        self._stopping = threading.Event()
        self._threads: list[threading.Thread] = []

    def replicas(self, entity: str | None = None) -> list[Replica]:
        """All replicas, or one entity's without those that are draining."""
        with self._changing:
            return [each for each in self._replicas if entity is None or (each.entity == entity and not each.retiring)]

    def launch(self, entity: str, commit: str, settings: Settings, restarts: int = 0) -> Replica:
        name = f"{entity}-{next(self._numbers[entity])}"
        child = self._spawner.spawn(name, self._command(entity, name, commit, settings))
        replica = Replica(entity, name, commit, settings, self._ports[entity], child, restarts)
        with self._changing:
            self._replicas.append(replica)
        where = {"instance": name, "address": f"{HOST}:{replica.port}", "version": commit}
        self._spool.add_rows("entities", [{"time_ns": time.time_ns(), "name": entity, "kind": settings.kind} | where])
        self.report(entity, "Started", f"Started version {commit[:12]}", name)
        return replica

    def retire(self, replicas: list[Replica]) -> None:
        """Let replicas finish their requests, and wait until they have gone."""
        with self._changing:
            for replica in replicas:
                replica.ask_to_stop()
        deadline = time.monotonic() + DRAIN_SECONDS
        for replica in replicas:
            replica.wait_until_stopped(deadline)
            self._drop(replica)
            if not self._stopping.is_set():
                self.report(replica.entity, "Stopped", f"Stopped version {replica.version[:12]}", replica.name)

    def report(self, entity: str, reason: str, message: str, instance: str = "", warning: bool = False) -> None:
        what = {"reason": reason, "message": message, "type": "Warning" if warning else "Normal", "count": 1}
        whose = {"entity": entity, "object": f"process/{instance}" if instance else f"service/{entity}"}
        self._spool.add_rows("events", [{"time_ns": time.time_ns(), "source": "local"} | whose | what])

    def begin(self, background: Background) -> None:
        self._threads = [
            background.start("watching the processes", self._watch),
            background.start("limiting CPU", lambda: enforce_cpu_limits(self.replicas, self._stopping)),
        ]

    def end(self) -> None:
        """Stop watching, then stop the services, then the stores that they were using."""
        self._stopping.set()
        for thread in self._threads:
            thread.join()
        self.retire([replica for replica in self.replicas() if replica.settings.module])
        self.retire(self.replicas())

    def _watch(self) -> None:
        next_round = time.monotonic()
        while not self._stopping.wait(_TICK):
            with self._changing:
                for replica in self.replicas():
                    if not replica.retiring:
                        self._tend(replica)
            if time.monotonic() >= next_round:
                next_round = max(next_round + 1, time.monotonic() + 0.5)
                for replica, memory in self._observer.observe(self.replicas(), self._restarts).items():
                    self._limit_memory(replica, memory)

    def _tend(self, replica: Replica) -> None:
        if replica.alive:
            if replica.restarts and not replica.ready:
                replica.check_listening()
        elif replica.restart_at is None:
            backoff = min(2**replica.restarts / 2, MAX_BACKOFF)
            replica.ready, replica.restart_at = False, time.monotonic() + backoff
            code = replica.child.code or 0
            how = f"on signal {-code}" if code < 0 else f"with code {code}"
            self.report(replica.entity, "Exited", f"Exited {how}", replica.name, warning=True)
            self.report(replica.entity, "Restarting", f"Restarting in {backoff:g}s", replica.name, warning=True)
        elif time.monotonic() >= replica.restart_at:
            self._drop(replica)
            self._restarts[replica.entity] += 1
            self.launch(replica.entity, replica.version, replica.settings, replica.restarts + 1)

    def _limit_memory(self, replica: Replica, used: int) -> None:
        if (limit := replica.settings.memory) and used > limit:
            message = f"Killed at {used / 2**20:.0f}Mi, over its limit of {limit / 2**20:.0f}Mi"
            self.report(replica.entity, "MemoryLimitExceeded", message, replica.name, warning=True)
            replica.signal_all(signal.SIGKILL)

    def _drop(self, replica: Replica) -> None:
        with self._changing:
            if replica in self._replicas:
                self._observer.read_output(replica)
                self._replicas.remove(replica)
