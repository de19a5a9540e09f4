import asyncio
import gzip
import json
import subprocess
import sys
import threading

import aiohttp
import grpc
import pytest
import urllib3

from faultreel.capture.otlp.signals import SIGNALS
from faultreel.capture.receiver import Receiver
from faultreel.capture.spool import Spool
from support.otlp import protobuf, receiver, span, traces

REQUEST = traces(span(1))
PAYLOAD = protobuf(REQUEST)
PROTOBUF, JSON = {"Content-Type": "application/x-protobuf"}, {"Content-Type": "application/json; charset=utf-8"}
GZIP = {"Content-Encoding": "gzip"}
EXPORT = f"/{SIGNALS['traces'].grpc_service}/Export"


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    spool = Spool(tmp_path_factory.mktemp("spool"))
    with receiver(spool.folder) as ports:
        yield ports, spool


@pytest.mark.parametrize(
    ("body", "headers", "status", "stored"),
    [
        (PAYLOAD, PROTOBUF, 200, 1),
        (gzip.compress(PAYLOAD), PROTOBUF | GZIP, 200, 1),
        (json.dumps(REQUEST).encode(), JSON, 200, 1),
        (b"", PROTOBUF, 200, 0),
        (PAYLOAD[:-3], PROTOBUF, 400, 0),
        (PAYLOAD.replace(b"\x12\x08" + bytes(7) + b"\x01", b"\x12\x03abc\x1a\x03a=b"), PROTOBUF, 400, 0),
        (b'{"resourceSpans": 5}', JSON, 400, 0),
        (PAYLOAD, PROTOBUF | GZIP, 400, 0),
        (PAYLOAD, {"Content-Type": "text/plain"}, 415, 0),
        (gzip.compress(bytes(65 << 20), 1), PROTOBUF | GZIP, 413, 0),
    ],
    ids=range(10),
)
def test_http(running, body, headers, status, stored):
    ports, spool = running
    before = len(list(spool.batches()))
    answer = urllib3.request("POST", f"http://127.0.0.1:{ports['http']}/v1/traces", body=body, headers=headers)
    assert answer.status == status
    assert ("json" in answer.headers["Content-Type"]) == (headers == JSON)
    assert [payload for _, payload, _ in spool.batches()][before:] == [PAYLOAD] * stored


def test_grpc(running):
    ports, spool = running
    large = PAYLOAD * 50_000  # over gRPC's default limit
    with grpc.insecure_channel(f"127.0.0.1:{ports['grpc']}", compression=grpc.Compression.Gzip) as channel:
        channel.unary_unary(EXPORT)(large)
        with pytest.raises(grpc.RpcError) as error:
            channel.unary_unary(EXPORT)(PAYLOAD[:-3])
    assert error.value.code() == grpc.StatusCode.INVALID_ARGUMENT
    assert list(spool.batches())[-1][1] == large


def test_a_receiver_that_is_behind_asks_for_a_retry_and_recovers(tmp_path):
    writing, disk_is_back = threading.Event(), threading.Event()

    class StalledSpool(Spool):
        def add_batch(self, signal, payload):
            writing.set()
            disk_is_back.wait(30)
            super().add_batch(signal, payload)

    async def scene():
        listening = Receiver(StalledSpool(tmp_path), max_waiting_bytes=1).listening("127.0.0.1")
        async with listening as ports, aiohttp.ClientSession(headers=PROTOBUF) as session:
            url = f"http://127.0.0.1:{ports['http']}/v1/traces"
            first = asyncio.ensure_future(session.post(url, data=PAYLOAD))
            await asyncio.to_thread(writing.wait, 30)
            refused = await session.post(url, data=PAYLOAD)
            async with grpc.aio.insecure_channel(f"127.0.0.1:{ports['grpc']}") as channel:
                assert await channel.unary_unary(EXPORT)(PAYLOAD).code() == grpc.StatusCode.UNAVAILABLE
            assert (refused.status, refused.headers["Retry-After"], first.done()) == (503, "1", False)
            disk_is_back.set()
            assert (await first).status == (await session.post(url, data=PAYLOAD)).status == 200

    asyncio.run(scene())
    assert len(list(Spool(tmp_path).batches())) == 2


def test_the_receiver_loads_no_data_libraries():
    code = "import sys, faultreel.capture.receiver; print({'pandas', 'pyarrow', 'numpy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
