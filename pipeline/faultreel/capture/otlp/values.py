"""An attribute's value as text with a one-letter type, and back again without loss."""

import json
from collections.abc import Iterable
from typing import Any

from opentelemetry.proto.common.v1.common_pb2 import AnyValue, ArrayValue, KeyValue, KeyValueList

SCALAR_TYPES = {"s": "string_value", "b": "bool_value", "i": "int_value", "d": "double_value"}
EMPTY, BYTES, JSON, PROTOBUF = "n", "x", "j", "p"


def to_python(value: AnyValue) -> Any:
    match value.WhichOneof("value"):
        case None:
            return None
        case "array_value":
            return [to_python(item) for item in value.array_value.values]
        case "kvlist_value":
            return to_dict(value.kvlist_value.values)
        case "bytes_value":
            return value.bytes_value.hex()
        case field:
            return getattr(value, field)


def to_dict(attributes: Iterable[KeyValue]) -> dict[str, Any]:
    return {attribute.key: to_python(attribute.value) for attribute in attributes}


def from_python(value: object) -> AnyValue:
    match value:
        case bool():
            return AnyValue(bool_value=value)
        case int():
            return AnyValue(int_value=value)
        case float():
            return AnyValue(double_value=value)
        case str():
            return AnyValue(string_value=value)
        case bytes():
            return AnyValue(bytes_value=value)
        case list():
            return AnyValue(array_value=ArrayValue(values=map(from_python, value)))
        case dict():
            return AnyValue(kvlist_value=KeyValueList(values=from_dict(value)))
    return AnyValue()


def from_dict(attributes: dict[str, Any]) -> list[KeyValue]:
    return [KeyValue(key=key, value=from_python(value)) for key, value in attributes.items()]


def compound_text(value: AnyValue) -> tuple[str, str]:
    """The type and text of bytes, a list or a map: JSON, unless JSON would lose something."""
    plain = to_python(value)
    if value.HasField("bytes_value"):
        return BYTES, plain
    encoded = value.SerializeToString()
    if from_python(plain).SerializeToString() == encoded:
        return JSON, json.dumps(plain, ensure_ascii=False, separators=(",", ":"))
    return PROTOBUF, encoded.hex()


def from_text(kind: str, text: str) -> AnyValue:
    if kind == BYTES:
        return AnyValue(bytes_value=bytes.fromhex(text))
    if kind == PROTOBUF:
        return AnyValue.FromString(bytes.fromhex(text))
    if kind == EMPTY:
        return AnyValue()
    return from_python(text if kind == "s" else float(text) if kind == "d" else json.loads(text))
