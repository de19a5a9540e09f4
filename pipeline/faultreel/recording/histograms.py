"""Latency histograms with fixed buckets, so that those of any seconds can be merged into a true percentile."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

BUCKETS_PER_DOUBLING = 16  # OpenTelemetry's exponential histogram at scale 4: a bucket's middle is within 2.2%
_SHORTEST_MS = 0.001


def histograms(sorted_ms: NDArray[np.floating], bounds: NDArray[np.integer]) -> dict[str, pa.Array]:
    """The `buckets` and `bucket_counts` of each row, whose durations lie in order between two of the bounds."""
    bucket = np.ceil(np.log2(np.maximum(sorted_ms, _SHORTEST_MS)) * BUCKETS_PER_DOUBLING).astype(np.int16) - 1
    is_first = np.ones(len(bucket), bool)
    is_first[1:] = bucket[1:] != bucket[:-1]
    is_first[bounds[:-1]] = True
    firsts = np.flatnonzero(is_first)
    offsets = np.searchsorted(firsts, bounds).astype(np.int32)
    return {
        "buckets": pa.ListArray.from_arrays(offsets, bucket[firsts]),
        "bucket_counts": pa.ListArray.from_arrays(offsets, np.diff(firsts, append=len(bucket)).astype(np.int32)),
    }


def middle_ms(bucket: NDArray[np.integer]) -> NDArray[np.float64]:
    return np.asarray(2 ** ((bucket + 0.5) / BUCKETS_PER_DOUBLING), np.float64)
