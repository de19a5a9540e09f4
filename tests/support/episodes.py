"""A bundled recording with branches, and a server that plays it."""

import re
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import pytest

from faultreel.episodes.incident import Incident
from faultreel.episodes.library import Library
from faultreel.recording.store import Recording
from support.stored import shipped

MINER = shipped("disguised-miner").folder
ANSWER = ("submit_root_cause", "quote", {"kind": "cryptominer"})


def miner_with(**episode: Any) -> Recording:
    """The same runs, under other rules."""
    recording = Recording.open(MINER)
    spec = recording.manifest.spec or {}
    changed = spec | {"episode": spec["episode"] | episode}
    return replace(recording, manifest=recording.manifest.model_copy(update={"spec": changed}))


def library_with(**episode: Any) -> Library:
    return Library([Incident(miner_with(**episode))])


def pid_in(listing: str, command: str = "gc-worker") -> int:
    return int(re.findall(rf"^pid (\d+) .*{command}", listing, re.MULTILINE)[0])


@contextmanager
def serving(library: Library, **settings: Any) -> Iterator[str]:
    pytest.importorskip("openenv")
    from faultreel.episodes.server.app import Settings, create_app, server_for

    server = server_for(create_app(library, Settings(**settings)))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()
