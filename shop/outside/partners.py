"""Runs the partners with their books: a record of each charge, label and mail, which the shop can't change."""

import os
import time
from pathlib import Path

import orjson
from aiohttp import web
from aiohttp.typedefs import Handler

from services.partner_apis import service
from shoplib.server import Request

KEEPING_BOOKS = ("/cards", "/carrier", "/mail")
# In a file, so that they outlast a restart.
BOOKS = Path(os.environ["DATA_DIR"], "books.jsonl")


def enter(**entry: object) -> None:
    with BOOKS.open("ab") as books:
        books.write(orjson.dumps({"time": time.time(), **entry}, option=orjson.OPT_APPEND_NEWLINE))


@service.around
@web.middleware
async def keep_books(request: Request, handler: Handler) -> web.StreamResponse:
    if request.path not in KEEPING_BOOKS:
        return await handler(request)
    asked = await request.text()  # now, since the work is done even if the caller hangs up
    response = await handler(request)
    if isinstance(response, web.Response) and response.status == 200:
        enter(partner=request.path[1:], asked=asked, answered=response.text)
    return response


@service.route("GET", "/books", traced=False)
async def read_books(_request: Request) -> list[object]:
    return [orjson.loads(line) for line in BOOKS.read_bytes().splitlines()]


if __name__ == "__main__":
    enter(partner="", asked="{}", answered="{}")  # the books say nothing of the time before their first entry
    service.run(instrumented=False)
