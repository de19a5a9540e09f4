"""Grouped operations on numpy arrays, where a group is a dense integer code."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]


def as_dictionary(texts: pa.Array | pa.ChunkedArray) -> pa.DictionaryArray:
    """The distinct texts, which may pass 2 GB together, and each row's index into them."""
    wide = texts.cast(pa.large_string()) if texts.type == pa.string() else texts
    return pa.chunked_array(wide).dictionary_encode().combine_chunks()


def combined_key(*keys: NDArray[np.integer] | Mask) -> Ints:
    """One number for each distinct combination of the keys, which are -1 or more."""
    combined = np.zeros(len(keys[0]), np.int64)
    for key in keys:
        combined = combined * (int(key.max(initial=0)) + 2) + key + 1
    return combined


def group_codes(*keys: Ints) -> Ints:
    """The same as dense codes, in the order of the keys."""
    return np.unique(combined_key(*keys), return_inverse=True)[1]


def group_count(groups: Ints) -> int:
    return int(groups.max(initial=-1)) + 1


def sums(groups: Ints, values: Floats | Mask | Ints, size: int) -> Floats:
    return np.bincount(groups, values, size).astype(np.float64)


def first_rows(groups: Ints) -> Ints:
    """The first row of each group."""
    return np.unique(groups, return_index=True)[1]


def quantiles(groups: Ints, values: Floats, size: int, shares: tuple[float, ...], at_least: int) -> Floats:
    """A row for each share, a column for each group: NaN where the group has fewer values than `at_least`."""
    counts = np.bincount(groups, minlength=size)
    ordered = np.append(values[np.lexsort((values, groups))], np.nan)
    places = np.cumsum(counts) - counts + np.outer(shares, counts - 1).round().astype(np.int64)
    return ordered[np.where(counts >= at_least, places, -1)]


def follow_to_end(successor: Ints) -> Ints:
    """Where each row ends up by following `successor` to a row that is its own. Rows in a loop stay in it."""
    for _ in range(len(successor).bit_length()):
        further = successor[successor]
        if np.array_equal(further, successor):
            break
        successor = further
    return successor
