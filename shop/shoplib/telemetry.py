"""Sets up the OpenTelemetry SDK: traces, metrics and logs over OTLP/HTTP."""

import gc
import logging
import os
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

import requests
from opentelemetry import metrics, trace
from opentelemetry.exporter.otlp.proto.http.log_exporter import OTLPLogExporter
from opentelemetry.exporter.otlp.proto.http.metric_exporter import OTLPMetricExporter
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.logs import SeverityNumber
from opentelemetry.sdk.logs import LoggerProvider
from opentelemetry.sdk.logs.export import BatchLogRecordProcessor
from opentelemetry.sdk.metrics import AlwaysOffExemplarFilter, MeterProvider
from opentelemetry.sdk.metrics.export import PeriodicExportingMetricReader
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor
from opentelemetry.sdk.trace.sampling import ALWAYS_ON

from shoplib.business import current_tags

BATCH_INTERVAL_MS = int(os.environ.get("OTEL_BSP_SCHEDULE_DELAY", "1000"))
METRIC_INTERVAL_MS = 2000
DURATION_BUCKETS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0)
SEVERITIES = {logging.INFO: SeverityNumber.INFO, logging.WARNING: SeverityNumber.WARN}

meter = metrics.get_meter("shoplib")
log = logging.getLogger("shop")


@dataclass
class Usage:
    """Figures that every service reports, so that one dashboard fits them all."""

    active_requests: int = 0
    pool_used: int = 0
    pool_waiting: int = 0
    cache_hits: int = 0
    cache_misses: int = 0
    gc_seconds: float = 0.0


usage = Usage()


def duration_histogram(name: str) -> metrics.Histogram:
    return meter.create_histogram(name, "s", explicit_bucket_boundaries_advisory=DURATION_BUCKETS)


def gauge(name: str, unit: str, read: Callable[[], float]) -> None:
    meter.create_observable_gauge(name, [lambda _: [metrics.Observation(read())]], unit)


def running_total(name: str, unit: str, read: Callable[[], float]) -> None:
    meter.create_observable_counter(name, [lambda _: [metrics.Observation(read())]], unit)


def export_session() -> requests.Session:
    session = requests.Session()
    # The collector is never behind a proxy, and looking for one costs more than the export.
    session.trust_env = False
    return session


def meter_provider(resource: Resource) -> MeterProvider:
    reader = PeriodicExportingMetricReader(
        OTLPMetricExporter(session=export_session()), export_interval_millis=METRIC_INTERVAL_MS
    )
    return MeterProvider([reader], resource, AlwaysOffExemplarFilter(), shutdown_on_exit=False)


class LogBridge(logging.Handler):
    """Sends log records through the SDK, which adds the current trace and span ids."""

    def __init__(self, provider: LoggerProvider) -> None:
        super().__init__()
        self._logger = provider.get_logger("shoplib")

    def emit(self, record: logging.LogRecord) -> None:
        severity = SEVERITIES.get(record.levelno, SeverityNumber.ERROR)
        self._logger.emit(
            timestamp=time.time_ns(),
            severity_number=severity,
            severity_text=severity.name,
            body=record.getMessage(),
            attributes=current_tags(),
        )


class CollectorClock:
    """Adds up the time that the garbage collector holds the process."""

    def __init__(self) -> None:
        self._started = 0.0

    def __call__(self, phase: str, _info: dict[str, int]) -> None:
        if phase == "start":
            self._started = time.perf_counter()
        else:
            usage.gc_seconds += time.perf_counter() - self._started


def report_usage() -> None:
    gc.callbacks.append(CollectorClock())
    gauge("http.server.active_requests", "{request}", lambda: usage.active_requests)
    gauge("pool.connections.used", "{connection}", lambda: usage.pool_used)
    gauge("pool.requests.waiting", "{request}", lambda: usage.pool_waiting)
    running_total("cache.hits", "{key}", lambda: usage.cache_hits)
    running_total("cache.misses", "{key}", lambda: usage.cache_misses)
    running_total("process.runtime.gc.time", "s", lambda: usage.gc_seconds)


@contextmanager
def exporting() -> Iterator[None]:
    """Export all three signals, and flush them on the way out."""
    resource = Resource.create()
    traces = TracerProvider(ALWAYS_ON, resource, shutdown_on_exit=False)
    span_exporter = OTLPSpanExporter(session=export_session())
    traces.add_span_processor(BatchSpanProcessor(span_exporter, schedule_delay_millis=BATCH_INTERVAL_MS))
    trace.set_tracer_provider(traces)

    logs = LoggerProvider(resource, shutdown_on_exit=False)
    log_exporter = OTLPLogExporter(session=export_session())
    logs.add_log_record_processor(BatchLogRecordProcessor(log_exporter, schedule_delay_millis=BATCH_INTERVAL_MS))
    log.addHandler(LogBridge(logs))
    log.setLevel(logging.INFO)
    log.propagate = False

    meters = meter_provider(resource)
    metrics.set_meter_provider(meters)
    report_usage()

    with ExitStack() as stack:
        for provider in (meters, logs, traces):
            stack.callback(provider.shutdown)
        yield
