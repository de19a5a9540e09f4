"""The order queue: a bounded Valkey stream that every consumer group reads in full."""

import asyncio
import time
import uuid
from collections.abc import Awaitable, Callable
from typing import Any, Self

import orjson
from opentelemetry.trace import SpanKind

from shoplib.business import tag_span
from shoplib.errors import UnavailableError
from shoplib.keyvalue import KeyValueStore
from shoplib.telemetry import duration_histogram
from shoplib.tracing import link_to, span, trace_headers

QUEUE = "order-queue"
STREAM = "orders"
CAPACITY = 20
PUBLISH_POLL_SECONDS = 0.1
READ_BLOCK_MS = 500
REDELIVER_AFTER_SECONDS = 5

# The depth is the number of messages that the slowest group has not yet acknowledged.
DEPTH = """
local depth = 0
if redis.call('EXISTS', KEYS[1]) == 1 then
  for _, fields in ipairs(redis.call('XINFO', 'GROUPS', KEYS[1])) do
    local group = {}
    for i = 1, #fields, 2 do group[fields[i]] = fields[i + 1] end
    depth = math.max(depth, group['pending'] + (group['lag'] or 0))
  end
end
"""
ADD_IF_ROOM = f"""{DEPTH}
if depth >= tonumber(ARGV[1]) then return false end
return redis.call('XADD', KEYS[1], 'MAXLEN', '~', 1000, '*', 'message', ARGV[2])
"""
JOIN_GROUP = "redis.pcall('XGROUP', 'CREATE', KEYS[1], ARGV[1], '0', 'MKSTREAM')"

Order = dict[str, Any]


def span_attributes(operation: str) -> dict[str, str]:
    return {
        "messaging.system": "valkey",
        "messaging.destination.name": STREAM,
        "messaging.operation.type": operation,
        "peer.service": QUEUE,
        "server.address": QUEUE,
    }


class OrderProducer(KeyValueStore):
    def __init__(self, *, max_wait: float) -> None:
        super().__init__(QUEUE)
        self._max_wait = max_wait

    async def publish(self, order: Order) -> None:
        """Add an order to the queue, waiting for room if it is full."""
        with span(f"send {STREAM}", SpanKind.PRODUCER, span_attributes("send")):
            message = orjson.dumps({"headers": trace_headers(), "order": order})
            deadline = time.monotonic() + self._max_wait
            while not await self.call_untraced(("EVAL", ADD_IF_ROOM, 1, STREAM, CAPACITY, message)):
                if time.monotonic() > deadline:
                    raise UnavailableError(f"send not accepted within {self._max_wait:g}s")
                await asyncio.sleep(PUBLISH_POLL_SECONDS)


class OrderConsumer(KeyValueStore):
    def __init__(self, group: str) -> None:
        super().__init__(QUEUE, timeout=2.0)
        self._group = group
        self._member = uuid.uuid4().hex
        self._next_claim = 0.0
        self._lag = duration_histogram("messaging.consumer.lag")
        self._duration = duration_histogram("messaging.process.duration")

    async def __aenter__(self) -> Self:
        await super().__aenter__()
        await self._join()
        return self

    async def process_next(self, handle: Callable[[Order], Awaitable[None]]) -> None:
        """Handle one message, if any arrives. One that fails is delivered again later."""
        for message_id, fields in await self._claim_abandoned() or await self._read_new():
            message = orjson.loads(fields[b"message"])
            started = time.time()
            self._lag.record(max(0.0, started - int(message_id.partition(b"-")[0]) / 1000))
            attributes = span_attributes("process") | {"messaging.consumer.group.name": self._group}
            with span(f"process {STREAM}", SpanKind.CONSUMER, attributes, links=[link_to(message["headers"])]):
                tag_span(message["order"])
                await handle(message["order"])
            self._duration.record(time.time() - started)
            await self.call_untraced(("XACK", STREAM, self._group, message_id))

    async def _join(self) -> None:
        await self.call_untraced(("EVAL", JOIN_GROUP, 1, STREAM, self._group))

    async def _claim_abandoned(self) -> Any:
        if time.monotonic() < self._next_claim:
            return []
        # A restarted queue has forgotten its groups.
        await self._join()
        idle_ms = REDELIVER_AFTER_SECONDS * 1000
        _, messages, *_ = await self.call_untraced(
            ("XAUTOCLAIM", STREAM, self._group, self._member, idle_ms, "0", "COUNT", 1)
        )
        if not messages:
            self._next_claim = time.monotonic() + REDELIVER_AFTER_SECONDS / 2
        return messages

    async def _read_new(self) -> Any:
        member = ("GROUP", self._group, self._member)
        streams = await self.call_untraced(
            ("XREADGROUP", *member, "COUNT", 1, "BLOCK", READ_BLOCK_MS, "STREAMS", STREAM, ">")
        )
        return streams[0][1] if streams else []
