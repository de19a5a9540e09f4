"""Log requests as rows of the logs table."""

from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc

from faultreel.capture import conventions
from faultreel.capture.otlp.attributes import Attributes, bodies
from faultreel.capture.otlp.columns import hex_text, ids, times
from faultreel.capture.otlp.sources import open_requests


def decode_logs(payloads: Sequence[bytes]) -> pa.Table:
    logs, sources = open_requests("logs", payloads)
    stated, observed = times(logs.field("time_unix_nano")), times(logs.field("observed_time_unix_nano"))
    body_type, body = bodies(logs.field("body"))
    return pa.table(
        {
            "time_ns": pc.if_else(pc.equal(stated, 0), observed, stated),
            "severity": conventions.severities(logs.field("severity_number"), logs.field("severity_text")),
            "body": body,
            "body_type": body_type,
            "trace_id": hex_text(ids(logs.field("trace_id"), 16)),
            "span_id": hex_text(ids(logs.field("span_id"), 8)),
            "stated_ns": stated,
            "observed_ns": observed,
            **{name: logs.field(name) for name in ("event_name", "severity_text", "severity_number", "flags")},
            **Attributes(logs).columns(),
            **sources.columns(),
        }
    )
