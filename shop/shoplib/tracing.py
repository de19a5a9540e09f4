"""Spans, and their context on the wire."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from opentelemetry import context, trace
from opentelemetry.trace import Link, Span, SpanKind, StatusCode
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

propagator = TraceContextTextMapPropagator()
tracer = trace.get_tracer("shoplib")


def describe(error: BaseException) -> str:
    return str(error) or type(error).__name__


def mark_failed(failed: Span, error_type: str, message: str) -> None:
    failed.set_attribute("error.type", error_type)
    failed.set_status(StatusCode.ERROR, message)


@contextmanager
def span(
    name: str,
    kind: SpanKind = SpanKind.INTERNAL,
    attributes: Mapping[str, str | int] | None = None,
    parent: context.Context | None = None,
    links: Sequence[Link] = (),
) -> Iterator[Span]:
    """Run a block as the current span. An exception marks the span as failed and passes on."""
    current = tracer.start_span(name, parent, kind, attributes, links)
    token = context.attach(trace.set_span_in_context(current))
    try:
        yield current
    except BaseException as error:
        mark_failed(current, type(error).__name__, describe(error))
        raise
    finally:
        context.detach(token)
        current.end()


def trace_headers() -> dict[str, str]:
    headers: dict[str, str] = {}
    propagator.inject(headers)
    return headers


def link_to(headers: Mapping[str, str]) -> Link:
    return Link(trace.get_current_span(propagator.extract(headers)).get_span_context())
