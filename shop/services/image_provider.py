"""Product pictures, drawn once and then served from memory."""

import random
import struct
import zlib
from functools import lru_cache

from aiohttp import web

from shoplib.server import Request
from shoplib.service import Service
from shoplib.telemetry import log

SIDE = 256
STARS = 300
CACHE_CONTROL = "public, max-age=3600"

service = Service()


def star_field(picture: str) -> list[bytes]:
    """Rows of grey pixels, the same each time for a picture's name."""
    sky = random.Random(picture)
    pixels = bytearray(SIDE * SIDE)
    for _ in range(STARS):
        pixels[sky.randrange(len(pixels))] = sky.randrange(96, 256)
    return [bytes(pixels[top : top + SIDE]) for top in range(0, len(pixels), SIDE)]


def png_chunk(kind: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def encode_png(rows: list[bytes]) -> bytes:
    header = struct.pack(">IIBBBBB", len(rows[0]), len(rows), 8, 0, 0, 0, 0)
    data = zlib.compress(b"".join(b"\0" + row for row in rows))
    return b"\x89PNG\r\n\x1a\n" + png_chunk(b"IHDR", header) + png_chunk(b"IDAT", data) + png_chunk(b"IEND", b"")


@lru_cache(maxsize=64)
def load(picture: str) -> bytes:
    image = encode_png(star_field(picture))
    log.info("loaded %s, %d bytes", picture, len(image))
    return image


@service.every(10, first_after=10)
async def report_cache() -> None:
    log.info("holding %d pictures in memory", load.cache_info().currsize)


@service.route("GET", "/images/products/{picture}")
async def get_image(request: Request) -> web.Response:
    image = load(request.match_info["picture"])
    return web.Response(body=image, content_type="image/png", headers={"Cache-Control": CACHE_CONTROL})


if __name__ == "__main__":
    service.run()
