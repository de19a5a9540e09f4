"""Replace an entity's health checks."""

from typing import Any

from faultreel.injectors.base import OverridingInjector
from faultreel.runtimes.kubernetes.runtime import KubernetesRuntime
from faultreel.runtimes.kubernetes.workloads import probe_of
from faultreel.spec.actions import SetProbe


class ProbeInjector(OverridingInjector[SetProbe]):
    runtime: KubernetesRuntime

    def changes(self) -> dict[str, Any]:
        probes = {"readiness": self.action.readiness, "liveness": self.action.liveness}
        return {name: probe for name, probe in probes.items() if probe}

    def in_effect(self) -> bool:
        pods = self.runtime.observer.pods(self.action.service)
        return bool(pods) and all(
            _holds(pod.main.get(f"{name}Probe", {}), probe_of(probe, pod.main, self.action.service))
            for pod in pods
            for name, probe in self.changes().items()
        )


def _holds(actual: Any, wanted: Any) -> bool:
    """Equal, but for the defaults that Kubernetes fills in."""
    if isinstance(wanted, dict):
        return all(key in actual and _holds(actual[key], value) for key, value in wanted.items())
    return bool(actual == wanted)
