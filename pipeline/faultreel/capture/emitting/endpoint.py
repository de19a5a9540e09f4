"""An OTLP endpoint, over HTTP or gRPC, and the protocol's rules on what to send again."""

import os
import random
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from urllib.parse import SplitResult, unquote, urlsplit

import grpc
import urllib3
from google.protobuf.message import DecodeError
from google.rpc.error_details_pb2 import RetryInfo
from google.rpc.status_pb2 import Status

from faultreel.capture.otlp.signals import SIGNALS
from faultreel.errors import BadInput, MachineError

_TIMEOUT, _FIRST_WAIT = 30, 0.25
_BLIND_TRIES = 7  # about 15 s of doubling waits
_PATIENCE = 300  # seconds, for a server that says when to come back
_RETRIED_HTTP = (429, 502, 503, 504)
_RETRIED_GRPC = ("CANCELLED", "DEADLINE_EXCEEDED", "ABORTED", "OUT_OF_RANGE", "UNAVAILABLE", "DATA_LOSS")

Send = Callable[[str, bytes], bytes]


class Unsupported(Exception):
    """The endpoint doesn't take this signal, as Jaeger takes only traces."""


class _TryAgain(Exception):
    def __init__(self, reason: str, after: float | None = None) -> None:
        super().__init__(reason)
        self.after = after


@contextmanager
def connect(endpoint: str) -> Iterator[Send]:
    """A function that delivers one request of a signal, and gives the body of the answer."""
    url = _parse(endpoint)
    with (_grpc if url.scheme.startswith("grpc") else _http)(url, _headers()) as send:
        yield lambda signal, payload: _with_retries(send, signal, payload, url.netloc)


def _parse(endpoint: str) -> SplitResult:
    try:
        url = urlsplit(endpoint.strip())
        if url.username or url.password:
            raise BadInput("Put the endpoint's credentials in OTEL_EXPORTER_OTLP_HEADERS, not in its URL.")
        if url.scheme in ("http", "https", "grpc", "grpcs") and url.hostname and url.port != 0:
            return url
    except ValueError:
        pass
    raise BadInput(f"{endpoint!r} is not an endpoint. Write it as http://localhost:4318 or grpc://localhost:4317.")


def _headers() -> dict[str, str]:
    """The SDK's parser would drop a wrong entry, and print it with its secret."""
    headers = {}
    for number, entry in enumerate(os.environ.get("OTEL_EXPORTER_OTLP_HEADERS", "").split(","), 1):
        if pair := re.fullmatch(r"\s*([\w.-]+)\s*=\s*([ -~]*?)\s*", unquote(entry), re.ASCII):
            headers[pair[1].lower()] = pair[2]
        elif entry.strip():
            raise BadInput(
                f"Entry {number} of OTEL_EXPORTER_OTLP_HEADERS is not name=value in printable ASCII. "
                "Write it as authorization=Bearer%20abc."
            )
    return headers


def _with_retries(send: Send, signal: str, payload: bytes, host: str) -> bytes:
    deadline, blind_tries = time.monotonic() + _PATIENCE, 0
    while True:
        try:
            return send(signal, payload)
        except _TryAgain as failure:
            blind_tries += not failure.after
            wait = failure.after or _FIRST_WAIT * 2 ** (blind_tries - 1) * random.uniform(0.8, 1.2)
            if blind_tries >= _BLIND_TRIES or time.monotonic() + wait > deadline:
                raise MachineError(f"Gave up on {host}: {failure}. Check that it is up and takes OTLP.") from failure
            time.sleep(wait)


@contextmanager
def _http(url: SplitResult, headers: dict[str, str]) -> Iterator[Send]:
    base = url.path.rstrip("/").removesuffix("/v1/traces")

    def send(signal: str, payload: bytes) -> bytes:
        try:
            answer = pool.request("POST", url._replace(path=f"{base}/v1/{signal}").geturl(), body=payload)
        except urllib3.exceptions.SSLError as error:
            raise MachineError(f"No secure connection to {url.netloc}: {error}.") from error
        except urllib3.exceptions.HTTPError as error:
            raise _TryAgain(f"no answer ({error.__cause__ or error})") from error
        if answer.status in _RETRIED_HTTP:
            raise _TryAgain(f"it answers {answer.status}", _retry_after(answer))
        if answer.status == 404:
            raise Unsupported
        if answer.status // 100 != 2:
            raise _refusal(url, signal, str(answer.status), _status(answer.data).message or answer.reason)
        return answer.data

    headers = headers | {"Content-Type": "application/x-protobuf"}
    with urllib3.PoolManager(headers=headers, retries=False, timeout=_TIMEOUT) as pool:
        yield send


@contextmanager
def _grpc(url: SplitResult, headers: dict[str, str]) -> Iterator[Send]:
    def send(signal: str, payload: bytes) -> bytes:
        export = channel.unary_unary(f"/{SIGNALS[signal].grpc_service}/Export")
        try:
            return bytes(export(payload, timeout=_TIMEOUT, metadata=list(headers.items())))
        except grpc.RpcError as error:
            code, after = error.code().name, _retry_info(dict(error.trailing_metadata() or ()))
            if code in _RETRIED_GRPC or (code == "RESOURCE_EXHAUSTED" and after is not None):
                raise _TryAgain(f"{code} ({error.details()})", after) from error
            if code == "UNIMPLEMENTED":
                raise Unsupported from error
            raise _refusal(url, signal, code, error.details()) from error

    secure = url.scheme == "grpcs"
    channel = (
        grpc.secure_channel(url.netloc, grpc.ssl_channel_credentials()) if secure else grpc.insecure_channel(url.netloc)
    )
    with channel:
        yield send


def _refusal(url: SplitResult, signal: str, status: str, reason: str | None) -> MachineError:
    denied = status in ("401", "403", "UNAUTHENTICATED", "PERMISSION_DENIED")
    fix = "Set its credentials in OTEL_EXPORTER_OTLP_HEADERS." if denied else "The protocol forbids sending it again."
    return MachineError(f"{url.netloc} refused a batch of {signal} with {status}: {reason!r:.300}. {fix}")


def _retry_after(answer: urllib3.BaseHTTPResponse) -> float | None:
    try:
        return urllib3.Retry().get_retry_after(answer)
    except urllib3.exceptions.InvalidHeader:
        return None


def _retry_info(trailers: dict[str, bytes]) -> float | None:
    info = RetryInfo()
    details = _status(trailers.get("grpc-status-details-bin", b"")).details
    return info.retry_delay.ToNanoseconds() / 1e9 if any(detail.Unpack(info) for detail in details) else None


def _status(body: bytes) -> Status:
    try:
        return Status.FromString(body)
    except DecodeError:
        return Status()
