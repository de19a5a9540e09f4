"""Protobuf messages as Arrow columns, and the small operations that all three signals need."""

import binascii
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
import ptars
import pyarrow as pa
import pyarrow.compute as pc
from google.protobuf.descriptor_pb2 import FieldDescriptorProto, FileDescriptorProto
from google.protobuf.descriptor_pool import DescriptorPool
from numpy.typing import NDArray

# Telemetry repeats these endlessly. They stay bytes, and only the distinct ones are decoded.
_LEFT_ENCODED = ("KeyValue", "AnyValue", "Resource", "InstrumentationScope", "DataPoint")

Numbers = NDArray[Any]


def decode(message: Any, payloads: Sequence[bytes] | pa.Array) -> pa.StructArray:
    """A row for each payload of this message class. Raises ValueError for one that is damaged."""
    decoder = _decoder(message.DESCRIPTOR)
    convert = decoder.array_to_record_batch if isinstance(payloads, pa.Array) else decoder.list_to_record_batch
    return convert(payloads).to_struct_array()


def child(structs: pa.StructArray, name: str) -> pa.Array:
    """A field, null wherever the struct itself is."""
    return pc.struct_field(structs, name)


def owners(lists: pa.ListArray) -> Numbers:
    """For each item of the flattened lists, the row that holds it."""
    return np.repeat(np.arange(len(lists), dtype=np.int32), np.diff(lists.offsets.to_numpy()))


def numbers(column: pa.Array | pa.ChunkedArray) -> Numbers:
    return np.asarray(column.to_numpy(zero_copy_only=False))


def times(column: pa.Array) -> pa.Array:
    return column.fill_null(0).view(pa.int64())


def encoded(labels: Sequence[str] | pa.Array, codes: Numbers | pa.Array) -> pa.DictionaryArray:
    """labels[codes], dictionary-encoded. Labels may repeat."""
    distinct = (labels if isinstance(labels, pa.Array) else pa.array(labels, pa.string())).dictionary_encode()
    return pa.DictionaryArray.from_arrays(distinct.indices.take(codes), distinct.dictionary, safe=False)


def enum_names(names: Sequence[str], column: pa.Array) -> pa.DictionaryArray:
    """The name of each enum value. One from a later version of the protocol gets the first name."""
    codes = numbers(column)
    return encoded(names, np.where((codes >= 0) & (codes < len(names)), codes, 0))


def ids(column: pa.Array, size: int) -> pa.Array:
    """Ids of `size` bytes, or empty. An id of zeros means none, and one of another length is damage."""
    lengths = numbers(pc.binary_length(column))
    if (wrong := lengths[(lengths != 0) & (lengths != size)]).size:
        raise ValueError(f"an id has {wrong[0]} bytes in place of {size}")
    zero = pc.equal(column, pa.scalar(bytes(size)))
    return pc.if_else(zero, pa.scalar(b""), column) if zero.true_count else column


def id_words(column: pa.Array, size: int) -> Numbers:
    """Ids as rows of 64-bit words, zero where there is none."""
    present = np.diff(_offsets(column)) > 0
    words = np.zeros((len(column), size // 8), np.uint64)
    words[present] = np.frombuffer(_data(column), np.uint64).reshape(-1, size // 8)
    return words


def hex_text(column: pa.Array) -> pa.Array:
    offsets = _offsets(column)
    digits = binascii.hexlify(_data(column))
    return pa.StringArray.from_buffers(len(column), pa.py_buffer((offsets - offsets[0]) * 2), pa.py_buffer(digits))


def _offsets(column: pa.Array) -> Numbers:
    return np.frombuffer(column.buffers()[1], np.int32, len(column) + 1, column.offset * 4)


def _data(column: pa.Array) -> memoryview:
    offsets = _offsets(column)
    return memoryview(column.buffers()[2] or b"")[offsets[0] : offsets[-1]]


@cache
def _decoder(message: Any) -> Any:
    pool = DescriptorPool()
    _add_shallow(message.file, pool, set())
    shallow = pool.FindMessageTypeByName(message.full_name)
    return ptars.HandlerPool([shallow.file]).get_for_message(shallow)


def _add_shallow(file: Any, pool: Any, added: set[str]) -> None:
    """Copy a .proto file and its imports, with bytes in place of the messages that are left encoded."""
    for dependency in file.dependencies:
        if dependency.name not in added:
            _add_shallow(dependency, pool, added)
    copy = FileDescriptorProto.FromString(file.serialized_pb)
    for message in [each for outer in copy.message_type for each in (outer, *outer.nested_type)]:
        for field in message.field:
            if field.type_name.endswith(_LEFT_ENCODED) and message.name != "KeyValue":
                field.type = FieldDescriptorProto.TYPE_BYTES
                field.ClearField("type_name")
    pool.Add(copy)
    added.add(file.name)
