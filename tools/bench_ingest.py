"""How fast telemetry becomes a recording and a task, beside a plain-Python baseline, and what the receiver holds.

    python tools/bench_ingest.py [--millions 1 10] [--receiver-seconds 60] [--capture FILE] [--no-targets]

The input is a real capture of the Astronomy Shop, repeated with new ids and later times. In the second half one service
is made slow, so that there is an incident to label and export. Ten million spans need 10 GB in the temporary folder.
Exits with 1 if a target is missed.
"""

import argparse
import asyncio
import json
import os
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from itertools import accumulate, cycle, pairwise
from pathlib import Path
from typing import Any

import aiohttp
import numpy as np
import pandas as pd
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from timing import FAULTREEL, Usage, receiving, timed

from faultreel.capture.importing.records import RecordFile
from faultreel.capture.spool import Spool

CAPTURE = Path(__file__).resolve().parents[2] / "shared/data/otlp/astronomy-oteltraces.zst"
SLOW_SERVICE, DELAY_NS, PERIOD_NS = "productcatalogservice", 400_000_000, 255 * 10**9
RECEIVER_RATE, SPANS_A_REQUEST = 100_000, 512


class Capture:
    """The capture's bytes, with the places of its ids and times, so that a new copy costs a few array operations."""

    def __init__(self, path: Path) -> None:
        self.payloads: list[bytes] = [record.content for record in RecordFile(path)]
        self._bytes = b"".join(len(payload).to_bytes(4, "big") + payload for payload in self.payloads)
        spans = [each for payload in self.payloads for each in spans_of(payload)]
        self.size, self.start_ns = len(spans), int(np.median([span.start_time_unix_nano for _, span in spans]))
        parents = {span.span_id: span.parent_span_id for _, span in spans}
        slowed = set()
        for span_id in (span.span_id for service, span in spans if service == SLOW_SERVICE):
            while span_id in parents and span_id not in slowed:
                slowed.add(span_id)
                span_id = parents[span_id]
        self._ids: list[int] = []
        self._times: list[int] = []
        self._slow_ends: list[int] = []
        place = 0
        for _, span in spans:
            place = self._bytes.index(b"\x12\x08" + span.span_id, place) - 16
            self._locate(span, place, span.span_id in slowed)
            place += 26

    def _locate(self, span: Any, place: int, slowed: bool) -> None:
        def find(tag: bytes, time_ns: int) -> int:
            return self._bytes.index(tag + time_ns.to_bytes(8, "little"), place) + 1

        self._ids += [place, place + 8, place + 18]
        self._ids += [self._bytes.index(span.parent_span_id, place + 26)] if span.parent_span_id else []
        end = find(b"\x41", span.end_time_unix_nano)
        self._times += [end - 9, end, *{find(b"\x09", event.time_unix_nano) for event in span.events}]
        self._slow_ends += [end] if slowed else []

    def copies(self, count: int) -> Iterator[bytearray]:
        ids, times, slow_ends, random = (
            np.array(self._ids),
            np.array(self._times),
            self._slow_ends,
            np.random.default_rng(0),
        )
        for number in range(count):
            copy = bytearray(self._bytes)
            words = np.ndarray(len(copy) - 7, "<u8", copy, strides=(1,))  # the eight bytes at every offset
            words[ids] *= random.integers(2**63, dtype=np.uint64) * 2 + 1
            words[times] += number * PERIOD_NS
            words[slow_ends] += DELAY_NS * (number >= count // 2)
            yield copy


def spans_of(payload: bytes) -> Iterator[tuple[str, Any]]:
    for group in ExportTraceServiceRequest.FromString(payload).resource_spans:
        service = next(pair.value.string_value for pair in group.resource.attributes if pair.key == "service.name")
        yield from ((service, span) for scope in group.scope_spans for span in scope.spans)


def baseline(payloads: list[bytes]) -> float:
    """Spans a second of a plain loop over the decoded protobuf that builds a pandas frame, and writes nothing."""
    started = time.perf_counter()
    rows = [
        {
            "trace_id": span.trace_id.hex(),
            "span_id": span.span_id.hex(),
            "parent_id": span.parent_span_id.hex(),
            "service": service,
            "name": span.name,
            "kind": span.kind,
            "start_ns": span.start_time_unix_nano,
            "end_ns": span.end_time_unix_nano,
            "status": span.status.code,
            "attributes": attributes_of(span),
            "events": [(event.time_unix_nano, event.name, attributes_of(event)) for event in span.events],
        }
        for payload in payloads
        for service, span in spans_of(payload)
    ]
    return len(pd.DataFrame(rows)) / (time.perf_counter() - started)


def attributes_of(record: Any) -> dict[str, Any]:
    return {
        pair.key: getattr(pair.value, pair.value.WhichOneof("value") or "string_value") for pair in record.attributes
    }


def faultreel(*arguments: object) -> tuple[Usage, Any]:
    usage, output = timed([FAULTREEL, *arguments, "--json"])
    return usage, json.loads(output)


def through_the_pipeline(capture: Capture, millions: float, folder: Path) -> tuple[int, dict[str, Usage]]:
    copies = max(2, int(np.ceil(millions * 1e6 / capture.size)))
    source, recording = folder / "traces.binpb", folder / "recording"
    with source.open("wb") as file:
        file.writelines(capture.copies(copies))
        os.fsync(file.fileno())
    onset = capture.start_ns + copies // 2 * PERIOD_NS - PERIOD_NS // 2
    stages = {}
    stages["import"], summary = faultreel("import", source, "--out", recording, "--onset", onset)
    source.unlink()
    stages["label"], label = faultreel("label", recording, "--accept", "--model", "benchmark")
    stages["export"], _ = faultreel("export", recording, "--out", folder / "tasks")
    if (summary["spans"], label["origin"]) != (copies * capture.size, SLOW_SERVICE):
        sys.exit(f"Wrong result: {summary['spans']} spans, and the origin {label['origin']}")
    figures = ", ".join(f"{name} {usage.seconds:.1f} s in {usage.gigabytes:.2f} GB" for name, usage in stages.items())
    print(f"{summary['spans']:,} spans: {figures}", flush=True)
    return summary["spans"], stages


def receiver_rate(capture: Capture, seconds: float, folder: Path) -> tuple[float, int]:
    """The spans a second that were acknowledged, and how many of them are not on disk."""
    sizes = [sum(1 for _ in spans_of(payload)) for payload in capture.payloads]
    edges = np.searchsorted(list(accumulate(sizes)), range(0, capture.size + 1, SPANS_A_REQUEST))
    requests = [(b"".join(capture.payloads[a:b]), sum(sizes[a:b])) for a, b in pairwise(np.unique(edges))]
    with receiving(folder) as address:
        started = time.perf_counter()
        answers = asyncio.run(send_for(f"{address}/v1/traces", requests, seconds))
        elapsed = time.perf_counter() - started
    size_of = dict(requests)
    stored = sum(size_of.get(payload, 0) for _, payload, _ in Spool(folder).batches())
    print(f"receiver: spans by status {dict(answers)} in {elapsed:.1f} s, {stored:,} on disk", flush=True)
    return answers[200] / elapsed, answers[200] - stored


async def send_for(url: str, requests: list[tuple[bytes, int]], seconds: float) -> Counter[int]:
    """Offer a little over the target rate, from eight connections."""
    answers: Counter[int] = Counter()
    started, offered = time.perf_counter(), 0
    queue = cycle(requests)

    async def sender(session: aiohttp.ClientSession) -> None:
        nonlocal offered
        while (due := offered / (1.05 * RECEIVER_RATE)) < seconds:
            payload, size = next(queue)
            offered += size
            await asyncio.sleep(started + due - time.perf_counter())
            async with session.post(url, data=payload, headers={"Content-Type": "application/x-protobuf"}) as answer:
                answers[answer.status] += size

    async with aiohttp.ClientSession() as session:
        await asyncio.gather(*(sender(session) for _ in range(8)))
    return answers


def targets(capture: Capture, sizes: list[float], receiver_seconds: float) -> Iterator[tuple[str, bool]]:
    with ProcessPoolExecutor(1) as apart:  # a command inherits the peak memory of the process that starts it
        plain = apart.submit(baseline, capture.payloads * 4).result()
    print(f"baseline: {plain:,.0f} spans/s", flush=True)
    smallest = None
    for millions in sorted(sizes):
        with tempfile.TemporaryDirectory() as folder:
            spans, stages = through_the_pipeline(capture, millions, Path(folder))
        total, peak = sum(usage.seconds for usage in stages.values()), max(usage.gigabytes for usage in stages.values())
        rate, ratio = spans / stages["import"].seconds, total / stages["import"].seconds
        yield f"{millions:g}M: import at {rate:,.0f} spans/s, {rate / plain:.1f}x the baseline (5x)", rate >= 5 * plain
        yield f"{millions:g}M: import, label and export take {ratio:.1f}x the import (4x)", ratio <= 4
        yield f"{millions:g}M: peak memory {peak:.2f} GB (4 GB)", peak < 4
        if smallest:
            growth, allowed = total / smallest[1], 1.2 * millions / smallest[0]
            yield f"{millions:g}M: {growth:.1f}x the time of {smallest[0]:g}M ({allowed:g}x)", growth <= allowed
        smallest = smallest or (millions, total)
    if receiver_seconds:
        with tempfile.TemporaryDirectory() as folder:
            rate, lost = receiver_rate(capture, receiver_seconds, Path(folder))
        yield (
            f"receiver: {rate:,.0f} spans/s, {lost} lost ({RECEIVER_RATE:,}, none)",
            rate >= RECEIVER_RATE and not lost,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--millions", type=float, nargs="*", default=[1, 10])
    parser.add_argument("--receiver-seconds", type=float, default=60)
    parser.add_argument("--capture", type=Path, default=CAPTURE)
    parser.add_argument("--no-targets", action="store_true", help="exit with 0 even if a target is missed")
    options = parser.parse_args()
    if not options.capture.is_file():
        print(f"Skipped: no {options.capture}. It is benchmarks/testdata/{CAPTURE.name} of github.com/splunk/stef.")
        return
    results = list(targets(Capture(options.capture), options.millions, options.receiver_seconds))
    for text, met in results:
        print(f"{'met   ' if met else 'MISSED'} {text}")
    sys.exit(not (options.no_targets or all(met for _, met in results)))


if __name__ == "__main__":
    main()
