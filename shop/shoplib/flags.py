"""Feature flags and settings from the config service."""

import time
from typing import Any

from shoplib.client import Client
from shoplib.errors import ServiceError
from shoplib.telemetry import log

MAX_AGE_SECONDS = 1.0


class Flags(Client):
    def __init__(self) -> None:
        super().__init__("config", timeout=1.0)
        self._values: dict[str, Any] = {}
        self._fresh_until = 0.0

    async def value(self, name: str, default: Any) -> Any:
        if (now := time.monotonic()) >= self._fresh_until:
            try:
                self._values = await self.get("/flags")
            except ServiceError as error:
                log.warning("keeping the last known flags: %s", error)
            self._fresh_until = max(self._fresh_until, now + MAX_AGE_SECONDS)
        return self._values.get(name, default)
