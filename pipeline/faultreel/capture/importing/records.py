"""A file as a sequence of records, whatever its compression and framing."""

import codecs
import gzip
import io
import json
import re
import sys
import zlib
from collections.abc import Generator, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import orjson

from faultreel.capture.otlp.signals import MAX_REQUEST_BYTES
from faultreel.capture.otlp.wire import could_start_a_request
from faultreel.errors import BadInput

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

MAX_JSON_BYTES = 128 << 20
MAX_EXPANSION = 500  # telemetry compresses 5 to 50 times
_READ_AHEAD = 4 << 20  # also how much may be unpacked before the expansion is judged
_MAX_EMPTY_FRAMES = 1000
_JSON_START = re.compile(rb"[\s\[]*(\{|\]|$)")
_NOT_BLANK = re.compile(r"\S")
_GZIP, _ZSTD = b"\x1f\x8b", b"\x28\xb5\x2f\xfd"


class NotTelemetry(BadInput):
    """The file is of another kind, as opposed to damaged."""

    def __init__(self, path: Path, reason: str = "is not telemetry") -> None:
        self.finding = f"{path} {reason}"
        super().__init__(
            f"{self.finding}. Faultreel reads OTLP (UTF-8 JSON, JSON lines or length-prefixed protobuf), Jaeger JSON "
            "and `kubectl get events -o json`, each plain, gzip or zstd."
        )


@dataclass(frozen=True)
class Record:
    content: Any  # bytes of protobuf, or a parsed JSON document
    place: str


class RecordFile:
    """Iterate for the whole records. Afterwards, `cut_off` is the place of a last one that was not whole."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.cut_off = ""

    def __iter__(self) -> Iterator[Record]:
        try:
            with self.path.open("rb") as file:
                self._bytes = _Unpacked(file, self.path)
                packed = self._bytes.is_compressed
                yield from self._records(io.BufferedReader(self._bytes, _READ_AHEAD) if packed else file)
        except OSError as error:
            raise BadInput(f"{self.path} can't be read: {error.strerror}.") from error
        if self._bytes.ended_early and not self.cut_off:
            self.cut_off = f"{self.path}, byte {self._bytes.unpacked} once decompressed"

    def _records(self, stream: io.BufferedReader) -> Iterator[Record]:
        start = stream.peek()[:4096]
        if start.startswith(codecs.BOM_UTF8):
            start = start[len(stream.read(3)) :]
        if not start:
            raise NotTelemetry(self.path, "is empty")
        if _JSON_START.match(start):
            yield from self._documents(stream)
        elif start[0] <= 4 and start.lstrip(b"\0") and start[4:5] in (b"", b"\0", b"\n", b"{", _ZSTD[:1]):
            yield from self._frames(stream)
        else:
            raise NotTelemetry(self.path)

    def _frames(self, stream: IO[bytes]) -> Iterator[Record]:
        """Each record follows its length, in four big-endian bytes, and may be compressed by itself."""
        offset = number = empty = 0
        while header := stream.read(4):
            size, number = int.from_bytes(header, "big"), number + 1
            place = f"{self.path}, record {number} at byte {offset}"
            offset += 4 + size
            empty = 0 if size else empty + 1
            if empty > _MAX_EMPTY_FRAMES:
                raise BadInput(f"{place}: the file is damaged, as there are only zeros here.")
            if size > MAX_REQUEST_BYTES:
                raise BadInput(
                    f"{place}: its length of {size} bytes is damaged, or over {MAX_REQUEST_BYTES >> 20} MiB."
                )
            payload = stream.read(size)
            if len(header) < 4 or len(payload) < size:
                if not _is_unfinished(payload):
                    raise BadInput(f"{place}: its length is damaged, as it takes in the records that follow.")
                self.cut_off = place
                return
            if payload.startswith(_ZSTD):
                payload = self._bytes.unpack_frame(payload, place)
            try:
                yield Record(orjson.loads(payload) if payload.startswith(b"{") else payload, place)
            except orjson.JSONDecodeError as error:
                raise BadInput(f"{place}: the JSON is damaged ({error}).") from error

    def _documents(self, stream: IO[bytes]) -> Iterator[Record]:
        """A document a line, or indented documents one after another."""
        text, first_line, lines, next_try = bytearray(), 1, 0, 0
        while line := stream.readline(MAX_JSON_BYTES + 1):
            lines += 1
            if not text:
                if line.isspace():
                    continue
                first_line, next_try = lines, 0
            if len(text) + len(line) > MAX_JSON_BYTES:
                raise BadInput(
                    f"{self.path}, line {first_line}: a JSON document may hold {MAX_JSON_BYTES >> 20} MiB. "
                    "Split it into several lines or files."
                )
            text += line
            # An indented document can end only at the margin. Doubling the step keeps failed tries cheap.
            if len(text) > next_try and (not next_try or line[0] in b"{}[]"):
                next_try = 2 * len(text)
                text, first_line = yield from self._whole_documents(text, first_line)
        if text:
            text, first_line = yield from self._whole_documents(text, first_line)
        if text.startswith(b'{"') and b'\n{"' in text:
            raise BadInput(f"{self.path}, line {first_line}: this record is cut off, and others follow. Remove it.")
        if text:
            self.cut_off = f"{self.path}, line {first_line}"

    def _whole_documents(self, data: bytearray, line: int) -> Generator[Record, None, tuple[bytearray, int]]:
        """Returns what is left, which is the start of a document and no more, with its line."""
        try:
            text, _ = codecs.utf_8_decode(data.rstrip(), "strict", False)
        except UnicodeDecodeError as error:
            line += data.count(b"\n", 0, error.start)
            raise BadInput(f"{self.path}, line {line}: the text is damaged, or is not UTF-8.") from error
        try:
            for content, piece in _parsed(text):
                yield Record(content, f"{self.path}, line {line}")
                line += piece.count("\n")
        except orjson.JSONDecodeError as error:
            if "unexpected end of data" in error.msg:
                return data[len(text.encode()) - len(error.doc.encode()) :], line
            place = f"{self.path}, line {line + error.lineno - 1}, column {error.colno}"
            raise BadInput(f"{place}: the JSON is damaged ({error.msg}).") from error
        return bytearray(), line


def _parsed(text: str) -> Iterator[tuple[Any, str]]:
    """Each document with its text. There are several where files that lack a last line break were joined."""
    try:
        yield orjson.loads(text), text
        return
    except orjson.JSONDecodeError as error:
        if "after document" not in error.msg:
            raise
    start = 0
    while start < len(text):
        try:
            following = _NOT_BLANK.search(text, json.JSONDecoder().raw_decode(text, start)[1])
        except (ValueError, RecursionError):
            following = None
        piece = text[start : following.start() if following else None]
        yield orjson.loads(piece), piece
        start += len(piece)


def _is_unfinished(payload: bytes) -> bool:
    """Whether these bytes are the start of one record, rather than a whole one with others after it."""
    if _ZSTD.startswith(payload[:4]):
        decompressor = zstd.ZstdDecompressor()
        with suppress(zstd.ZstdError):
            decompressor.decompress(payload, MAX_REQUEST_BYTES)
        return not decompressor.eof
    return b"\0" not in payload if payload.startswith(b"{") else could_start_a_request(payload)


class _Unpacked(io.RawIOBase):
    """Decompresses a file, or its frames one by one, with an eye on how much they grow."""

    def __init__(self, file: io.BufferedReader, path: Path) -> None:
        start = file.peek(4)
        self.is_compressed = start.startswith((_GZIP, _ZSTD))
        self._stream = gzip.GzipFile(fileobj=file) if start.startswith(_GZIP) else zstd.ZstdFile(file)
        self._file, self._path = file, path
        self.unpacked = self._from_frames = 0
        self.ended_early = False

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        view, filled = memoryview(buffer), 0
        try:
            while not self.ended_early and (piece := self._stream.read1(min(len(view) - filled, 1 << 20))):
                view[filled : filled + len(piece)] = piece
                filled += len(piece)
        except EOFError:
            self.ended_early = True
        except (gzip.BadGzipFile, zlib.error, zstd.ZstdError) as error:
            place = f"{self._path}, after byte {self.unpacked + filled} once decompressed"
            raise BadInput(f"{place}: the compressed data is damaged ({error}).") from error
        self.unpacked += filled
        self._check_expansion()
        return filled

    def unpack_frame(self, frame: bytes, place: str) -> bytes:
        try:
            with zstd.ZstdFile(io.BytesIO(frame)) as stream:
                payload = stream.read(MAX_REQUEST_BYTES + 1)
        except (EOFError, zstd.ZstdError) as error:
            raise BadInput(f"{place}: the compressed data is damaged ({error}).") from error
        if len(payload) > MAX_REQUEST_BYTES:
            raise BadInput(
                f"{place}: it unpacks to more than the {MAX_REQUEST_BYTES >> 20} MiB that a record may hold."
            )
        self._from_frames += len(payload)
        self._check_expansion()
        return payload

    def _check_expansion(self) -> None:
        size = max(self.unpacked, self._from_frames)
        if size >= _READ_AHEAD and self._file.seekable() and size > MAX_EXPANSION * self._file.tell():
            raise BadInput(
                f"{self._path} unpacks to over {MAX_EXPANSION} times its size, like a decompression bomb. "
                "If you trust it, decompress it first."
            )
