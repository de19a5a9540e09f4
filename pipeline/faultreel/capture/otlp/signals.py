"""The three signals, and what the protocol calls their parts."""

from dataclasses import dataclass
from typing import Any

from opentelemetry.proto.collector.logs.v1 import logs_service_pb2 as logs
from opentelemetry.proto.collector.metrics.v1 import metrics_service_pb2 as metrics
from opentelemetry.proto.collector.trace.v1 import trace_service_pb2 as traces

MAX_REQUEST_BYTES = 64 << 20  # after decompression, as the protocol advises
MAX_NESTING = 100  # messages within messages; protobuf's own parsers stop here too


@dataclass(frozen=True)
class Signal:
    table: str
    request: Any
    response: Any
    grpc_service: str
    resources: str
    scopes: str
    records: str


SIGNALS = {
    "traces": Signal(
        "spans",
        traces.ExportTraceServiceRequest,
        traces.ExportTraceServiceResponse,
        traces.DESCRIPTOR.services_by_name["TraceService"].full_name,
        *("resource_spans", "scope_spans", "spans"),
    ),
    "logs": Signal(
        "logs",
        logs.ExportLogsServiceRequest,
        logs.ExportLogsServiceResponse,
        logs.DESCRIPTOR.services_by_name["LogsService"].full_name,
        *("resource_logs", "scope_logs", "log_records"),
    ),
    "metrics": Signal(
        "metrics",
        metrics.ExportMetricsServiceRequest,
        metrics.ExportMetricsServiceResponse,
        metrics.DESCRIPTOR.services_by_name["MetricsService"].full_name,
        *("resource_metrics", "scope_metrics", "metrics"),
    ),
}
