"""Runs a target in a namespace of its own."""

import contextlib
import secrets
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import psutil

from faultreel.errors import BadInput, MachineError
from faultreel.history.repository import Repository
from faultreel.runtimes import programs
from faultreel.runtimes.base import Cluster, Installation, Instance, LinkShape, Rollout, Runtime
from faultreel.runtimes.kubernetes import charts, docker, image, provisioning, workloads
from faultreel.runtimes.kubernetes import cluster as own_cluster
from faultreel.runtimes.kubernetes.api import Api, Json
from faultreel.runtimes.kubernetes.namespace import Namespace, remove_namespace
from faultreel.runtimes.kubernetes.observer import Observer
from faultreel.runtimes.kubernetes.pods import Pod
from faultreel.runtimes.kubernetes.recorder import Recorder
from faultreel.runtimes.kubernetes.rollouts import RollingUpdate, StartUp
from faultreel.runtimes.leftovers import Undo
from faultreel.spec.fields import suggestion
from faultreel.spec.needs import CLUSTER_WIDE
from faultreel.spec.settings import Settings
from faultreel.spec.target import Target

FLUSH_SECONDS = 1.5
CORES_FOR_TWO = 4
SHOP_MIB = 1200  # what the bundled shop uses. Its pods request less, so that they fit the small node


class KubernetesRuntime(Runtime):
    name = "kind"
    namespace: Namespace
    observer: Observer

    def __init__(self, installation: Installation) -> None:
        super().__init__(installation)
        self._teardown = contextlib.ExitStack()
        self._paused: set[tuple[str, int]] = set()

    @classmethod
    def download(cls, target: Target) -> None:
        programs.program("kind")
        image.download()
        if target.chart and target.chart.repository:
            charts.download(target.chart)

    @classmethod
    def prepare(cls, target: Target, cluster: Cluster | None = None) -> None:
        if cluster and cluster.context:  # it pulls for itself, and needs no Docker here
            if target.builds:
                raise BadInput(f"{target.name} builds images, which only Faultreel's cluster is given; drop --context")
            return
        _require_room(target)
        cls.download(target)
        docker.pull(own_cluster.node_image())
        with _first_commit(target) as application, own_cluster.hold("images", alone=True):
            provisioning.provide_images(application)

    @classmethod
    def has_room_for_two(cls, target: Target, cluster: Cluster) -> bool:
        if cluster.context:
            return True
        engine = docker.engine()
        free_mib = min(engine.memory_mib - own_cluster.OWN_USE_MIB, psutil.virtual_memory().available >> 20)
        return engine.cores >= CORES_FOR_TWO and free_mib >= 2 * _requested_mib(target)

    @classmethod
    def diagnose(cls, target: Target) -> list[tuple[str, bool, str]]:
        try:
            engine = _require_room(target)
            found = True, f"{engine.cores} cores, {engine.memory_mib:,} MiB of memory"
        except MachineError as error:
            found = False, str(error)
        prepared = programs.is_installed(programs.prefix_of("cluster")) and image.is_downloaded()
        state = "downloaded" if prepared else "run `faultreel prepare --runtime kind`"
        return [("Docker", *found), ("kind, helm and the image's contents", prepared, state)]

    def start(self) -> None:
        installation, api = self.installation, self._connect()
        self.namespace = Namespace(api, f"{installation.target.name[:40]}-{secrets.token_hex(3)}")
        self._application = charts.Application(
            installation.target,
            installation.repository,
            self.namespace.name,
            api.get("/version")["gitVersion"],
            in_our_cluster=not installation.cluster.context,
            presses_nodes="nodes" in installation.needs,
        )
        objects = self._application.at(installation.repository.base)
        for each in objects:
            self.namespace.path_of(each)
        if not installation.cluster.context:
            self._load_images(objects)
        entities = workloads.by_entity(objects, workloads.KINDS, installation.target.name)
        self._create_namespace()
        self._recorder = Recorder(self.namespace, installation)
        self._teardown.callback(self._recorder.stop)
        self._observe(entities)
        self._recorder.install(workloads.by_entity(objects, ("Service",), installation.target.name))
        wanted = {entity: self._wanted(entity) for entity in entities}
        others = [each for each in objects if each["kind"] not in workloads.KINDS]
        pinned = [each for entity in entities for each in self._config_maps(entity, wanted[entity])]
        others = list({(each["kind"], each["metadata"]["name"]): each for each in (*others, *pinned)}.values())
        applied = self.namespace.apply([*others, *wanted.values()])
        self._services = workloads.by_entity(applied, ("Service",), installation.target.name)
        StartUp(self.observer, wanted, installation.stopping).wait()
        self._boot_seconds = {pod.entity: pod.boot_seconds for pod in self.observer.pods() if pod.ready}
        self._recorder.start_copying(self.background)
        self._teardown.callback(time.sleep, FLUSH_SECONDS)  # for the exporters' last batches
        self.observer.start_measuring()
        if not installation.cluster.context:
            owners = {each["spec"].get("clusterIP"): entity for entity, each in self._services.items()}
            self.observer.start_measuring_resolver()
            self.observer.start_snapshots(owners | self._recorder.callees)

    def stop(self) -> None:
        self._teardown.close()

    @property
    def front_door(self) -> str:
        door = self.installation.target.front_door
        return self._recorder.url(self._address(door.entity)[0], door.port)

    def settings(self, entity: str) -> Settings:
        return (
            workloads.settings_of(self._wanted(entity)) if self.installation.target.chart else super().settings(entity)
        )

    def roll(self, entity: str) -> None:
        workload = self._wanted(entity)
        self.namespace.apply([*self._config_maps(entity, workload), workload])
        planned, stopping = self.installation.rollouts, self.installation.stopping
        harmless = Rollout(entity, self.pins[entity], harmful=False) in planned and not self.overrides[entity]
        boot_seconds = self._boot_seconds.get(entity, 0)
        RollingUpdate(self.namespace, self.observer, entity, workload, stopping, boot_seconds, harmless).wait()

    def instances(self, entity: str) -> list[Instance]:
        return [
            Instance(
                pod.name,
                pod.commit,
                pod.ready,
                paused=(pod.name, pod.restarts) in self._paused,
                restarts=pod.restarts,
                **workloads.env_and_limits(pod.main),
            )
            for pod in self.observer.pods(entity)
            if not pod.draining
        ]

    def kill(self, entity: str) -> None:
        self._signal(entity, "KILL")

    def set_paused(self, entity: str, paused: bool) -> None:
        signalled = {(pod.name, pod.restarts) for pod in self._signal(entity, "STOP" if paused else "CONT")}
        self._paused = self._paused | signalled if paused else self._paused - signalled

    def shape_link(self, caller: str, callee: str, shape: LinkShape) -> LinkShape:
        return self._recorder.shape_link(caller, callee, shape)

    def request(self, entity: str, method: str, path: str, body: Any = None, port: int | None = None) -> Any:
        host, main_port = self._address(entity)
        try:
            return self._recorder.request(host, port or main_port, method, path, body)
        except MachineError as error:
            raise MachineError(f"{entity}: {error}") from None

    def _connect(self) -> Api:
        choices, reach = self.installation.cluster, self.installation.needs & CLUSTER_WIDE
        if choices.context and reach and not choices.allow_cluster_faults:
            raise BadInput(
                f"a fault in {' and '.join(sorted(reach))} reaches beyond its namespace, and Faultreel did not make "
                f"the cluster {choices.context}; add --allow-cluster-faults if it may be harmed"
            )
        self._teardown.enter_context(
            own_cluster.hold(f"use {choices.context}", alone=bool(reach), stopping=self.installation.stopping)
        )
        if choices.context:
            return own_cluster.connect(choices.context)
        return own_cluster.ensure_cluster(small_resolver="dns" in reach)

    def _load_images(self, objects: list[Json]) -> None:
        with own_cluster.hold("images", alone=True, stopping=self.installation.stopping):
            images = provisioning.provide_images(self._application, self.installation.rollouts)
        own_cluster.load_images(self.namespace.api, images, small_node_too=self._application.presses_nodes)
        self.images = provisioning.by_container(objects, images)

    def _create_namespace(self) -> None:
        choices, name = self.installation.cluster, self.namespace.name
        undo = Undo(f"the namespace {name}", remove_namespace, context=choices.context, name=name)
        self._teardown.callback(self._leave if choices.keep else self._remove, undo)
        self.namespace.create()

    def _remove(self, undo: Undo) -> None:
        with contextlib.ExitStack() as on_failure:
            on_failure.callback(undo.abandon)
            remove_namespace(self.installation.cluster.context, self.namespace.name, until_empty=True)
            undo.forget()

    def _leave(self, undo: Undo) -> None:
        undo.abandon()
        api = self.namespace.api
        config = f" --kubeconfig {api.kubeconfig}" if api.kubeconfig else ""
        look = f"kubectl{config} --context {api.context} --namespace {self.namespace.name} get pods"
        print(f"Left running until the next run or `faultreel clean`: {look}", file=sys.stderr)

    def _observe(self, entities: dict[str, Json]) -> None:
        target = self.installation.target
        kinds = target.entities if target.chart else {entity: self.settings(entity).kind for entity in entities}
        owners = {workload["metadata"]["name"]: entity for entity, workload in entities.items()}
        self.observer = Observer(self.namespace, self.installation.spool, kinds, owners, self.background)
        self._teardown.callback(self.observer.stop)
        self.observer.start()

    def _wanted(self, entity: str) -> Json:
        commit = self.pins[entity]
        workload = self._application.workload(entity, commit)
        return workloads.fitted(workload, entity, commit, self.overrides[entity], self._recorder.aliases(entity))

    def _config_maps(self, entity: str, workload: Json) -> list[Json]:
        """Those that the workload uses, as they are at its pin."""
        used = str(workload["spec"]["template"]["spec"])
        maps = [each for each in self._application.at(self.pins[entity]) if each["kind"] == "ConfigMap"]
        return [each for each in maps if repr(each["metadata"]["name"]) in used]

    def _address(self, entity: str) -> tuple[str, int]:
        """Its Service's main port, and its address where it has one, which a DNS fault leaves alone."""
        if entity not in self._services:
            raise BadInput(f"the chart has no Service for '{entity}'; {suggestion(entity, self._services)}")
        name, spec = self._services[entity]["metadata"]["name"], self._services[entity]["spec"]
        host = name if spec.get("clusterIP", "None") == "None" else spec["clusterIP"]
        return host, workloads.serving_port(spec["ports"])["port"]

    def _signal(self, entity: str, signal: str) -> list[Pod]:
        running = [pod for pod in self.observer.pods(entity) if pod.running_containers and not pod.draining]
        for pod in running:
            path, container = f"{self.namespace.path}/pods/{pod.name}", pod.main["name"]
            if "not found in $PATH" in self.namespace.api.execute(path, container, f"kill -s {signal} -- -1"):
                raise BadInput(
                    f"the image of {entity} has no shell to send signals from; use a delete-pod or link fault"
                )
        return running


def _require_room(target: Target) -> docker.Engine:
    """Docker is checked before anything is downloaded, and the target's memory before any image is."""
    engine = own_cluster.suitable_engine()
    engine.require_memory(own_cluster.OWN_USE_MIB + _requested_mib(target), f"a cluster with {target.name} in it")
    return engine


def _requested_mib(target: Target) -> int:
    if not target.chart:
        return SHOP_MIB
    with _first_commit(target) as application:
        objects = application.at(application.repository.base)
    return sum(workloads.requested_mib(each) for each in objects if each["kind"] in workloads.KINDS)


@contextlib.contextmanager
def _first_commit(target: Target) -> Iterator[charts.Application]:
    with tempfile.TemporaryDirectory() as folder:
        yield charts.Application(target, Repository.create(Path(folder), target.source_folder, 0, target.setup))
