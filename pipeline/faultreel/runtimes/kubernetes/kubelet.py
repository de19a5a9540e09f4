"""The kubelet's CPU, memory and throttling figures, as rows of the metrics table."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from datetime import datetime

from faultreel.capture.kubernetes_events import time_ns
from faultreel.runtimes.gauges import metric_row
from faultreel.runtimes.kubernetes.api import Json

_CPU, _MEMORY, _LIMIT = "cpu_usage_seconds_total", "memory_working_set_bytes", "spec_memory_limit_bytes"
_PERIODS, _THROTTLED = "cpu_cfs_periods_total", "cpu_cfs_throttled_periods_total"
_SAMPLE = re.compile(
    rf'^container_({_CPU}|{_MEMORY}|{_LIMIT}|{_PERIODS}|{_THROTTLED})\{{container="([^"]+)",.*?\bid="([^"]*)",'
    r'.*?namespace="([^"]*)",pod="([^"]*)"\} (\S+) ?(\d*)$',
    re.MULTILINE,
)


class ContainerFigures:
    """Turns successive readings of one node's /metrics/cadvisor into rates and levels."""

    def __init__(self) -> None:
        self._before: dict[str, dict[str, float]] = {}

    def rows(self, text: str, entities: Mapping[tuple[str, str, str], str]) -> list[Json]:
        """`entities` names the wanted containers, by namespace, pod and container."""
        readings: dict[tuple[str, str, str], dict[str, float]] = defaultdict(dict)
        for name, container, cgroup, namespace, pod, value, milliseconds in _SAMPLE.findall(text):
            if entity := entities.get((namespace, pod, container)):
                readings[cgroup, entity, pod] |= {name: float(value)} | (
                    {"ms": int(milliseconds)} if name == _CPU else {}
                )
        rows = [
            metric_row(int(now["ms"]) * 10**6, entity, pod, name, value)
            for (cgroup, entity, pod), now in readings.items()
            if "ms" in now
            for name, value in _levels(now, self._before.get(cgroup))
        ]
        self._before = {cgroup: now for (cgroup, _, _), now in readings.items() if "ms" in now}
        return rows


def _levels(now: dict[str, float], before: dict[str, float] | None) -> Iterator[tuple[str, float]]:
    if before and now["ms"] <= before["ms"]:
        return  # not measured again yet
    yield from ((name, now[key]) for name, key in (("memory.usage", _MEMORY), ("memory.limit", _LIMIT)) if now.get(key))
    if before:
        rise = {key: now.get(key, 0) - before.get(key, 0) for key in ("ms", _CPU, _PERIODS, _THROTTLED)}
        yield "cpu.usage", rise[_CPU] / rise["ms"] * 1000
        yield "cpu.throttled", rise[_THROTTLED] / rise[_PERIODS] if rise[_PERIODS] else 0.0


def node_rows(summary: Json) -> list[Json]:
    """From /stats/summary. CPU and memory are those of the node's pods together, which is what it evicts by."""
    node = summary["node"]
    pods = next((each for each in node.get("systemContainers", []) if each["name"] == "pods"), node)
    memory, disk = pods.get("memory", {}), node.get("fs", {})
    if not memory.get("workingSetBytes"):
        return []
    values = {
        "cpu.usage": pods.get("cpu", {}).get("usageNanoCores", 0) / 1e9,
        "memory.usage": memory["workingSetBytes"],
        "memory.limit": memory["workingSetBytes"] + memory.get("availableBytes", 0),
    }
    if disk.get("capacityBytes"):
        values["disk.usage"] = 1 - disk["availableBytes"] / disk["capacityBytes"]
    moment = time_ns(datetime.fromisoformat(memory["time"]))
    return [metric_row(moment, node["nodeName"], node["nodeName"], name, value) for name, value in values.items()]
