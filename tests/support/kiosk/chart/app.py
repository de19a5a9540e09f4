"""A service that waits a little, and calls the next one. It knows only the SDK's standard settings."""

import asyncio
import logging
import os

from aiohttp import ClientSession, web
from opentelemetry import propagate, trace
from opentelemetry.exporter.otlp.proto.http.log_exporter import OTLPLogExporter
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.logs import LoggerProvider
from opentelemetry.sdk.logs.export import BatchLogRecordProcessor
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor

traces, logs = TracerProvider(), LoggerProvider()
traces.add_span_processor(BatchSpanProcessor(OTLPSpanExporter(), schedule_delay_millis=500))
logs.add_log_record_processor(BatchLogRecordProcessor(OTLPLogExporter(), schedule_delay_millis=500))
tracer, logger = traces.get_tracer("kiosk"), logs.get_logger("kiosk")


async def ticket(request: web.Request) -> web.Response:
    with tracer.start_as_current_span("GET /ticket", propagate.extract(request.headers), trace.SpanKind.SERVER):
        await asyncio.sleep(int(os.environ["WORK_MS"]) / 1000)
        if host := os.environ.get("NEXT"):
            await call(host)
        logger.emit(body="handled a ticket", severity_text=logging.getLevelName(logging.INFO))
        return web.json_response({"ticket": True})


async def call(host: str) -> None:
    with tracer.start_as_current_span("GET", kind=trace.SpanKind.CLIENT, attributes={"server.address": host}):
        headers: dict[str, str] = {}
        propagate.inject(headers)
        async with ClientSession(raise_for_status=True) as session:
            await session.get(f"http://{host}/ticket", headers=headers)


app = web.Application()
app.router.add_get("/ticket", ticket)
web.run_app(app, port=8000, print=None, shutdown_timeout=1)
