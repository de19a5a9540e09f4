"""The entities of a run that no runtime described, as its telemetry shows them."""

import json
from typing import Any

import numpy as np
import pyarrow as pa

from faultreel.capture import conventions
from faultreel.capture.outline import Coded, Outline


class Sightings:
    def __init__(self) -> None:
        self._rows: dict[tuple[str, str, str], dict[str, Any]] = {}
        self._named: set[str] = set()

    def see_senders(self, records: pa.Table) -> None:
        """Note each `resource` among some spans, logs or points, with its earliest `time_ns`."""
        groups = records.unify_dictionaries().group_by("resource", use_threads=False).aggregate([("time_ns", "min")])
        for text, time_ns in zip(groups["resource"].to_pylist(), groups["time_ns_min"].to_pylist(), strict=True):
            resource = json.loads(text)
            name, node = conventions.entity_name(resource), conventions.first(resource, conventions.NODE)
            is_node = "service.name" not in resource and name in (node, resource.get("host.name"))
            if resource.get("service.name") == name:
                self._named.add(name)
            self._see(
                time_ns,
                name,
                "monitor" if conventions.COLLECTORS.search(name) else "node" if is_node else "service",
                instance=conventions.first(resource, conventions.INSTANCE),
                version=conventions.first(resource, conventions.VERSION),
                address=conventions.first(resource, conventions.ADDRESS),
                node=node,
            )

    def see_peers(self, spans: Outline, peer: Coded) -> None:
        """Note what is called, and sends no spans of its own."""
        size = len(peer.labels)
        earliest = np.full(size, np.iinfo(np.int64).max)
        np.minimum.at(earliest, peer.codes, spans.start)
        calls = np.bincount(peer.codes, minlength=size)
        queued = np.bincount(peer.codes[spans.messaging | spans.kind_is("producer", "consumer")], minlength=size)
        stored = np.bincount(peer.codes[spans.has_system], minlength=size)
        for code in range(len(spans.service.labels), size):
            if name := calls[code] and peer.labels[code]:
                host = "external" if "." in name else "service"  # a bare host name is a neighbour, silent or down
                kind = "queue" if 2 * queued[code] > calls[code] else "store" if stored[code] else host
                senders = [row for row in self._rows.values() if row["name"] == name]
                if not senders:
                    self._see(int(earliest[code]), name, kind)
                elif kind != host:  # a broker or database that sends logs or metrics is still no service
                    for row in senders:
                        row["kind"] = kind

    def aliases(self) -> dict[str, str]:
        """Containers and workloads, whose metrics name no service, that are a service under another spelling."""
        services = {conventions.stem(name): name for name in sorted(self._named)}
        unnamed = {name for name, _, _ in self._rows} - self._named
        return {name: service for name in unnamed if (service := services.get(conventions.stem(name)))}

    def rows(self) -> list[dict[str, Any]]:
        aliases = self.aliases()
        return [row for (name, _, _), row in sorted(self._rows.items()) if name not in aliases]

    def _see(self, time_ns: int, name: str, kind: str, instance: str = "", version: str = "", **place: str) -> None:
        fresh = {"time_ns": time_ns, "name": name, "kind": kind, "instance": instance, "version": version}
        row = self._rows.setdefault((name, instance, version), fresh)
        row["time_ns"] = min(row["time_ns"], time_ns)
        row.update({key: value for key, value in place.items() if value})
