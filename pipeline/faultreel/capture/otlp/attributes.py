"""The attributes of many records at once."""

from collections.abc import Sequence
from functools import cached_property, lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from opentelemetry.proto.common.v1.common_pb2 import AnyValue, KeyValue

from faultreel.capture.otlp import values
from faultreel.capture.otlp.columns import Numbers, child, decode, numbers, owners


class Attributes:
    """Made from records whose `attributes` are lists of encoded KeyValues. Each distinct pair is decoded once."""

    def __init__(self, records: pa.StructArray) -> None:
        self._records = records
        self._lists = records.field("attributes")
        self._offsets = self._lists.offsets.to_numpy() - self._lists.offsets[0].as_py()
        pairs = self._lists.flatten().dictionary_encode()
        self._pair = numbers(pairs.indices)
        distinct = decode(KeyValue, pairs.dictionary)
        self._types, texts = _as_text(distinct.field("value"), pairs.dictionary, in_pairs=True)
        self._keys, self._texts = distinct.field("key").dictionary_encode(), texts.dictionary_encode()

    def as_map(self) -> pa.MapArray:
        return pa.MapArray.from_arrays(self._offsets, self._keys.take(self._pair), self._texts.take(self._pair))

    def columns(self) -> dict[str, pa.Array]:
        letters = pa.py_buffer(self._types.take(self._pair))
        return {
            "attributes": self.as_map(),
            "attribute_types": pa.StringArray.from_buffers(len(self._lists), pa.py_buffer(self._offsets), letters),
            "dropped_attributes": self._records.field("dropped_attributes_count"),
        }

    def first(self, keys: Sequence[str]) -> pa.Array:
        """For each record, the text of the first of these keys that it has a value for, or null."""
        found = np.full(len(self._lists), -1, np.int32)
        for key in reversed(keys):
            if key in self._key_codes:
                entries = np.flatnonzero(self._entry_keys == self._key_codes[key])
                found[self._owners[entries]] = self._pair[entries]
        return self._texts.dictionary.take(self._texts.indices.take(pa.array(found, mask=found < 0)))

    def identities(self) -> Numbers:
        """A number for each record that depends on its attributes alone, in whatever order."""
        pairs = zip(self._keys.to_pylist(), self._texts.to_pylist(), strict=True)
        hashes = np.array([hash(pair) for pair in pairs], np.int64).view(np.uint64)
        hashes = (hashes ^ (hashes >> 29)) * 0xBF58476D1CE4E5B9  # tuple hashes are nearly additive; sums would collide
        running = np.concatenate([np.zeros(1, np.uint64), hashes[self._pair].cumsum()])
        return np.asarray(np.diff(running[self._offsets]))

    @cached_property
    def _key_codes(self) -> dict[str, int]:
        return {key: code for code, key in enumerate(self._keys.dictionary.to_pylist())}

    @cached_property
    def _entry_keys(self) -> Numbers:
        has_text = numbers(pc.not_equal(self._texts.dictionary, "").take(self._texts.indices))
        codes = np.where(has_text, numbers(self._keys.indices), -1)
        return np.asarray(codes.astype(np.min_scalar_type(-len(self._key_codes) - 1)).take(self._pair))

    @cached_property
    def _owners(self) -> Numbers:
        return owners(self._lists)


def bodies(column: pa.Array) -> tuple[pa.Array, pa.Array]:
    """The types and texts of encoded AnyValues."""
    distinct = column.fill_null(b"").dictionary_encode()
    types, texts = _as_text(decode(AnyValue, distinct.dictionary), distinct.dictionary, in_pairs=False)
    return pa.array(types.view("S1")).cast(pa.string()).take(distinct.indices), texts.take(distinct.indices)


def _as_text(decoded: pa.StructArray, originals: pa.Array, in_pairs: bool) -> tuple[Numbers, pa.Array]:
    types = np.full(len(decoded), ord(values.EMPTY), np.uint8)
    scalars = [child(decoded, field) for field in values.SCALAR_TYPES.values()]
    for letter, column in zip(values.SCALAR_TYPES, scalars, strict=True):
        types[numbers(column.is_valid())] = ord(letter)
    texts = pc.coalesce(*(column.cast(pa.string()) for column in scalars), "")
    compound = np.any([numbers(child(decoded, f"{kind}_value").is_valid()) for kind in ("array", "kvlist", "bytes")], 0)
    if not compound.any():
        return types, texts
    letters, compound_texts = zip(
        *(_compound(each, in_pairs) for each in originals.filter(compound).to_pylist()), strict=True
    )
    types[compound] = [ord(letter) for letter in letters]
    return types, pc.replace_with_mask(texts, pa.array(compound), pa.array(compound_texts, pa.string()))


@lru_cache(maxsize=4096)
def _compound(original: bytes, in_pair: bool) -> tuple[str, str]:
    return values.compound_text(KeyValue.FromString(original).value if in_pair else AnyValue.FromString(original))
