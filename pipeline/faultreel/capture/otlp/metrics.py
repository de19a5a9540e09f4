"""Metric requests as rows of the metrics table, a row for each data point."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from opentelemetry.proto.metrics.v1 import metrics_pb2

from faultreel.capture.otlp.attributes import Attributes
from faultreel.capture.otlp.columns import child, decode, encoded, enum_names, numbers, owners, times
from faultreel.capture.otlp.sources import Sources, open_requests
from faultreel.recording.schemas import TEMPORALITIES

POINT_TYPES = {
    "gauge": metrics_pb2.NumberDataPoint,
    "sum": metrics_pb2.NumberDataPoint,
    "histogram": metrics_pb2.HistogramDataPoint,
    "exponential_histogram": metrics_pb2.ExponentialHistogramDataPoint,
    "summary": metrics_pb2.SummaryDataPoint,
}
_NO_VALUE = 1  # a point's flag


def decode_metrics(payloads: Sequence[bytes]) -> pa.Table:
    """In place of `series` there is `identity`, which tells a metric's attribute sets apart."""
    metrics, sources = open_requests("metrics", payloads)
    return pa.concat_tables(_points(kind, metrics, sources) for kind in POINT_TYPES)


def _points(kind: str, metrics: pa.StructArray, sources: Sources) -> pa.Table:
    data = metrics.field(kind)
    lists = child(data, "data_points")
    originals, metric = lists.flatten(), owners(lists)
    points = decode(POINT_TYPES[kind], originals)
    attributes, size = Attributes(points), len(points)
    if kind in ("gauge", "sum"):
        value = pc.coalesce(points.field("as_double"), points.field("as_int").cast(pa.float64(), safe=False))
        count = np.zeros(size, np.int64)
    else:
        value, count = points.field("sum"), numbers(points.field("count")).astype(np.int64)
    has_temporality = kind not in ("gauge", "summary")
    temporality = child(data, "aggregation_temporality").take(metric) if has_temporality else pa.repeat(0, size)
    source = Sources(sources.distinct, sources.of_record[metric]).columns()
    return pa.table(
        {
            "time_ns": times(points.field("time_unix_nano")),
            "start_ns": times(points.field("start_time_unix_nano")),
            "entity": source.pop("service"),
            "kind": encoded([kind], np.zeros(size, np.int32)),
            "value": np.where(numbers(points.field("flags")) & _NO_VALUE, np.nan, numbers(value)),
            "count": count,
            "temporality": enum_names(TEMPORALITIES, temporality),
            "monotonic": child(data, "is_monotonic").take(metric) if kind == "sum" else np.zeros(size, bool),
            "attributes": attributes.as_map(),
            "identity": attributes.identities(),
            "metadata": metrics.field("metadata").take(metric).cast(pa.list_(pa.binary())),
            "point": originals,
            "continues": np.diff(metric, prepend=-1) == 0,
            **{name: encoded(metrics.field(name), metric) for name in ("name", "unit", "description")},
            **source,
        }
    )
