"""Make CoreDNS lose lookups of one namespace's names.

Those lookups are forwarded at random, some to a server block that answers and the rest to one that never does.
CoreDNS waits two seconds for each lost one before it tries another.
"""

import re

from faultreel.injectors.base import Injector
from faultreel.runtimes.kubernetes import cluster, resolver
from faultreel.runtimes.kubernetes.api import Api
from faultreel.runtimes.kubernetes.runtime import KubernetesRuntime
from faultreel.runtimes.kubernetes.waiting import wait_until
from faultreel.runtimes.leftovers import Undo
from faultreel.spec.actions import Dns

_CONFIG = "/api/v1/namespaces/kube-system/configmaps/coredns"
_MARK = "faultreel/namespace"
_BLOCKS = """
# begin {namespace}
{namespace}.svc.cluster.local:53 {{
    forward . {upstreams} {{
        policy random
        max_fails 0
    }}
}}
.:5301 {{
    bind 127.0.0.1
    kubernetes cluster.local
}}
.:5302 {{
    bind 127.0.0.1
    erratic {{
        drop 1
    }}
}}
# end {namespace}
"""


class DnsInjector(Injector[Dns]):
    runtime: KubernetesRuntime
    ends_with_run = False

    def inject(self) -> None:
        api, namespace = self.runtime.namespace.api, self.runtime.namespace.name
        lost = round(self.action.loss * 10)
        upstreams = " ".join(["127.0.0.1:5302"] * lost + ["127.0.0.1:5301"] * (10 - lost))
        context = self.runtime.installation.cluster.context
        self._undo = Undo("a change to CoreDNS", restore_dns, context=context, namespace=namespace)
        _reconfigure(api, _corefile(api) + _BLOCKS.format(namespace=namespace, upstreams=upstreams), namespace)

    def in_effect(self) -> bool:
        return self.runtime.namespace.name in _marks(self.runtime.namespace.api)

    def revert(self) -> None:
        self._undo.run()


def restore_dns(context: str | None, namespace: str) -> None:
    """An undo step: take our blocks out of the Corefile, leaving whatever else has changed since."""
    if api := cluster.connect_to_undo(context):
        name = re.escape(namespace)
        _reconfigure(api, re.sub(rf"\n# begin {name}\n.*# end {name}\n", "", _corefile(api), flags=re.DOTALL), None)


def _corefile(api: Api) -> str:
    return str(api.get(_CONFIG)["data"]["Corefile"])


def _marks(api: Api) -> list[str | None]:
    """For each CoreDNS pod, the namespace whose fault it was started with."""
    return [pod.raw["metadata"].get("annotations", {}).get(_MARK) for pod in resolver.pods(api)]


def _reconfigure(api: Api, corefile: str, mark: str | None) -> None:
    # With a rollout, since a running CoreDNS takes up to two minutes to see a new Corefile.
    api.patch(_CONFIG, {"data": {"Corefile": corefile}})
    api.patch(resolver.DEPLOYMENT, {"spec": {"template": {"metadata": {"annotations": {_MARK: mark}}}}})

    def obstacle() -> str:
        return "" if set(_marks(api)) == {mark} and not resolver.unsettled(api) else "CoreDNS"

    wait_until(obstacle, 120, "{} did not restart with its new Corefile; look at its pods in kube-system")
