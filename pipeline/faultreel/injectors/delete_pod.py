"""Delete an entity's pods, as losing their node would."""

import contextlib

from faultreel.errors import MachineError
from faultreel.injectors.base import Injector
from faultreel.runtimes.kubernetes.runtime import KubernetesRuntime
from faultreel.runtimes.kubernetes.waiting import wait_until
from faultreel.spec.actions import DeletePod

REPLACEMENT_SECONDS = 60


class DeletePodInjector(Injector[DeletePod]):
    runtime: KubernetesRuntime

    def inject(self) -> None:
        self._deleted, self._replaced = self._live_pods(), False
        for pod in self.runtime.observer.pods(self.action.service):
            self.runtime.namespace.api.delete(f"{self.runtime.namespace.path}/pods/{pod.name}", gracePeriodSeconds=1)
        wait_until(lambda: "" if self._are_gone() else self.action.service, 10, "the pods of {} were not deleted")

    def in_effect(self) -> bool:
        return bool(self._deleted) and self._are_gone() and not self._replaced

    def revert(self) -> None:
        """Kubernetes makes the replacements; this waits for them."""
        with contextlib.suppress(MachineError):
            wait_until(self._unready, REPLACEMENT_SECONDS)
            self._replaced = True

    def _live_pods(self) -> set[str]:
        # By uid, since a StatefulSet's replacement has the same name.
        return {
            pod.raw["metadata"]["uid"] for pod in self.runtime.observer.pods(self.action.service) if not pod.draining
        }

    def _are_gone(self) -> bool:
        return not self._deleted & self._live_pods()

    def _unready(self) -> str:
        ready = sum(each.ready for each in self.runtime.instances(self.action.service))
        return self.action.service if ready < len(self._deleted) else ""
