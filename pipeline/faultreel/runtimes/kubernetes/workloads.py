"""What a run adds to a chart's workloads: its marks, telemetry settings, links, and changes made from outside."""

import copy
import hashlib
from typing import Any

import orjson
from kubernetes.utils import parse_quantity

from faultreel.errors import BadInput
from faultreel.runtimes.kubernetes.api import Json
from faultreel.spec.settings import Probe, Settings

KINDS = ("Deployment", "StatefulSet")
ENTITY, COMMIT, REVISION = "faultreel/entity", "faultreel/commit", "faultreel/revision"
OTLP_ENDPOINT = "http://otlp-recorder:4318"


def by_entity(objects: list[Json], kinds: tuple[str, ...], release: str) -> dict[str, Json]:
    """Objects of these kinds by entity, which is an object's name without the release's prefix."""
    return {each["metadata"]["name"].removeprefix(f"{release}-"): each for each in objects if each["kind"] in kinds}


def settings_of(workload: Json) -> Settings:
    """What a chart gives a workload, in the terms of a deploy file."""
    return Settings.model_construct(replicas=workload["spec"]["replicas"], **env_and_limits(_main_container(workload)))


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
    template, container = workload["spec"]["template"], _main_container(workload)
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


def _main_container(workload: Json) -> Json:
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
        "httpGet": {"path": probe.path, "port": container["ports"][0]["containerPort"]},
        "periodSeconds": max(1, round(probe.period)),
        "timeoutSeconds": max(1, round(probe.timeout)),
        "failureThreshold": probe.failures,
    }
