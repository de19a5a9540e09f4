"""A run's namespace. All that the run creates is in it, so deleting it is the whole clean-up."""

from concurrent.futures import ThreadPoolExecutor
from functools import cache

from faultreel.errors import BadInput
from faultreel.runtimes.kubernetes import cluster
from faultreel.runtimes.kubernetes.api import APPLY, Api, Json
from faultreel.runtimes.kubernetes.waiting import wait_until

_OWNER = {"app.kubernetes.io/managed-by": "faultreel"}
_RUNS_PODS = ("Pod", "Deployment", "StatefulSet", "DaemonSet", "Job", "CronJob")


class Namespace:
    def __init__(self, api: Api, name: str) -> None:
        self.api, self.name = api, name
        self.path = f"/api/v1/namespaces/{name}"
        self._resources = cache(self._discover)

    def create(self) -> None:
        self.api.create("/api/v1/namespaces", {"metadata": {"name": self.name, "labels": _OWNER}})

    def path_of(self, manifest: Json) -> str:
        """Where an object of a chart goes. One that would reach outside the namespace is refused."""
        version, kind, metadata = manifest["apiVersion"], manifest["kind"], manifest["metadata"]
        root = f"/apis/{version}" if "/" in version else f"/api/{version}"
        resource = self._resources(root).get(kind)
        if resource is None:
            raise BadInput(
                f"the chart has a {kind} ({version}), which this cluster does not know; turn it off in the values"
            )
        if not resource["namespaced"] or (metadata.get("namespace") or self.name) != self.name:
            raise BadInput(
                f"the chart's {kind} '{metadata['name']}' is outside the run's namespace; turn it off in the values"
            )
        return f"{root}/namespaces/{self.name}/{resource['name']}/{metadata['name']}"

    def apply(self, manifests: list[Json]) -> list[Json]:
        """Create or update objects, those that pods depend on first."""
        paths = [(self.path_of(each), each) for each in manifests]
        applied: list[Json] = []
        with ThreadPoolExecutor(4) as pool:
            for runs_pods in (False, True):
                stage = [pair for pair in paths if (pair[1]["kind"] in _RUNS_PODS) == runs_pods]
                applied += pool.map(lambda pair: self._apply(*pair), stage)
        return applied

    def _apply(self, path: str, manifest: Json) -> Json:
        return self.api.patch(path, manifest, APPLY, fieldManager="faultreel", force="true")

    def _discover(self, root: str) -> dict[str, Json]:
        resources = (self.api.find(root) or {}).get("resources", [])
        return {resource["kind"]: resource for resource in resources if "/" not in resource["name"]}


def remove_namespace(context: str | None, name: str, until_empty: bool = False) -> None:
    """An undo step: delete a run's namespace, and see that it is gone.

    `until_empty` waits only for its pods. The rest goes by itself, and takes Kubernetes ten seconds more.
    """
    if not (api := cluster.connect_to_undo(context)):
        return
    path = f"/api/v1/namespaces/{name}"

    def remains() -> str:
        return name if (api.items(f"{path}/pods", limit=1) if until_empty else api.find(path)) else ""

    found = api.find(path)
    if found and _OWNER.items() <= found["metadata"].get("labels", {}).items():
        api.delete(path)
        api.delete(f"{path}/pods", gracePeriodSeconds=1)  # or each would get its full grace, five seconds from now
        wait_until(remains, 120, "the namespace {} is still there after 120 s")
    if not context:
        cluster.remove_store_data(api, name)
