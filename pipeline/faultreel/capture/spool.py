"""What a run writes as it goes: files that only grow, so a killed run keeps what it had.

Batches are framed as the Collector's file exporter frames them, and rows are JSON lines. Each Spool writes files of
its own, so several processes can share a folder, and none appends to another's cut-off tail.
"""

import os
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import orjson

from faultreel.capture.otlp.signals import SIGNALS


class Spool:
    def __init__(self, folder: Path | str) -> None:
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self._writer = f"{time.time_ns()}-{os.getpid()}"
        self._lock = threading.Lock()

    def add_batch(self, signal: str, payload: bytes) -> None:
        """Append an OTLP export request of "traces", "logs" or "metrics". It is on disk when this returns."""
        if signal not in SIGNALS:
            raise ValueError(f"{signal!r} is not one of {', '.join(SIGNALS)}")
        self._append(f"{signal}-{self._writer}.otlp", len(payload).to_bytes(4, "big") + payload, sync=True)

    def add_rows(self, table: str, rows: Sequence[Mapping[str, Any]]) -> None:
        if rows:
            lines = b"".join(orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE) for row in rows)
            self._append(f"{table}-{self._writer}.jsonl", lines, sync=False)

    def batches(self) -> Iterator[tuple[str, bytes, str]]:
        """Each whole batch in the folder, as signal, payload and place."""
        for path in sorted(self.folder.glob("*-*.otlp")):
            with path.open("rb") as file:
                while len(header := file.read(4)) == 4:
                    size, place = int.from_bytes(header, "big"), f"{path}, byte {file.tell() - 4}"
                    if len(payload := file.read(size)) == size:
                        yield path.name.partition("-")[0], payload, place

    def rows(self) -> Iterator[tuple[str, list[dict[str, Any]]]]:
        """Each file's whole rows, with the name of their table."""
        for path in sorted(self.folder.glob("*-*.jsonl")):
            *lines, _cut_off = path.read_bytes().split(b"\n")
            yield path.name.partition("-")[0], [orjson.loads(line) for line in lines]

    def _append(self, name: str, data: bytes, sync: bool) -> None:
        with (self.folder / name).open("ab", buffering=0) as file:
            with self._lock:
                size, rest = file.seek(0, os.SEEK_END), memoryview(data)
                try:
                    while rest:
                        rest = rest[file.write(rest) :]
                except OSError:
                    file.truncate(size)  # half a record would hide all that follow it
                    raise
            if sync:
                os.fsync(file.fileno())
