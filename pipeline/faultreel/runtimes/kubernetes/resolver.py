"""CoreDNS in Faultreel's own cluster: its size, and what it counts."""

import re
import time

from faultreel.runtimes.gauges import metric_row
from faultreel.runtimes.kubernetes.api import STRATEGIC, Api, Json
from faultreel.runtimes.kubernetes.pods import Pod
from faultreel.spec.target import RESOLVER

NAMESPACE = "kube-system"
DEPLOYMENT = f"/apis/apps/v1/namespaces/{NAMESPACE}/deployments/coredns"
SMALL_CPU = "40m"
_PODS = f"/api/v1/namespaces/{NAMESPACE}/pods"
_RESPONSES = re.compile(r'^coredns_dns_responses_total\{.*?rcode="(\w+)".*\} (\S+)$', re.MULTILINE)


def resize(api: Api, *, small: bool) -> None:
    """A small resolver can be saturated without saturating the machine. Each run sets the size, so none undoes it."""
    container = {
        "name": "coredns",
        "resources": {"requests": {"cpu": SMALL_CPU}, "limits": {"cpu": SMALL_CPU if small else None}},
        # A busy resolver must stay in service, or slow lookups would turn into none at all.
        "readinessProbe": {"periodSeconds": 2, "timeoutSeconds": 10},
    }
    rolling = {"rollingUpdate": {"maxUnavailable": 0}}
    spec = {"replicas": 1, "strategy": rolling, "template": {"spec": {"containers": [container]}}}
    api.patch(DEPLOYMENT, {"spec": spec}, STRATEGIC)


def unsettled(api: Api) -> str:
    """Why it doesn't yet run as its Deployment says. Empty if it does."""
    deployment = api.get(DEPLOYMENT)
    status, wanted = deployment["status"], deployment["spec"]["replicas"]
    counts = {status.get(key) for key in ("replicas", "updatedReplicas", "readyReplicas")}
    current = status.get("observedGeneration") == deployment["metadata"]["generation"]
    return "" if current and counts == {wanted} else "CoreDNS is not ready"


def pods(api: Api) -> list[Pod]:
    return [Pod(raw) for raw in api.items(_PODS, labelSelector="k8s-app=kube-dns")]


def counter_rows(api: Api, pod: Pod) -> list[Json]:
    return answer_rows(api.text(f"{_PODS}/{pod.name}:9153/proxy/metrics"), pod.name, time.time_ns())


def answer_rows(text: str, instance: str, moment: int) -> list[Json]:
    """From CoreDNS's /metrics: the queries answered so far, and those of them that found no address."""
    counts = [(code, float(count)) for code, count in _RESPONSES.findall(text)]
    totals = {
        "dns.queries": sum(count for _, count in counts),
        "dns.failed_queries": sum(count for code, count in counts if code != "NOERROR"),
    }
    counter = {"kind": "sum", "temporality": "cumulative", "monotonic": True}
    return [metric_row(moment, RESOLVER, instance, name, total) | counter for name, total in totals.items()]
