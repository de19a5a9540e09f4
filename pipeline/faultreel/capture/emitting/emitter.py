"""A run's spans, logs and metrics, sent in the order in which they happened."""

import heapq
import math
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from google.protobuf.message import DecodeError

from faultreel.capture.emitting.endpoint import Unsupported, connect
from faultreel.capture.otlp.columns import Numbers
from faultreel.capture.otlp.encoding import encode_record, encode_request
from faultreel.capture.otlp.signals import SIGNALS
from faultreel.errors import BadInput, MachineError
from faultreel.recording.schemas import SECOND
from faultreel.recording.store import Run

_BATCH_RECORDS, _BATCH_BYTES = 512, 1 << 20  # well under the 4 MiB that gRPC servers take by default
_READ_RECORDS = 65_536


@dataclass
class Delivery:
    """Counts of spans, logs and metric points, by the name of their table."""

    sent: dict[str, int] = field(default_factory=lambda: {signal.table: 0 for signal in SIGNALS.values()})
    rejected: int = 0
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class _Records:
    """A signal's records in time order. A metric is as many rows as it has points, and any other record is one."""

    signal: str
    first_row: Numbers
    size: Numbers
    time_ns: Numbers


def emit(run: Run, endpoint: str, speed: float | None = None, now: bool = False) -> Delivery:
    """Send at once, or at `speed` times the recorded pace. With `now`, the run ends when the sending is due to end."""
    if speed is not None and not 0.001 <= speed < math.inf:
        raise BadInput(f"The speed must be a number from 0.001 up, not {speed}. 1 is the recorded pace.")
    signals = [records for records in (_in_time_order(run, signal) for signal in SIGNALS) if len(records.size)]
    if not signals:
        raise BadInput(f"{run.folder} has no spans, logs or metrics to send.")
    first, last = _span_of_time(run, signals)
    pace = 0 if speed is None else 1 / speed
    shift_ns = time.time_ns() + int((last - first) * pace) - last if now else 0
    batches = [_batches(run, records, shift_ns, first, last, pace) for records in signals]

    delivery, started, unsupported = Delivery(), time.monotonic(), set()
    with connect(endpoint) as send:
        for due, signal, size, payload in heapq.merge(*batches):
            if signal in unsupported:
                continue
            time.sleep(max(0, started + due - time.monotonic()))
            try:
                _note_answer(delivery, signal, size, send(signal, payload))
            except Unsupported:
                unsupported.add(signal)
                delivery.notes.append(f"The endpoint takes no {signal}, so they were left out.")
            except MachineError as error:
                raise MachineError(f"{error} {sum(delivery.sent.values())} records had been delivered.") from error
            if len(unsupported) == len(signals):
                raise BadInput(f"{endpoint} takes none of this recording's signals. Check its port and path.")
    return delivery


def _in_time_order(run: Run, signal: str) -> _Records:
    table, column = SIGNALS[signal].table, "end_ns" if signal == "traces" else "time_ns"
    times = run.arrow(table, [column])[column].to_numpy()
    first_row = np.arange(len(times))
    if signal == "metrics":
        first_row = first_row[~run.arrow(table, ["continues"])["continues"].to_numpy()]
    order = np.argsort(times[first_row], kind="stable")
    return _Records(signal, first_row[order], np.diff(first_row, append=len(times))[order], times[first_row][order])


def _span_of_time(run: Run, signals: list[_Records]) -> tuple[int, int]:
    """From the phases, so that a record with a wrong clock doesn't hold up the rest."""
    last = max(int(records.time_ns[-1]) for records in signals)
    windows = run.info.phases.values()
    first = min((window.start_ns for window in windows), default=last)
    horizon = max((window.end_ns for window in windows), default=last) + 600 * SECOND
    return first, max(int(records.time_ns[records.time_ns <= horizon].max(initial=first)) for records in signals)


def _batches(
    run: Run, records: _Records, shift_ns: int, first: int, last: int, pace: float
) -> Iterator[tuple[float, str, int, bytes]]:
    """Each request with the second at which it is due, its signal and its number of rows."""
    due = np.ceil((records.time_ns.clip(first, last) - first) / SECOND * pace * 10) / 10
    batch: list[tuple[bytes, Any]] = []
    rows = size = 0
    for place, record_rows in enumerate(_rows(run, records)):
        envelope, message = encode_record(records.signal, record_rows, shift_ns)
        batch.append((envelope, message))
        rows, size = rows + len(record_rows), size + len(envelope) + message.ByteSize()
        if len(batch) == _BATCH_RECORDS or size > _BATCH_BYTES or place + 1 == len(due) or due[place + 1] > due[place]:
            yield due[place], records.signal, rows, encode_request(records.signal, batch)
            batch, rows, size = [], 0, 0


def _rows(run: Run, records: _Records) -> Iterator[list[dict[str, Any]]]:
    for start in range(0, len(records.size), _READ_RECORDS):
        sizes = records.size[start : start + _READ_RECORDS]
        offsets = np.cumsum(sizes) - sizes
        wanted = np.repeat(records.first_row[start : start + _READ_RECORDS] - offsets, sizes) + np.arange(sizes.sum())
        table = run.take(SIGNALS[records.signal].table, wanted).take(np.argsort(np.argsort(wanted)))
        rows = (row for batch in table.to_batches(_BATCH_RECORDS) for row in batch.to_pylist())
        for size in sizes:
            yield [next(rows) for _ in range(size)]


def _note_answer(delivery: Delivery, signal: str, size: int, answer: bytes) -> None:
    """A partial success is final: what it rejects is counted, and never sent again."""
    try:
        partial = {
            key.name: value for key, value in SIGNALS[signal].response.FromString(answer).partial_success.ListFields()
        }
    except DecodeError:
        partial = {}
    message = partial.pop("error_message", "")
    rejected = sum(partial.values())
    delivery.sent[SIGNALS[signal].table] += size - rejected
    delivery.rejected += rejected
    if message and len(delivery.notes) < 10 and (note := f"The endpoint says: {message!r:.300}") not in delivery.notes:
        delivery.notes.append(note)
