"""Export requests opened down to their records, with the resource and scope that each record came from."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from faultreel.capture import conventions
from faultreel.capture.otlp.columns import Numbers, decode, encoded, numbers, owners
from faultreel.capture.otlp.signals import SIGNALS
from faultreel.capture.otlp.values import to_dict


class Source(NamedTuple):
    service: str
    instance: str
    version: str
    resource: str
    scope: str
    envelope: bytes  # the request that would hold these records, without them


@dataclass(frozen=True)
class Sources:
    distinct: list[Source]
    of_record: Numbers

    def columns(self) -> dict[str, pa.Array]:
        return {
            name: encoded(
                pa.array(
                    [source[place] for source in self.distinct], pa.binary() if name == "envelope" else pa.string()
                ),
                self.of_record,
            )
            for place, name in enumerate(Source._fields)
        }


def open_requests(signal: str, payloads: Sequence[bytes]) -> tuple[pa.StructArray, Sources]:
    names = SIGNALS[signal]
    resources = decode(names.request, payloads).field(names.resources).flatten()
    scope_lists = resources.field(names.scopes)
    scopes, resource_of = scope_lists.flatten(), owners(scope_lists)
    parts = [
        resources.field("resource").fill_null(b"").dictionary_encode().take(resource_of),
        resources.field("schema_url").dictionary_encode().take(resource_of),
        scopes.field("scope").fill_null(b"").dictionary_encode(),
        scopes.field("schema_url").dictionary_encode(),
    ]
    source_of, firsts = np.zeros(len(scopes), np.int64), np.zeros(0, np.int64)
    for part in parts:
        combined = source_of * len(part.dictionary) + numbers(part.indices)
        _, firsts, source_of = np.unique(combined, return_index=True, return_inverse=True)
    fields = zip(*(part.take(firsts).dictionary_decode().to_pylist() for part in parts), strict=True)
    records = scopes.field(names.records)
    return records.flatten(), Sources([_source(signal, *each) for each in fields], source_of[owners(records)])


@lru_cache(maxsize=8192)
def _source(signal: str, resource: bytes, resource_schema: str, scope: bytes, scope_schema: str) -> Source:
    names = SIGNALS[signal]
    request = names.request()
    by_resource = getattr(request, names.resources).add(schema_url=resource_schema)
    by_scope = getattr(by_resource, names.scopes).add(schema_url=scope_schema)
    if resource:
        by_resource.resource.ParseFromString(resource)
    if scope:
        by_scope.scope.ParseFromString(scope)
    attributes = to_dict(by_resource.resource.attributes)
    return Source(
        conventions.entity_name(attributes),
        conventions.first(attributes, conventions.INSTANCE),
        conventions.first(attributes, conventions.VERSION),
        json.dumps(attributes, ensure_ascii=False, sort_keys=True),
        by_scope.scope.name,
        request.SerializeToString(),
    )
