"""Follows a namespace, and spools what the cluster says about it: Events, pod status, placement and resource use."""

import threading
import time
from collections import defaultdict
from collections.abc import Callable
from datetime import datetime
from functools import cache
from itertools import product

from faultreel.capture.kubernetes_events import event_row, time_ns
from faultreel.capture.spool import Spool
from faultreel.errors import MachineError
from faultreel.runtimes.background import Background
from faultreel.runtimes.gauges import metric_row
from faultreel.runtimes.kubernetes import output, resolver
from faultreel.runtimes.kubernetes.api import Json
from faultreel.runtimes.kubernetes.kubelet import ContainerFigures, node_rows
from faultreel.runtimes.kubernetes.namespace import Namespace
from faultreel.runtimes.kubernetes.pods import Pod, last_ending
from faultreel.runtimes.kubernetes.recorder import POD
from faultreel.runtimes.kubernetes.snapshots import Snapshots
from faultreel.spec.settings import EntityKind
from faultreel.spec.target import RESOLVER

KUBELET_SECONDS = 5
SNAPSHOT_SECONDS = 10
STORE_LOG_LINES = 20_000
LONGEST_PULL_SECONDS = 3600
_PRESSURES = {"MemoryPressure": "memory.pressure", "DiskPressure": "disk.pressure"}


class Observer:
    def __init__(
        self,
        namespace: Namespace,
        spool: Spool,
        kinds: dict[str, EntityKind],
        workloads: dict[str, str],
        background: Background,
    ) -> None:
        """`kinds` has each entity's kind, and `workloads` each workload's entity."""
        self._namespace, self._api, self._spool = namespace, namespace.api, spool
        self._kinds, self._workloads, self.background = kinds, workloads, background
        self._pods: dict[str, Pod] = {}
        self._placed: dict[str, Pod] = {}  # also those that are gone, since Events about them come late
        self._nodes: dict[str, Json] = {}
        self._figures: dict[str, ContainerFigures] = defaultdict(ContainerFigures)
        self._event_totals: dict[str, int] = {}
        self._reported: set[str] = set()
        self._pulling_since: dict[str, float] = {}
        self._began_ns = time.time_ns()
        self._stopped = threading.Event()

    def start(self) -> None:
        self._follow(f"{self._namespace.path}/pods", self._pod_changed)
        self._follow(f"{self._namespace.path}/events", self._event_happened)
        self._follow("/api/v1/namespaces/default/events", self._event_happened)  # where those of nodes go
        self._follow("/api/v1/nodes", self._node_changed)
        self._spool.add_rows("entities", [{"time_ns": self._began_ns, "name": RESOLVER, "kind": "resolver"}])

    def start_measuring(self) -> None:
        self._read_kubelets()  # here, so that a lack of permission stops the run
        self.background.repeat("counting instances", self._count_instances, 1, self._stopped)
        self.background.repeat("reading the kubelets", self._read_kubelets, KUBELET_SECONDS, self._stopped)

    def start_measuring_resolver(self) -> None:
        """Only in our own cluster, where its figures are the run's doing and ours to read."""
        figures: dict[str, ContainerFigures] = defaultdict(ContainerFigures)

        def read_resolver() -> None:
            for pod in (each for each in resolver.pods(self._api) if each.ready):
                wanted = {(resolver.NAMESPACE, pod.name, pod.main["name"]): RESOLVER}
                self._add("metrics", figures[pod.name].rows(self._cadvisor(pod.node), wanted))
                self._add("metrics", resolver.counter_rows(self._api, pod))

        self.background.repeat("measuring CoreDNS", read_resolver, KUBELET_SECONDS, self._stopped, at_once=True)

    def start_snapshots(self, services: dict[str, str]) -> None:
        """Only on our own nodes. `services` has the entity behind each Service's address."""
        readers = cache(Snapshots)

        def take_snapshots() -> None:
            owners = services | {pod.address: pod.entity for pod in self.pods() if pod.address}
            for node in self._used_nodes():
                pods = [pod for pod in self.pods() if pod.entity and pod.node == node]
                for table, rows in readers(node).take(pods, owners).items():
                    self._add(table, rows)

        self.background.repeat("listing processes", take_snapshots, SNAPSHOT_SECONDS, self._stopped)

    def stop(self) -> None:
        for pod in self.pods():
            if self._kinds.get(pod.entity) in ("store", "queue"):  # they send no logs of their own
                self._add("logs", output.read_output(self._namespace, pod, pod.main["name"], STORE_LOG_LINES))
        self._stopped.set()

    def pods(self, entity: str | None = None) -> list[Pod]:
        """The pods that have not ended: an entity's, or all of them."""
        return [pod for pod in list(self._pods.values()) if not pod.ended and entity in (None, pod.entity)]

    def is_pulling(self, pod: Pod) -> bool:
        since = self._pulling_since.get(pod.name)
        return since is not None and time.monotonic() - since < LONGEST_PULL_SECONDS

    def node_condition(self, node: str, kind: str) -> bool:
        conditions = self._nodes.get(node, {}).get("status", {}).get("conditions", [])
        return any(each["type"] == kind and each["status"] == "True" for each in conditions)

    def last_words(self, pod: Pod) -> list[str]:
        """The end of the output of those of its containers that have ended."""
        ended = filter(last_ending, pod.containers)
        return [row["body"] for each in ended for row in output.last_words(self._namespace, pod, each)]

    def _follow(self, path: str, handle: Callable[[Json, bool], None]) -> None:
        def follow() -> None:
            for change, item in self._api.follow(path, self._stopped.is_set):
                if not self._stopped.is_set():
                    handle(item, change == "DELETED")

        self.background.start(f"watching {path.rpartition('/')[2]}", follow)

    def _add(self, table: str, rows: list[Json]) -> None:
        if not self._stopped.is_set():
            self._spool.add_rows(table, rows)

    def _is_new(self, key: str) -> bool:
        known = key in self._reported
        self._reported.add(key)
        return not known

    def _node_changed(self, node: Json, _deleted: bool) -> None:
        self._nodes[node["metadata"]["name"]] = node

    def _pod_changed(self, raw: Json, deleted: bool) -> None:
        pod = Pod(raw)
        if deleted:
            self._pods.pop(pod.name, None)
            return
        self._pods[pod.name] = pod
        if pod.name == POD and (pod.restarts or pod.ended) and not pod.draining:
            raise MachineError(f"the pod {POD} went down, and telemetry was lost ({pod.trouble or 'it was evicted'})")
        if pod.entity and pod.node:
            self._placed[pod.name] = pod
            self._note_placement(pod)
            for container in () if pod.draining else pod.containers:
                self._note_crash(pod, container)

    def _note_placement(self, pod: Pod) -> None:
        here = {"time_ns": time.time_ns(), "node": pod.node}
        if self._is_new(pod.node):
            self._add("entities", [here | {"name": pod.node, "kind": "node", "instance": pod.node}])
        if pod.address and self._is_new(pod.raw["metadata"]["uid"]):
            identity = {"name": pod.entity, "kind": self._kinds.get(pod.entity, "service"), "instance": pod.name}
            self._add("entities", [here | identity | {"address": pod.address, "version": pod.commit}])

    def _note_crash(self, pod: Pod, container: Json) -> None:
        ending = last_ending(container)
        if not (ending and ending.get("containerID") and (ending["exitCode"] or container["restartCount"])):
            return
        if not self._is_new(ending["containerID"]):
            return
        finished = ending.get("finishedAt")
        event = {
            "time_ns": time_ns(datetime.fromisoformat(finished)) if finished else time.time_ns(),
            "source": "kubernetes",
            "entity": pod.entity,
            "type": "Warning",
            "reason": ending.get("reason", "Error"),
            "object": f"Pod/{pod.name}",
            "message": f"Container {container['name']} terminated with exit code {ending['exitCode']}",
            "node": pod.node,
            "namespace": self._namespace.name,
            "count": 1,
        }
        self._add("events", [event])
        self._add("logs", output.last_words(self._namespace, pod, container))

    def _event_happened(self, event: Json, deleted: bool) -> None:
        if deleted or not (row := event_row(event, self._event_totals)):
            return
        kind, _, name = row["object"].partition("/")
        if row["reason"] == "Pulling":
            self._pulling_since[name] = time.monotonic()
        elif row["reason"] in ("Pulled", "Failed", "Started"):
            self._pulling_since.pop(name, None)
        if kind == "Node":
            entity = name if name in self._reported and row["time_ns"] >= self._began_ns else None
        else:
            entity = self._entity_of(name) if row["namespace"] == self._namespace.name else None
        if entity:
            pod = self._placed.get(name)
            self._add("events", [row | {"entity": entity, "node": row["node"] or (pod.node if pod else "")}])

    def _entity_of(self, name: str) -> str | None:
        """By the longest workload name that the object's starts with. The run's own plumbing has none."""
        owners = [workload for workload in self._workloads if f"{name}-".startswith(f"{workload}-")]
        return self._workloads[max(owners, key=len)] if owners else None

    def _used_nodes(self) -> set[str]:
        return {pod.node for pod in list(self._placed.values())}

    def _count_instances(self) -> None:
        now, rows = time.time_ns(), []
        for entity in self._workloads.values():
            restarts = sum(pod.restarts for pod in list(self._placed.values()) if pod.entity == entity)
            ready = sum(pod.ready for pod in self.pods(entity))
            rows += [
                metric_row(now, entity, "", "restarts", restarts),
                metric_row(now, entity, "", "instances.ready", ready),
            ]
        for node, (kind, name) in product(self._used_nodes(), _PRESSURES.items()):
            rows.append(metric_row(now, node, node, name, int(self.node_condition(node, kind))))
        self._add("metrics", rows)

    def _read_kubelets(self) -> None:
        wanted = {(self._namespace.name, pod.name, pod.main["name"]): pod.entity for pod in self.pods() if pod.entity}
        for node in self._used_nodes():
            rows = self._figures[node].rows(self._cadvisor(node), wanted)
            self._add("metrics", rows + node_rows(self._api.get(f"/api/v1/nodes/{node}/proxy/stats/summary")))

    def _cadvisor(self, node: str) -> str:
        return self._api.text(f"/api/v1/nodes/{node}/proxy/metrics/cadvisor")
