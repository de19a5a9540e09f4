"""Kubernetes Events, of either API, as rows of the events table."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from typing import Any

_RANDOM = "[bcdfghjklmnpqrstvwxz2456789]"  # the alphabet of generated names
_SUFFIXES = {
    "Pod": re.compile(rf"(-{_RANDOM}{{6,10}}|-\d{{8,}})?-{_RANDOM}{{5}}$|-\d+$"),
    "ReplicaSet": re.compile(rf"-{_RANDOM}{{6,10}}$"),
    "Job": re.compile(r"-\d{8,}$"),
}
_EPOCH = datetime.fromtimestamp(0, UTC)


def event_row(event: Mapping[str, Any], seen: dict[str, int]) -> dict[str, Any] | None:
    """The occurrences of an Event (as the API's JSON) that are new, or None if there are none.

    Kubernetes repeats an Event by raising its running total. `seen` keeps the totals: pass the same dict each time.
    """
    metadata, series = event.get("metadata") or {}, event.get("series") or {}
    subject = event.get("involvedObject") or event.get("regarding") or {}
    kind, name = subject.get("kind") or "", subject.get("name") or ""
    total = series.get("count") or _either(event, "count") or 1
    time = (
        series.get("lastObservedTime")
        or _either(event, "lastTimestamp")
        or event.get("eventTime")
        or _either(event, "firstTimestamp")
        or metadata.get("creationTimestamp")
    )
    key = metadata.get("uid") or f"{metadata.get('name') or time}/{kind}/{name}/{event.get('reason')}"
    new = total - seen.get(key, 0)
    if new <= 0:
        return None
    seen[key] = total
    texts = {
        "source": "kubernetes",
        "entity": workload_name(kind, name),
        "type": event.get("type") or "Normal",
        "reason": event.get("reason") or "",
        "object": f"{kind}/{name}",
        "message": event.get("message") or event.get("note") or "",
        "node": name if kind == "Node" else (_either(event, "source") or {}).get("host") or "",
        "namespace": subject.get("namespace") or metadata.get("namespace") or "",
    }
    when = time_ns(datetime.fromisoformat(time)) if time else 0
    return {
        "time_ns": when if 0 < when < 2**63 else 0,
        **{key: str(text) for key, text in texts.items()},
        "count": int(new),
    }


def workload_name(kind: str, name: str) -> str:
    """The name of what a pod, replica set or job belongs to: cart-7d4b9c6f5-x2x9z is cart's."""
    return _SUFFIXES[kind].sub("", name) if kind in _SUFFIXES else name


def time_ns(moment: datetime) -> int:
    """Nanoseconds since 1970, never passing through a float. A time with no zone is UTC."""
    return (moment.replace(tzinfo=moment.tzinfo or UTC) - _EPOCH) // timedelta(microseconds=1) * 1000


def _either(event: Mapping[str, Any], field: str) -> Any:
    return event.get(field) or event.get(f"deprecated{field[0].upper()}{field[1:]}")
