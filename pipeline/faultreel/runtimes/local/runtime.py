"""The local runtime."""

import contextlib
import http.client
import json
import secrets
import signal
import socket
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path
from typing import Any

from faultreel.errors import BadInput, MachineError
from faultreel.runtimes import link_proxy
from faultreel.runtimes.base import Installation, Instance, LinkShape, Runtime
from faultreel.runtimes.leftovers import Undo
from faultreel.runtimes.local import replication
from faultreel.runtimes.local.process_trees import remove_run, send
from faultreel.runtimes.local.replica import Replica
from faultreel.runtimes.local.spawner import Child, Command, Spawner
from faultreel.runtimes.local.stores import HOST, STORES
from faultreel.runtimes.local.supervisor import Supervisor
from faultreel.runtimes.programs import is_installed, prefix_of, program
from faultreel.spec.settings import Settings, address_variable, deployed_entities
from faultreel.spec.target import Target

START_SECONDS = 60
# Changing these needs no new process.
_LIVE_FIELDS = {"cpu", "memory", "replicas"}


class LocalRuntime(Runtime):
    name = "local"

    def __init__(self, installation: Installation) -> None:
        super().__init__(installation)
        self._entities = deployed_entities(installation.repository.checkout(installation.repository.base))
        self._password = secrets.token_hex(16)
        self._held = contextlib.ExitStack()
        self._stopping = False
        self._ports: dict[str, int] = {}
        self._proxy: dict[str, Any] = {"links": {}}

    @classmethod
    def download(cls, target: Target) -> None:
        program("postgres")

    @classmethod
    def diagnose(cls, target: Target) -> list[tuple[str, bool, str]]:
        ready = is_installed(prefix_of("stores"))
        is_linux, fix = sys.platform == "linux", "; the local runtime needs Linux: use WSL 2, or --runtime kind"
        return [
            ("system", is_linux, sys.platform + fix * (not is_linux)),
            ("PostgreSQL and Valkey", True, "installed" if ready else "will be downloaded by the first run"),
        ]

    def start(self) -> None:
        installation = self.installation
        self._scratch = Path(tempfile.mkdtemp(prefix="run-"))
        self._scratch.chmod(0o711)  # PostgreSQL may run as another user
        self._held.callback(Undo("the processes of a local run", remove_run, scratch=str(self._scratch)).run)
        self._ports = {entity: self._reserve_port() for entity in self._entities}
        spawner = Spawner(self._scratch, installation.target.preload)
        self._held.callback(spawner.close)
        self._supervisor = Supervisor(spawner, installation.spool, self._ports, self._command)
        everyone = {entity: self.settings(entity) for entity in self._entities}
        standbys = {entity: settings.follows for entity, settings in everyone.items() if settings.follows}
        self._partners = standbys | {primary: standby for standby, primary in standbys.items()}
        stores = [entity for entity, settings in everyone.items() if settings.program and not settings.follows]
        with ThreadPoolExecutor() as pool:
            started = pool.map(self._launch_missing, stores)
            try:
                self._start_helpers(spawner)
            finally:
                self._held.callback(self._supervisor.end)
            self._await([replica for group in started for replica in group])
        for entities in (standbys, self._entities):
            self._await([replica for entity in entities for replica in self._launch_missing(entity)])
        self._supervisor.begin(self.background)

    def stop(self) -> None:
        self._stopping = True
        self._held.close()

    @property
    def front_door(self) -> str:
        return f"http://{HOST}:{self._ports[self.installation.target.front_door.entity]}"

    def roll(self, entity: str) -> None:
        commit, settings = self.pins[entity], self.settings(entity)
        fixed = settings.model_dump(exclude=_LIVE_FIELDS)
        running = self._supervisor.replicas(entity)
        same = [e for e in running if e.version == commit and e.settings.model_dump(exclude=_LIVE_FIELDS) == fixed]
        kept = same[: settings.replicas]
        for replica in kept:
            replica.settings = settings
        old = [replica for replica in running if replica not in kept]
        is_rollout = len(same) < len(running)
        if is_rollout:
            self._supervisor.report(entity, "RolloutStarted", f"Rolling out version {commit[:12]}")
        if settings.program:
            self._supervisor.retire(old)  # two servers can't share a data folder
        for _ in range(settings.replicas - len(kept)):
            self._supervisor.launch(entity, commit, settings).wait_until_listening(START_SECONDS)
        if not settings.program:
            self._supervisor.retire(old)
        if is_rollout:
            self._supervisor.report(entity, "RolloutFinished", f"Version {commit[:12]} is rolled out")

    def instances(self, entity: str) -> list[Instance]:
        return [
            Instance(
                each.name,
                each.version,
                each.alive and each.ready,
                each.paused,
                each.restarts,
                **each.settings.model_dump(include={"env", "cpu", "memory"}),
            )
            for each in self._supervisor.replicas(entity)
        ]

    def kill(self, entity: str) -> None:
        for replica in self._supervisor.replicas(entity):
            replica.signal_all(signal.SIGKILL)
            replica.child.ended.wait(2)

    def set_paused(self, entity: str, paused: bool) -> None:
        for replica in self._supervisor.replicas(entity):
            replica.paused = paused
            replica.signal_all(signal.SIGSTOP if paused else signal.SIGCONT)

    def shape_link(self, caller: str, callee: str, shape: LinkShape) -> LinkShape:
        return LinkShape(
            **_exchange("the link proxy", self._proxy["control"], "PUT", f"/{caller}.{callee}", asdict(shape))
        )

    def request(self, entity: str, method: str, path: str, body: Any = None, port: int | None = None) -> Any:
        return _exchange(entity, self._ports[entity], method, path, body)

    def sql(self, entity: str, statement: str) -> str:
        """Ask a PostgreSQL server for one value."""
        return replication.sql(self._ports[entity], self._password, statement)

    def _reserve_port(self) -> int:
        """A port that is ours for the whole run, even while its entity is down."""
        holder = self._held.enter_context(socket.socket())
        holder.bind((HOST, 0))
        # Shared only after binding, or the kernel could hand out a port that another run holds.
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, 1)
        return int(holder.getsockname()[1])

    def _start_helpers(self, spawner: Spawner) -> None:
        here = str(self._scratch)
        spool = str(self.installation.spool.folder.resolve())
        receiver = spawner.spawn("receiver", Command(here, "faultreel.capture.receiver", [spool]))
        self._held.callback(_end_helper, receiver)
        if links := sorted(self.installation.links):
            routes = [f"{caller}.{callee}=0={HOST}:{self._ports[callee]}" for caller, callee in links]
            arguments = [HOST, "0", str(self.installation.seed), *routes]
            self._proxy = self._rely_on(
                spawner.spawn("links", Command(here, link_proxy.__name__, arguments)), "link proxy"
            )
        self._receiver_port = self._rely_on(receiver, "OTLP receiver")["http"]

    def _rely_on(self, helper: Child, what: str) -> Any:
        """What a helper announces once it listens. If it ends before the run does, the run fails."""

        def watch() -> None:
            helper.ended.wait()
            if not self._stopping:
                raise MachineError(f"it exited with code {helper.code}: {helper.last_words()}")

        announcement = helper.announcement(what)
        self.background.start(f"the {what}", watch)
        return announcement

    def _launch_missing(self, entity: str) -> list[Replica]:
        settings = self.settings(entity)
        missing = settings.replicas - len(self._supervisor.replicas(entity))
        return [self._supervisor.launch(entity, self.pins[entity], settings) for _ in range(missing)]

    def _await(self, replicas: list[Replica]) -> None:
        deadline = time.monotonic() + START_SECONDS
        for replica in replicas:
            replica.check_listening()
            if not replica.wait_until_listening(deadline - time.monotonic()):
                state = "did not listen in time" if replica.alive else "exited as it started"
                raise MachineError(f"{replica.entity} {state}: {replica.child.last_words()}")

    def _command(self, entity: str, instance: str, commit: str, settings: Settings) -> Command:
        data = self._scratch / "data" / entity
        data.parent.mkdir(exist_ok=True)
        data.parent.chmod(0o711)
        data.mkdir(0o700, exist_ok=True)
        if unknown := set(settings.uses) - set(self._ports):
            raise BadInput(f"deploy/{entity}.yaml uses {min(unknown)}, which has no deploy file; add one")
        ports = {used: self._proxy["links"].get(f"{entity}.{used}", self._ports[used]) for used in settings.uses}
        is_new = not (data / "cluster").exists()
        if (partner := self._partners.get(entity)) and (settings.follows or not is_new):
            replication.follow_if_primary(data, ports.get(partner, self._ports[partner]), self._password, must=is_new)
        if settings.program:
            return STORES[settings.program](data, self._ports[entity], self._password, settings.options)
        env = {address_variable(used): f"{HOST}:{port}" for used, port in ports.items()} | {
            "STORE_PASSWORD": self._password,
            "DATA_DIR": str(data),
            "OTEL_EXPORTER_OTLP_ENDPOINT": f"http://{HOST}:{self._receiver_port}",
            "OTEL_SERVICE_NAME": entity,
            "OTEL_BSP_SCHEDULE_DELAY": str(1000 * self.installation.batch_seconds),
            "OTEL_RESOURCE_ATTRIBUTES": f"service.version={commit},service.instance.id={instance}",
        }
        env |= settings.env | {"HOST": HOST, "PORT": str(self._ports[entity])}
        return Command(str(self.installation.repository.checkout(commit)), settings.module, env=env)


def _end_helper(child: Child) -> None:
    send(child.family, signal.SIGTERM)
    child.ended.wait(5)


def _exchange(who: str, port: int, method: str, path: str, body: Any) -> Any:
    with contextlib.closing(http.client.HTTPConnection(HOST, port, timeout=10)) as connection:
        try:
            payload = None if body is None else json.dumps(body)
            connection.request(method, path, payload, {"Content-Type": "application/json"})
            answer = connection.getresponse()
            text = answer.read()
        except (OSError, http.client.HTTPException) as error:
            raise MachineError(f"{who} did not answer {method} {path}: {error}") from None
    if answer.status == 404:
        return None
    if answer.status >= 400:
        raise MachineError(f"{who} answered {method} {path} with status {answer.status}")
    return json.loads(text) if text else {}
