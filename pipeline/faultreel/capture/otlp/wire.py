"""A glance into an export request without parsing it. Down to its records, every field is a tag, a length and bytes."""

from collections.abc import Iterator

from google.protobuf.message import DecodeError

_TO_A_RECORD = b"\x0a\x12\x12"  # the tags of a resource, a scope within it and a record within that, in all signals


def first_record(message: bytes | memoryview, tags: bytes = _TO_A_RECORD) -> bytes | None:
    """The first span, log or metric, or None if the request is empty."""
    if not tags:
        return bytes(message)
    for tag, content, whole in _fields(message):
        if not whole:
            raise DecodeError
        if tag == tags[0] and (record := first_record(content, tags[1:])) is not None:
            return record
    return None


def could_start_a_request(data: bytes) -> bool:
    try:
        return all(tag == _TO_A_RECORD[0] for tag, _, _ in _fields(data))
    except DecodeError:
        return False


def _fields(message: bytes | memoryview) -> Iterator[tuple[int, memoryview, bool]]:
    rest = memoryview(message)
    while rest:
        if rest[0] & 0x87 != 2:
            raise DecodeError
        size, place = 0, 1
        for byte in rest[1:6]:
            size |= (byte & 0x7F) << 7 * (place - 1)
            place += 1
            if byte < 0x80:
                break
        yield rest[0], rest[place : place + size], place + size <= len(rest)
        rest = rest[place + size :]
