"""Waiting for pods: at the start of a run, and after each change."""

import threading
import time

from faultreel.errors import MachineError
from faultreel.runtimes.kubernetes import image
from faultreel.runtimes.kubernetes.api import Json
from faultreel.runtimes.kubernetes.namespace import Namespace
from faultreel.runtimes.kubernetes.observer import Observer
from faultreel.runtimes.kubernetes.pods import Pod
from faultreel.runtimes.kubernetes.recorder import POD
from faultreel.runtimes.kubernetes.waiting import wait_until
from faultreel.runtimes.kubernetes.workloads import ENTITY, revision_of

START_SECONDS = 600  # images may have to be pulled; a pod that is seen to fail ends the wait sooner
START_RESTARTS = 3
UNSCHEDULABLE_SECONDS = 30
UNREADY_SECONDS = 20
ROLL_SECONDS = 120
ROUTING_SECONDS = 1  # kube-proxy follows a change of ready pods within this


def await_start(observer: Observer, workloads: dict[str, Json], stopping: threading.Event) -> None:
    began = time.monotonic()

    def obstacle() -> str:
        if stopping.is_set():
            raise MachineError("interrupted while the pods were starting")
        unready = [pod for pod in observer.pods() if not pod.ready and (pod.entity or pod.name == POD)]
        for pod in unready:
            stuck = not pod.node and time.monotonic() - began > UNSCHEDULABLE_SECONDS
            if pod.trouble and (pod.lacks_image or stuck or pod.restarts >= START_RESTARTS):
                raise MachineError(f"the pod {pod.name} does not start ({pod.trouble}). {_advice(observer, pod)}")
        if unready:
            return f"the pod {unready[0].name} is not ready ({unready[0].trouble or 'its probes do not pass'})"
        short = (entity for entity, each in workloads.items() if len(observer.pods(entity)) < each["spec"]["replicas"])
        return next((f"the cluster made no pod for {entity}" for entity in short), "")

    wait_until(obstacle, START_SECONDS, f"after {START_SECONDS} s, {{}}; check its settings")
    time.sleep(ROUTING_SECONDS)


def await_rollout(namespace: Namespace, observer: Observer, entity: str, workload: Json) -> None:
    """Return when no pod of another revision is left, whether the new ones are ready or failing."""
    revision, replicas, began = revision_of(workload), workload["spec"]["replicas"], time.monotonic()

    def new() -> list[Pod]:
        return [pod for pod in observer.pods(entity) if pod.revision == revision and not pod.draining]

    def starting() -> str:
        pods = new()
        failing = any(pod.trouble for pod in pods) or (pods and time.monotonic() - began > UNREADY_SECONDS)
        return "" if failing or sum(pod.ready for pod in pods) >= replicas else "no new pod has started"

    def surplus() -> str:
        wanted = {pod.name for pod in new()[:replicas]}
        return next((f"{pod.name} is still there" for pod in observer.pods(entity) if pod.name not in wanted), "")

    if workload["kind"] == "StatefulSet":  # it would wait for ever for a failing pod, even to replace it
        for pod in observer.pods(entity):
            if pod.revision != revision and not pod.ready:
                namespace.api.delete(f"{namespace.path}/pods/{pod.name}")
    complaint = f"the rollout of {entity} did not finish: {{}}"
    wait_until(starting, ROLL_SECONDS, complaint)
    if not all(pod.ready for pod in new()):
        _retire_other_revisions(namespace, entity, revision)
    elif not surplus():
        time.sleep(ROUTING_SECONDS)
    wait_until(surplus, ROLL_SECONDS, complaint)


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
