"""What a run adds to a chart's workloads: its marks, telemetry settings, links, and changes made from outside."""

import copy
import hashlib
import re
from collections.abc import Iterator
from typing import Any

import orjson
from kubernetes.utils import parse_quantity

from faultreel.errors import BadInput
from faultreel.runtimes.kubernetes.api import Json
from faultreel.spec.settings import Probe, Settings

KINDS = ("Deployment", "StatefulSet")
ENTITY, COMMIT, REVISION = "faultreel/entity", "faultreel/commit", "faultreel/revision"
OTLP_ENDPOINT = "http://otlp-recorder:4318"
DRAIN_SECONDS = 2  # until every node has stopped sending new connections to a pod
GRACE_SECONDS = 8  # a program that ignores SIGTERM would hold up the next rollout for 30 s
_UNSTATED_MIB = 128
_SIDE_PORT = re.compile(r"metric|prom|admin|debug|pprof|jmx|monitor|health", re.IGNORECASE)


def by_entity(objects: list[Json], kinds: tuple[str, ...], release: str) -> dict[str, Json]:
    """Objects of these kinds by entity, which is an object's name without the release's prefix."""
    return {each["metadata"]["name"].removeprefix(f"{release}-"): each for each in objects if each["kind"] in kinds}


def containers_in(part: Any) -> Iterator[Json]:
    """Every container of an object of any kind, init containers too."""
    for key, value in part.items() if isinstance(part, dict) else ():
        if key in ("containers", "initContainers") and isinstance(value, list):
            yield from (each for each in value if each.get("image"))
        else:
            yield from containers_in(value)


def requested_mib(workload: Json) -> int:
    """The memory that the scheduler sets aside: each container's request, or else its limit."""

    def mib(container: Json) -> int:
        resources = container.get("resources") or {}
        stated = ((resources.get("limits") or {}) | (resources.get("requests") or {})).get("memory")
        return int(parse_quantity(stated)) >> 20 if stated else _UNSTATED_MIB

    spec = workload["spec"]
    return int(spec.get("replicas", 1)) * sum(map(mib, spec["template"]["spec"]["containers"]))


def serving_port(ports: list[Json]) -> Json:
    """Of a Service's or a container's ports, the first that is not for metrics or the like."""
    return min(ports, key=lambda port: bool(_SIDE_PORT.search(port.get("name") or "")))


def make_rollouts_safe(workload: Json, service: Json) -> None:
    """Where the chart doesn't see to it, a pod takes calls only once it listens, and listens until they have stopped.

    Otherwise every deploy would be an outage. The probe ends at its first success, so it hides no later fault.
    """
    container = main_container(workload)
    ports = [port for port in service["spec"].get("ports") or [] if port.get("protocol", "TCP") == "TCP"]
    if ports and not (container.get("startupProbe") or container.get("readinessProbe")):
        port = serving_port(ports)
        number = _port_number(workload, port.get("targetPort") or port["port"])
        container["startupProbe"] = {"tcpSocket": {"port": number}, "periodSeconds": 1, "failureThreshold": 3600}
    pod = workload["spec"]["template"]["spec"]
    pod.setdefault("terminationGracePeriodSeconds", GRACE_SECONDS)
    lifecycle = _part(container, "lifecycle")
    lifecycle["preStop"] = lifecycle.get("preStop") or {"sleep": {"seconds": DRAIN_SECONDS}}


def _port_number(workload: Json, target: int | str) -> int | str:
    """A probe knows only the names of its own container's ports, and a Service those of the whole pod."""
    ports = (port for container in containers_in(workload) for port in container.get("ports") or [])
    return next((int(port["containerPort"]) for port in ports if port.get("name") == target), target)


def settings_of(workload: Json) -> Settings:
    """What a chart gives a workload, in the terms of a deploy file."""
    return Settings.model_construct(replicas=workload["spec"]["replicas"], **env_and_limits(main_container(workload)))


def env_and_limits(container: Json) -> Json:
    limits = (container.get("resources") or {}).get("limits") or {}
    return {
        "env": {each["name"]: each.get("value", "") for each in container.get("env") or [] if "valueFrom" not in each},
        "cpu": float(parse_quantity(limits["cpu"])) if "cpu" in limits else None,
        "memory": int(parse_quantity(limits["memory"])) if "memory" in limits else None,
    }


def fitted(workload: Json, entity: str, commit: str, overrides: dict[str, Any], aliases: list[Json]) -> Json:
    """A copy of the workload as the run wants it. Its revision changes whenever its pods must."""
    workload = copy.deepcopy(workload)
    template, container = workload["spec"]["template"], main_container(workload)
    workload["spec"]["replicas"] = overrides.get("replicas", workload["spec"].get("replicas", 1))
    _set_environment(container, _telemetry_environment(container, entity, commit) | overrides.get("env", {}))
    _set_limits(container, overrides)
    for name in ("readiness", "liveness"):
        if name in overrides:
            container[f"{name}Probe"] = probe_of(overrides[name], container, entity)
    template["spec"]["shareProcessNamespace"] = True  # a container's first process can't be signalled from inside
    template["spec"]["hostAliases"] = [*(template["spec"].get("hostAliases") or []), *aliases]
    marks = _part(_part(template, "metadata"), "annotations")
    _part(template["metadata"], "labels")[ENTITY] = entity
    marks[COMMIT] = commit
    marks[REVISION] = hashlib.sha256(orjson.dumps(template)).hexdigest()[:12]
    return workload


def revision_of(workload: Json) -> str:
    return str(workload["spec"]["template"]["metadata"]["annotations"][REVISION])


def _part(parent: Json, key: str) -> Json:
    """A mapping inside another. Charts often leave one out, or write it with nothing after the colon."""
    parent[key] = parent.get(key) or {}
    part: Json = parent[key]
    return part


def main_container(workload: Json) -> Json:
    container: Json = workload["spec"]["template"]["spec"]["containers"][0]
    return container


def _telemetry_environment(container: Json, entity: str, commit: str) -> dict[str, str]:
    """The SDK's standard settings, where the chart gives none. The version and instance are always the run's."""
    given = {variable["name"]: variable.get("value") for variable in container.get("env") or []}
    defaults = {"OTEL_EXPORTER_OTLP_ENDPOINT": OTLP_ENDPOINT, "OTEL_SERVICE_NAME": entity}
    identity = {"service.version": commit, "service.instance.id": "$(POD_NAME)"}
    pairs = (given.get("OTEL_RESOURCE_ATTRIBUTES") or "").split(",")
    kept = [pair for pair in pairs if pair and pair.partition("=")[0].strip() not in identity]
    attributes = ",".join([*kept, *(f"{key}={value}" for key, value in identity.items())])
    return {name: value for name, value in defaults.items() if name not in given} | {
        "OTEL_RESOURCE_ATTRIBUTES": attributes
    }


def _set_environment(container: Json, values: dict[str, str]) -> None:
    # In place where a name exists, since a $(NAME) is filled in only from the variables before it.
    variables = {"POD_NAME": {"name": "POD_NAME", "valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}}}
    given = {variable["name"]: variable for variable in container.get("env") or []}
    changed = {name: {"name": name, "value": value} for name, value in values.items()}
    container["env"] = list((variables | given | changed).values())


def _set_limits(container: Json, overrides: dict[str, Any]) -> None:
    for name in overrides.keys() & {"cpu", "memory"}:
        resources, limit = _part(container, "resources"), str(overrides[name])
        _part(resources, "limits")[name] = limit
        requests = _part(resources, "requests")
        requests[name] = min(requests.get(name, limit), limit, key=parse_quantity)


def probe_of(probe: Probe, container: Json, entity: str) -> Json:
    if not container.get("ports"):
        raise BadInput(f"{entity} declares no port to probe; choose another entity")
    return {
        "httpGet": {"path": probe.path, "port": serving_port(container["ports"])["containerPort"]},
        "periodSeconds": max(1, round(probe.period)),
        "timeoutSeconds": max(1, round(probe.timeout)),
        "failureThreshold": probe.failures,
    }
