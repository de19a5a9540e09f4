"""Looking at a runtime while it runs."""

import contextlib
import time
from collections.abc import Callable, Iterator
from typing import Any

from faultreel.injectors.base import injector_for
from faultreel.runtimes.base import Runtime
from faultreel.spec.actions import BaseAction


def eventually(condition: Callable[[], object], seconds: float = 40) -> bool:
    deadline = time.monotonic() + seconds
    while not (holds := bool(condition())) and time.monotonic() < deadline:
        time.sleep(0.2)
    return holds


def rows(runtime: Runtime, table: str) -> list[dict[str, Any]]:
    return [row for name, found in runtime.installation.spool.rows() if name == table for row in found]


@contextlib.contextmanager
def in_effect(runtime: Runtime, action: BaseAction, commit: str = "") -> Iterator[None]:
    """The action is seen to hold inside the block, and not after it."""
    injector = injector_for(action, runtime, commit)
    injector.inject()
    try:
        assert injector.in_effect()
        yield
    finally:
        injector.revert()
    assert not injector.in_effect()
