"""OpenTelemetry's semantic conventions, old and new. Each tuple lists the spellings of one fact, best first."""

import ipaddress
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from faultreel.capture.kubernetes_events import workload_name

INSTANCE = ("k8s.pod.name", "service.instance.id", "k8s.pod.uid", "container.id")
VERSION = ("service.version", "container.image.tag")
NODE = ("k8s.node.name",)
ADDRESS = ("k8s.pod.ip", "host.ip", "ip")
WORKLOAD = tuple(f"k8s.{kind}.name" for kind in ("deployment", "statefulset", "daemonset", "cronjob", "job"))
CONTAINER = ("k8s.container.name", "container.name")

DATABASE = ("db.system.name", "db.system", "db.type")
MESSAGING = ("messaging.system",)
PEER_NAME = ("service.peer.name", "peer.service")
PEER_HOST = ("server.address", "net.peer.name", "peer.hostname", "upstream_cluster")
PEER_URL = ("url.full", "http.url")
PEER_ADDRESS = ("network.peer.address", "net.sock.peer.addr", "net.peer.ip", "peer.address", "peer.ipv4")
HTTP_STATUS = ("http.response.status_code", "http.status_code")
RPC_STATUS = ("rpc.status_code", "rpc.response.status_code", "rpc.grpc.status_code", "grpc.status_code")

# Spans that last as long as a connection, and end in an error on a healthy system.
LONG_LIVED = re.compile(r"flagd\.\w+\.v\d+\.\w*Service/(EventStream|SyncFlags)|grpc\.health\.v1\.Health/Watch")
COLLECTORS = re.compile(r"otel-?col|opentelemetry-collector|^prometheus$|^jaeger(-|$)")

_STATUS_UNSET, _STATUS_ERROR = 0, 2
_RPC_SERVER_FAULTS = {
    "2": "UNKNOWN",
    "4": "DEADLINE_EXCEEDED",
    "12": "UNIMPLEMENTED",
    "13": "INTERNAL",
    "14": "UNAVAILABLE",
    "15": "DATA_LOSS",
}
_SEVERITY_WORDS = {
    "DEBUG": "trace|debug|fine|verbose",
    "WARN": "warn",
    "ERROR": "err|fatal|crit|severe|panic|emerg|alert",
}

# For each of many records, the value of the first key that it has, or null.
Lookup = Callable[[Sequence[str]], pa.Array]


def first(resource: Mapping[str, Any], keys: Sequence[str]) -> str:
    return next((str(resource[key]) for key in keys if resource.get(key)), "")


def entity_name(resource: Mapping[str, Any]) -> str:
    """Who sent this. Scraped metrics often have no service.name, and SDKs make one up when it isn't set."""
    service = first(resource, ["service.name"])
    if service and not service.startswith("unknown_service"):
        return service
    pod = workload_name("Pod", first(resource, ["k8s.pod.name"]))
    workload = first(resource, WORKLOAD) or pod or first(resource, CONTAINER)
    return workload or service or first(resource, (*NODE, "host.name")) or "unknown_service"


def failed(status_code: pa.Array, lookup: Lookup) -> pa.Array:
    """Whether each span failed: by its status, or by its attributes where the status was left unset."""
    rpc_faults = pa.array([*_RPC_SERVER_FAULTS, *_RPC_SERVER_FAULTS.values()])
    by_attributes = pc.or_kleene(
        pc.or_kleene(pc.starts_with(lookup(HTTP_STATUS), "5"), pc.is_in(lookup(RPC_STATUS), rpc_faults)),
        pc.is_in(lookup(["error"]), pa.array(["true", "True"])),
    ).fill_null(False)
    return pc.or_(pc.equal(status_code, _STATUS_ERROR), pc.and_(pc.equal(status_code, _STATUS_UNSET), by_attributes))


def stated_peers(lookup: Lookup) -> pa.Array:
    """Whom each span says it talks to, or null."""
    named = lookup((*PEER_NAME, *PEER_HOST))
    urls = pc.if_else(named.is_null(), lookup(PEER_URL), None).dictionary_encode()
    hosts = pc.struct_field(pc.extract_regex(urls.dictionary, r"://(?:[^/@]*@)?(?P<host>[^/?#]+)"), "host")
    return pc.coalesce(named, hosts.take(urls.indices), lookup(PEER_ADDRESS))


def host_name(peer: str) -> str:
    """A peer without its scheme, credentials, port, path and cluster domain, or "" if it is only an address."""
    host = peer.rpartition("|")[2].rpartition("://")[2].rpartition("@")[2].strip("/")
    host = re.split(r"[/?;]", host)[0] if "://" in peer else host
    host = host[1:].partition("]")[0] if host.startswith("[") else re.sub(r"^([^:]*):\d+$", r"\1", host)
    try:
        ipaddress.ip_address(host)
    except ValueError:
        return "" if host == "localhost" else re.sub(r"\.[^.]+\.svc(\..*)?$", "", host)
    return ""


def stem(name: str) -> str:
    """What cart, CartService and cart-service have in common."""
    return re.sub(r"[^a-z0-9]|service$", "", name.lower())


def rpc_service(span_name: str) -> str:
    """The service in a name such as shop.CartService/GetCart, or ""."""
    match = re.fullmatch(r"/?(?:\w+\.)+(\w+)/\w+", span_name)
    return match[1] if match else ""


def severities(number: pa.Array, text: pa.Array) -> pa.Array:
    """DEBUG, INFO, WARN or ERROR: from the number if there is one, and otherwise from the words of any language."""
    by_number = [pc.greater_equal(number, lowest) for lowest in (17, 13, 9, 1)]
    by_text = [pc.match_substring_regex(text, f"^({words})", ignore_case=True) for words in _SEVERITY_WORDS.values()]
    cases = pa.StructArray.from_arrays([*by_number, *by_text], names=list("abcdefg"))
    return pc.case_when(cases, "ERROR", "WARN", "INFO", "DEBUG", *_SEVERITY_WORDS, "INFO")
