"""OTLP's JSON form, turned into its protobuf form.

Protobuf's own json_format reads hex ids as base64, which corrupts them without a word, and is several times slower.
"""

import base64
from collections.abc import Callable
from decimal import Decimal
from functools import cache, partial
from typing import Any

from google.protobuf.descriptor import FieldDescriptor

from faultreel.capture.otlp.signals import MAX_NESTING, SIGNALS

_ID_BYTES = {"trace_id": 16, "span_id": 8, "parent_span_id": 8}
# What the fields were called before OTLP 1.0, and in Tempo's downloads.
_FORMER_NAMES = {
    "resource_spans": "batches",
    "scope": "instrumentationLibrary",
    "scope_spans": "instrumentationLibrarySpans",
    "scope_logs": "instrumentationLibraryLogs",
    "scope_metrics": "instrumentationLibraryMetrics",
}


class Malformed(ValueError):
    """A value that OTLP doesn't allow, and the keys that lead to it."""

    def __init__(self, reason: str) -> None:
        self.reason = reason
        self.keys: list[str] = []

    def __str__(self) -> str:
        return f"{'.'.join(self.keys[:8])}: {self.reason}" if self.keys else self.reason


def signals_in(document: dict[str, Any]) -> list[str]:
    return [name for name, signal in SIGNALS.items() if document.keys() & _plan(signal.request.DESCRIPTOR).keys()]


def to_protobuf(signal: str, document: object) -> bytes:
    """One export request. Unknown keys are ignored; anything else that is wrong raises ValueError."""
    request = SIGNALS[signal].request
    try:
        return bytes(request(**_fields(request.DESCRIPTOR, document, 1)).SerializeToString())
    except TypeError as error:
        raise Malformed(str(error)) from error


def id_bytes(text: str, size: int) -> bytes:
    """An id from hex. Some tools drop leading zeros, and some write base64, which its padding gives away."""
    if text == "":
        return b""
    try:
        value = base64.b64decode(text, validate=True) if text.endswith("=") else bytes.fromhex(text.zfill(2 * size))
    except (ValueError, AttributeError):
        value = b""
    if len(value) != size:
        raise Malformed(f"{text!r:.50} is not an id of {2 * size} hex digits")
    return value


def whole_number(value: object) -> int:
    if type(value) is int:
        return value
    if isinstance(value, str) and value.removeprefix("-").isdigit():
        return int(value)
    try:
        number = Decimal(str(value))
        whole = number == number.to_integral_value() and abs(number) < 2**64
    except ArithmeticError:
        whole = False
    if not whole:
        raise Malformed(f"{value!r:.50} is not a whole number")
    if isinstance(value, float) and abs(value) > 2**53:
        raise Malformed(f"{value} was written as a float and has lost digits; write it as a string of digits")
    return int(number)


def _fields(message: Any, document: object, depth: int) -> dict[str, Any]:
    if not isinstance(document, dict):
        raise Malformed(f"expected an object, found {document!r:.50}")
    if depth > MAX_NESTING:
        raise Malformed(f"nested more than {MAX_NESTING} messages deep")
    plan, fields = _plan(message), {}
    for key, value in document.items():
        if value is None or key not in plan:
            continue
        name, repeated, inner, convert = plan[key]
        try:
            if not repeated:
                fields[name] = _fields(inner, value, depth + 1) if inner else convert(value)
            elif isinstance(value, list):
                fields[name] = [_fields(inner, item, depth + 1) if inner else convert(item) for item in value]
            else:
                raise Malformed(f"expected a list, found {value!r:.50}")
        except (ValueError, TypeError) as error:
            problem = error if isinstance(error, Malformed) else Malformed(f"{value!r:.50} is not allowed here")
            problem.keys.insert(0, key)
            raise problem from None
    return fields


@cache
def _plan(message: Any) -> dict[str, tuple[str, bool, Any, Callable[[Any], object]]]:
    return {
        key: (field.name, field.is_repeated, field.message_type, _converter(field))
        for field in message.fields
        for key in (field.json_name, field.name, _FORMER_NAMES.get(field.name, field.name))
    }


def _converter(field: Any) -> Callable[[Any], object]:
    if field.name in _ID_BYTES:
        return partial(id_bytes, size=_ID_BYTES[field.name])
    if field.enum_type:
        numbers = {value.name: value.number for value in field.enum_type.values}
        return lambda value: numbers[value] if value in numbers else whole_number(value)
    converters: dict[int, Callable[[Any], object]] = {
        FieldDescriptor.TYPE_STRING: partial(_exactly, str),
        FieldDescriptor.TYPE_BOOL: partial(_exactly, bool),
        FieldDescriptor.TYPE_DOUBLE: float,
        FieldDescriptor.TYPE_BYTES: base64.b64decode,
    }
    return converters.get(field.type, whole_number)


def _exactly(kind: type, value: object) -> object:
    if type(value) is not kind:
        raise TypeError
    return value
