"""An OTLP receiver, over HTTP and gRPC, that puts each batch on disk before it answers.

    python -m faultreel.capture.receiver FOLDER [--host 127.0.0.1] [--http-port 0] [--grpc-port 0]

It prints {"http": port, "grpc": port} when ready, and ends on SIGTERM. It also runs inside clusters, so it imports
neither pandas nor pyarrow.
"""

import argparse
import asyncio
import gzip
import io
import json
import signal as process_signals
import sys
import zlib
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from functools import partial
from typing import Any

import grpc
import orjson
import uvloop
from aiohttp import web
from google.protobuf.message import DecodeError
from google.rpc.status_pb2 import Status

from faultreel.capture.otlp.json_mapping import to_protobuf
from faultreel.capture.otlp.signals import MAX_REQUEST_BYTES, SIGNALS
from faultreel.capture.spool import Spool

MAX_WAITING_BYTES = 256 << 20
_JSON, _PROTOBUF = "application/json", "application/x-protobuf"
_TOO_LARGE = f"A request may hold {MAX_REQUEST_BYTES >> 20} MiB after decompression."
_GRPC_CODES = {400: "INVALID_ARGUMENT", 413: "RESOURCE_EXHAUSTED", 415: "INVALID_ARGUMENT", 503: "UNAVAILABLE"}


class Rejected(Exception):
    """A batch that was not stored. Senders try again after 503, and after nothing else that is used here."""

    def __init__(self, status: int, reason: str) -> None:
        super().__init__(reason)
        self.status = status


class Receiver:
    def __init__(self, spool: Spool, max_waiting_bytes: int = MAX_WAITING_BYTES) -> None:
        self._spool = spool
        self._room = max_waiting_bytes

    @asynccontextmanager
    async def listening(self, host: str, http_port: int = 0, grpc_port: int = 0) -> AsyncIterator[dict[str, int]]:
        """Serve within the block, and finish the requests in hand on leaving it."""
        app = web.Application(client_max_size=MAX_REQUEST_BYTES)
        server = grpc.aio.server(
            options=[("grpc.max_receive_message_length", MAX_REQUEST_BYTES), ("grpc.so_reuseport", 0)]
        )
        for name, signal in SIGNALS.items():
            app.router.add_post(f"/v1/{name}", partial(self._answer_http, name))
            export = grpc.unary_unary_rpc_method_handler(partial(self._answer_grpc, name))
            server.add_generic_rpc_handlers(
                [grpc.method_handlers_generic_handler(signal.grpc_service, {"Export": export})]
            )
        runner = web.AppRunner(app, access_log=None, auto_decompress=False, shutdown_timeout=5)
        async with AsyncExitStack() as stack:
            await runner.setup()
            stack.push_async_callback(runner.cleanup)
            await web.TCPSite(runner, host, http_port).start()
            grpc_port = server.add_insecure_port(f"[{host}]:{grpc_port}" if ":" in host else f"{host}:{grpc_port}")
            await server.start()
            stack.push_async_callback(server.stop, 5)
            yield {"http": runner.addresses[0][1], "grpc": grpc_port}

    async def _answer_http(self, signal: str, request: web.Request) -> web.Response:
        as_json = request.content_type == _JSON
        respond = partial(web.Response, content_type=_JSON if as_json else _PROTOBUF)
        try:
            body = await _body(request)
            await self._accept(signal, body, as_json, gzipped=_encoding(request) == "gzip")
        except Rejected as rejection:
            code, reason = grpc.StatusCode[_GRPC_CODES[rejection.status]].value[0], str(rejection)
            status = Status(code=code, message=reason).SerializeToString()
            return respond(
                status=rejection.status,
                body=orjson.dumps({"code": code, "message": reason}) if as_json else status,
                headers={"Retry-After": "1"} if rejection.status == 503 else None,
            )
        return respond(body=b"{}" if as_json else b"")

    async def _answer_grpc(self, signal: str, body: bytes, context: Any) -> bytes:
        try:
            await self._accept(signal, body)
        except Rejected as rejection:
            await context.abort(grpc.StatusCode[_GRPC_CODES[rejection.status]], str(rejection))
        return b""

    async def _accept(self, signal: str, body: bytes, as_json: bool = False, gzipped: bool = False) -> None:
        if body:
            with self._waiting(len(body)):
                await asyncio.to_thread(self._store, signal, body, as_json, gzipped)

    @contextmanager
    def _waiting(self, size: int) -> Iterator[None]:
        if self._room <= 0:
            raise Rejected(503, "The receiver can't keep up. Send the batch again.")
        self._room -= size
        try:
            yield
        finally:
            self._room += size

    def _store(self, signal: str, body: bytes, as_json: bool, gzipped: bool) -> None:
        body = _gunzip(body) if gzipped else body
        try:
            payload = to_protobuf(signal, orjson.loads(body)) if as_json else body
            _check(signal, payload)
            self._spool.add_batch(signal, payload)
        except (DecodeError, ValueError) as error:
            raise Rejected(400, f"The body is not an OTLP request of {signal}: {error}") from error
        except OSError as error:
            raise Rejected(503, f"The receiver can't write to its disk: {error.strerror}") from error


async def _body(request: web.Request) -> bytes:
    if request.content_type not in (_JSON, _PROTOBUF) or _encoding(request) not in ("identity", "gzip"):
        raise Rejected(415, f"Send {_PROTOBUF} or {_JSON}, plain or with gzip.")
    try:
        return await request.read()
    except web.HTTPRequestEntityTooLarge as error:
        raise Rejected(413, _TOO_LARGE) from error


def _encoding(request: web.Request) -> str:
    return request.headers.get("Content-Encoding", "").lower() or "identity"


def _gunzip(body: bytes) -> bytes:
    try:
        plain = gzip.GzipFile(fileobj=io.BytesIO(body)).read(MAX_REQUEST_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise Rejected(400, f"The body is not gzip: {error}") from error
    if len(plain) > MAX_REQUEST_BYTES:
        raise Rejected(413, _TOO_LARGE)
    return plain


def _check(signal: str, payload: bytes) -> None:
    """Refuse now whatever could not be built into tables later, while the sender can still be told."""
    names = SIGNALS[signal]
    request = names.request.FromString(payload)
    scopes = (scope for group in getattr(request, names.resources) for scope in getattr(group, names.scopes))
    records = [record for scope in scopes for record in getattr(scope, names.records) if signal != "metrics"]
    span_ids = set()
    if signal == "traces":
        span_ids = {len(span.parent_span_id) for span in records}
        records += [link for span in records for link in span.links]
    span_ids |= {len(record.span_id) for record in records}
    if span_ids - {0, 8} or {len(record.trace_id) for record in records} - {0, 16}:
        raise ValueError("a trace id has 16 bytes, and a span id has 8")


async def _serve(folder: str, host: str, http_port: int, grpc_port: int) -> None:
    stop = asyncio.Event()
    for number in (process_signals.SIGTERM, process_signals.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    async with Receiver(Spool(folder)).listening(host, http_port, grpc_port) as ports:
        print(json.dumps(ports), flush=True)
        await stop.wait()


def port(text: str) -> int:
    if not 0 <= int(text) < 2**16:
        raise ValueError
    return int(text)


def main() -> None:
    parser = argparse.ArgumentParser(description="Receive OTLP into a folder.")
    parser.add_argument("folder")
    parser.add_argument("--host", default="127.0.0.1")
    parser.add_argument("--http-port", type=port, default=0)
    parser.add_argument("--grpc-port", type=port, default=0)
    try:
        uvloop.run(_serve(**vars(parser.parse_args())))
    except (OSError, RuntimeError, OverflowError) as error:
        print(f"error: The receiver can't start: {error}", file=sys.stderr)
        sys.exit(3)


if __name__ == "__main__":
    main()
