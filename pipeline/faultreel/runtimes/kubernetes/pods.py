"""What a pod's status says."""

import re
from dataclasses import dataclass
from datetime import datetime

from faultreel.runtimes.kubernetes.api import Json
from faultreel.runtimes.kubernetes.workloads import COMMIT, ENTITY, REVISION

_PASSING = ("ContainerCreating", "PodInitializing")
_NO_SUCH_IMAGE = re.compile(r"^InvalidImage|^ErrImageNeverPull|not found|manifest unknown|denied|unauthorized", re.I)


@dataclass(frozen=True)
class Pod:
    raw: Json

    @property
    def name(self) -> str:
        return str(self.raw["metadata"]["name"])

    @property
    def entity(self) -> str:
        """Empty for the run's own plumbing."""
        return str(self.raw["metadata"].get("labels", {}).get(ENTITY, ""))

    @property
    def commit(self) -> str:
        return str(self.raw["metadata"].get("annotations", {}).get(COMMIT, ""))

    @property
    def revision(self) -> str:
        return str(self.raw["metadata"]["annotations"][REVISION])

    @property
    def node(self) -> str:
        return str(self.raw["spec"].get("nodeName", ""))

    @property
    def address(self) -> str:
        return str(self.raw["status"].get("podIP", ""))

    @property
    def main(self) -> Json:
        """The first container's settings."""
        container: Json = self.raw["spec"]["containers"][0]
        return container

    @property
    def containers(self) -> list[Json]:
        """Each container's status."""
        return [*self.raw["status"].get("initContainerStatuses", []), *self.raw["status"].get("containerStatuses", [])]

    @property
    def restarts(self) -> int:
        return sum(container["restartCount"] for container in self.containers)

    @property
    def running_containers(self) -> list[Json]:
        return [each for each in self.raw["status"].get("containerStatuses", []) if "running" in each["state"]]

    @property
    def ended(self) -> bool:
        """Evicted or shut down: it stays in the API, and will not run again."""
        return self.raw["status"].get("phase") in ("Failed", "Succeeded")

    @property
    def draining(self) -> bool:
        return "deletionTimestamp" in self.raw["metadata"]

    @property
    def ready(self) -> bool:
        return not (self.draining or self.ended) and self._condition("Ready").get("status") == "True"

    @property
    def trouble(self) -> str:
        """Why it is failing. Empty if it is ready, or only still starting."""
        if self.ready:
            return ""
        if (scheduled := self._condition("PodScheduled")).get("status") == "False":
            return f"{scheduled.get('reason')}: {scheduled.get('message')}"
        for container in self.containers:
            waiting, ending = container["state"].get("waiting"), last_ending(container)
            if ending and (ending["exitCode"] or container["restartCount"]):
                return f"{ending.get('reason')}: {container['name']} ended with exit code {ending['exitCode']}"
            if waiting and waiting.get("reason") not in _PASSING:
                return f"{waiting.get('reason')}: {waiting.get('message', '')}"
        return ""

    @property
    def lacks_image(self) -> bool:
        return self.trouble.startswith(("ErrImage", "ImagePull", "InvalidImage"))

    @property
    def image_does_not_exist(self) -> bool:
        """Or not for this cluster, so that another try won't help."""
        return self.lacks_image and bool(_NO_SUCH_IMAGE.search(self.trouble))

    @property
    def is_booting(self) -> bool:
        """Its program runs for the first time, and is not ready yet."""
        return bool(self.running_containers) and not (self.ready or self.restarts)

    @property
    def awaited(self) -> str:
        """What a pod that is neither ready nor in trouble is waiting for."""
        if self.running_containers:
            return "its port is not open, or its probes do not pass"
        running = (each["name"] for each in self.containers if "running" in each["state"])
        return next((f"its init container {name} has not finished" for name in running), "no container has started")

    @property
    def boot_seconds(self) -> float:
        """Of a ready pod: the time from the start of its containers until it was ready."""
        ready = datetime.fromisoformat(self._condition("Ready")["lastTransitionTime"])
        starts = (datetime.fromisoformat(each["state"]["running"]["startedAt"]) for each in self.running_containers)
        return (ready - min(starts, default=ready)).total_seconds()

    def _condition(self, kind: str) -> Json:
        return next((each for each in self.raw["status"].get("conditions", []) if each["type"] == kind), {})


def last_ending(container: Json) -> Json | None:
    """How a container last ended. Kubernetes keeps only the latest, and has no Event for it."""
    ending: Json | None = container["state"].get("terminated") or container.get("lastState", {}).get("terminated")
    return ending
