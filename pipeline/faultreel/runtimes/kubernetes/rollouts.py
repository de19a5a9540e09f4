"""Waiting for pods: at the start of a run, and after each change. No limit runs while an image is being pulled."""

import threading
import time
from dataclasses import dataclass

from faultreel.errors import MachineError
from faultreel.runtimes.kubernetes import image
from faultreel.runtimes.kubernetes.api import Json
from faultreel.runtimes.kubernetes.namespace import Namespace
from faultreel.runtimes.kubernetes.observer import Observer
from faultreel.runtimes.kubernetes.pods import Pod
from faultreel.runtimes.kubernetes.recorder import POD
from faultreel.runtimes.kubernetes.waiting import wait_until
from faultreel.runtimes.kubernetes.workloads import ENTITY, revision_of

STALL_SECONDS = 300  # with no further pod becoming ready; a pod that is seen to fail ends the wait sooner
START_RESTARTS = 3
UNSCHEDULABLE_SECONDS = 30
UNREADY_SECONDS = 20
ROLL_SECONDS = 120
LONGEST_INIT_SECONDS = 420  # outlasts the long profile's incident
ROUTING_SECONDS = 1  # kube-proxy follows a change of ready pods within this


class StartUp:
    """Tells a start that is only slow from one that has failed.

    Many programs crash until what they call is up, so restarts count only while no other pod is on its way.
    """

    def __init__(self, observer: Observer, workloads: dict[str, Json], stopping: threading.Event) -> None:
        self._observer, self._workloads, self._stopping = observer, workloads, stopping
        self._began = time.monotonic()
        self._once_ready: set[str] = set()
        self._excused_restarts: dict[str, int] = {}

    def wait(self) -> None:
        complaint = f"after {STALL_SECONDS} s without progress, {{}}"
        wait_until(self.obstacle, STALL_SECONDS, complaint, progressing=self._is_progressing)
        time.sleep(ROUTING_SECONDS)

    def obstacle(self) -> str:
        """What is still awaited. Raises for a pod that will never start."""
        if self._stopping.is_set():
            raise MachineError("interrupted while the pods were starting")
        self._observer.background.check()
        unready = [pod for pod in self._pods() if not pod.ready]
        if any(pod.is_booting or self._observer.is_pulling(pod) for pod in unready):
            self._excused_restarts = {pod.name: pod.restarts for pod in self._pods()}
        if hopeless := next(filter(self._is_hopeless, unready), None):
            raise MachineError(
                f"the pod {hopeless.name} does not start ({hopeless.trouble}). {_advice(self._observer, hopeless)}"
            )
        if worst := max(unready, key=lambda pod: (bool(pod.trouble), pod.is_booting), default=None):
            return f"the pod {worst.name} is not ready ({worst.trouble or worst.awaited}); check its settings"
        wanted = {entity: workload["spec"]["replicas"] for entity, workload in self._workloads.items()}
        short = (entity for entity, replicas in wanted.items() if len(self._observer.pods(entity)) < replicas)
        return next((f"the cluster made no pod for {entity}; check its settings" for entity in short), "")

    def _pods(self) -> list[Pod]:
        return [pod for pod in self._observer.pods() if pod.entity or pod.name == POD]

    def _is_progressing(self) -> bool:
        newly_ready = {pod.name for pod in self._pods() if pod.ready} - self._once_ready
        self._once_ready |= newly_ready
        return bool(newly_ready) or any(map(self._observer.is_pulling, self._pods()))

    def _is_hopeless(self, pod: Pod) -> bool:
        unplaced = not pod.node and time.monotonic() - self._began > UNSCHEDULABLE_SECONDS
        crashing = pod.restarts - self._excused_restarts.get(pod.name, 0) >= START_RESTARTS
        return bool(pod.trouble) and (pod.image_does_not_exist or unplaced or crashing)


@dataclass
class RollingUpdate:
    """Waits until no pod of another revision is left, whether the new ones are ready or failing."""

    namespace: Namespace
    observer: Observer
    entity: str
    workload: Json
    stopping: threading.Event
    boot_seconds: float
    """How long the entity took to become ready at the start of the run."""
    harmless: bool

    def wait(self) -> None:
        self._revision, self._unready_since = revision_of(self.workload), time.monotonic()
        self._began, self._patience = time.monotonic(), max(UNREADY_SECONDS, 1.5 * self.boot_seconds)
        if self.workload["kind"] == "StatefulSet":  # it would wait for ever for a failing pod, even to replace it
            for pod in self.observer.pods(self.entity):
                if pod.revision != self._revision and not pod.ready:
                    self.namespace.api.delete(f"{self.namespace.path}/pods/{pod.name}")
        complaint = f"the rollout of {self.entity} did not finish: {{}}"
        wait_until(self._starting, ROLL_SECONDS + self._patience, complaint, progressing=self._is_held_up)
        if not all(pod.ready for pod in self._new()):
            _retire_other_revisions(self.namespace, self.entity, self._revision)
        elif not self._surplus():
            time.sleep(ROUTING_SECONDS)
        wait_until(self._surplus, ROLL_SECONDS, complaint, progressing=self._is_held_up)

    def _new(self) -> list[Pod]:
        return [pod for pod in self.observer.pods(self.entity) if pod.revision == self._revision and not pod.draining]

    def _is_held_up(self) -> bool:
        """By a pull; or, in a harmless rollout, by an init container that waits for what the fault has broken.

        To retire the old pod then would make an outage of an innocent deploy.
        """
        may_wait = self.harmless and time.monotonic() - self._began < LONGEST_INIT_SECONDS
        return not self.stopping.is_set() and any(
            not pod.trouble and (self.observer.is_pulling(pod) or (may_wait and not pod.running_containers))
            for pod in self._new()
        )

    def _starting(self) -> str:
        pods = self._new()
        if self._is_held_up():
            self._unready_since = time.monotonic()
        # A registry may fail once, and the kubelet tries again within the patience.
        failing = any(pod.trouble and (pod.image_does_not_exist or not pod.lacks_image) for pod in pods)
        overdue = pods and time.monotonic() - self._unready_since > self._patience
        ready = sum(pod.ready for pod in pods) >= self.workload["spec"]["replicas"]
        return "" if failing or overdue or ready else "no new pod has started"

    def _surplus(self) -> str:
        wanted = {pod.name for pod in self._new()[: self.workload["spec"]["replicas"]]}
        left = (pod.name for pod in self.observer.pods(self.entity) if pod.name not in wanted)
        return next((f"{name} is still there" for name in left), "")


def _retire_other_revisions(namespace: Namespace, entity: str, revision: str) -> None:
    """Kubernetes keeps old pods serving beside a new one that fails, and then the fault would take no traffic."""
    path = f"/apis/apps/v1/namespaces/{namespace.name}/replicasets"
    for old in namespace.api.items(path, labelSelector=f"{ENTITY}={entity}"):
        if revision_of(old) != revision and old["spec"]["replicas"]:
            namespace.api.patch(f"{path}/{old['metadata']['name']}", {"spec": {"replicas": 0}})


def _advice(observer: Observer, pod: Pod) -> str:
    if pod.lacks_image:
        ours = pod.main["image"] == image.name()
        return "Push its image where the cluster can pull it" + (", and name it in FAULTREEL_IMAGE" if ours else "")
    words = observer.last_words(pod)
    return f"Its last output: {words[-1]}" if words else "Check its settings, and the cluster's free resources"
