"""Put the small node under memory or disk pressure, with a pod that the kubelet may not evict.

The amounts are fixed, and the node's pods can't pass 900 MiB of memory or 256 MiB of disk, so the machine is safe.
"""

import contextlib

from faultreel.errors import MachineError
from faultreel.injectors.base import Injector
from faultreel.runtimes.kubernetes import image
from faultreel.runtimes.kubernetes.runtime import KubernetesRuntime
from faultreel.runtimes.kubernetes.waiting import wait_until
from faultreel.spec.actions import Pressure

NOTICE_SECONDS = 60  # the kubelet looks every 10 s
_FILLERS = {
    "memory": "held = b'x' * (620 << 20)",
    "disk": "open('/data/held', 'wb', 0).writelines([b'x' * (1 << 20)] * 215)",
}


class PressureInjector(Injector[Pressure]):
    runtime: KubernetesRuntime

    def inject(self) -> None:
        container = {
            "name": "main",
            "image": image.name(),
            "command": ["python3", "-c", f"{_FILLERS[self.action.resource]}; import signal; signal.pause()"],
            "resources": {"requests": {"memory": "16Mi"}, "limits": {"memory": "700Mi"}},
            "volumeMounts": [{"name": "data", "mountPath": "/data"}],
        }
        spec = {
            "containers": [container],
            "volumes": [{"name": "data", "emptyDir": {}}],
            "nodeSelector": {"placement": "c"},
            "tolerations": [{"operator": "Exists"}],
            "priorityClassName": "system-node-critical",
        }
        self.runtime.namespace.api.create(self._pods, {"metadata": {"name": self._name}, "spec": spec})
        self._await(pressed=True)

    def in_effect(self) -> bool:
        return self.runtime.observer.node_condition(self.action.service, f"{self.action.resource.title()}Pressure")

    def revert(self) -> None:
        self.runtime.namespace.api.delete(f"{self._pods}/{self._name}", gracePeriodSeconds=1)
        self._await(pressed=False)

    @property
    def _pods(self) -> str:
        return f"{self.runtime.namespace.path}/pods"

    @property
    def _name(self) -> str:
        return f"{self.action.resource}-filler"

    def _await(self, pressed: bool) -> None:
        with contextlib.suppress(MachineError):  # `in_effect` reports it
            wait_until(lambda: "" if self.in_effect() == pressed else self.action.service, NOTICE_SECONDS)
