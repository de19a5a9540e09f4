"""The gauges that every runtime adds to the metrics table."""

from typing import Any

_UNITS = {"cpu.usage": "{cpu}", "memory.usage": "By", "memory.limit": "By"}


def metric_row(moment: int, entity: str, instance: str, name: str, value: float) -> dict[str, Any]:
    unit = _UNITS.get(name, "1")
    return {"time_ns": moment, "entity": entity, "instance": instance, "name": name, "unit": unit, "value": value}
