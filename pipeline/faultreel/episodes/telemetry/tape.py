"""A stretch of a run as frames: one for each second, holding what could be known by then."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from faultreel.episodes.aliases import Text
from faultreel.episodes.telemetry.baseline import Baseline, Layout
from faultreel.episodes.telemetry.health import entity_health, status, system_health
from faultreel.episodes.telemetry.tables import Row, Tables, Traffic, as_rows
from faultreel.recording.manifest import RunInfo, Window
from faultreel.recording.schemas import SECOND
from faultreel.redaction.scrubbed import ScrubbedRun
from faultreel.telemetry.alerts import Alert, Readings, readings

RECENT_SECONDS = 5
_SNAPSHOT_SECONDS = 30
_PAGES_KEPT = 4096

View = Callable[["Frame", str, int], list[Text]]
"""From a frame, an entity or "", and how many items are wanted, to lines of text."""


class Firing(NamedTuple):
    service: Text
    name: Text
    message: Text
    severity: str


class Tape:
    """Shared by every episode that plays the run, so nothing in it depends on a seed."""

    def __init__(self, run: ScrubbedRun, last: int, layout: Layout, baseline: Baseline) -> None:
        """`last` is the second of the epoch at which it ends."""
        self.last, self.layout, self.baseline = last, layout, baseline
        self.tables = baseline.tables if baseline.tables.run is run else Tables(run)
        start = run.info.extent.start_ns
        whole = replace(run.source, info=RunInfo(phases={"all": Window(start_ns=start, end_ns=last * SECOND)}))
        self.paging = [readings(whole, rule, "all") for rule in layout.paging]
        self.warnings = [readings(whole, rule, "all") for rule in layout.warnings]
        self.frame = cache(self._frame)
        self.trees: dict[bytes, Text] = {}
        """Traces that have been drawn, by the rows of their spans."""
        self.page = lru_cache(_PAGES_KEPT)(self._page)

    def _frame(self, second: int) -> "Frame":
        return Frame(self, second)

    def _page(self, view: View, frame: "Frame", entity: str, count: int) -> Text:
        return "\n".join(view(frame, entity, count))


class Frame:
    def __init__(self, tape: Tape, second: int) -> None:
        self.tape, self.second, self.layout = tape, second, tape.layout
        self.health = system_health(
            (each.rule, usual, each.values[self._index(each)])
            for each, usual in zip(tape.paging, tape.baseline.rules, strict=True)
        )
        pages = [self._firing(each, each.rule.severity) for each in tape.paging if self._fires(each)]
        self.is_paging = bool(pages)
        self.alerts = pages + [self._firing(each, "warning") for each in tape.warnings if self._fires(each)]

    def traffic(self, entity: str) -> tuple[Traffic, Traffic]:
        """As usual, and now."""
        return self.tape.baseline.traffic.get(entity, Traffic()), self._traffic.get(entity, Traffic())

    def condition(self, entity: str) -> tuple[str, float]:
        """Its status and its health."""
        if self._ready.get(entity) == 0:
            return "down", 0
        return status(*self.traffic(entity)), entity_health(*self.traffic(entity))

    @cached_property
    def described(self) -> dict[str, Text]:
        shown, kinds = self.layout.shown, self.layout.kinds
        return {name: f"{shown(name)} ({kind}) is {self.condition(name)[0]}" for name, kind in kinds.items()}

    def latest(self, table: str, entity: str, seconds: int | None = None) -> NDArray[np.void]:
        """An entity's rows, or with "" all, of the last seconds or of the whole run so far."""
        return self.tape.tables.timeline(table, entity).between(self.second - seconds if seconds else 0, self.second)

    def age(self, time_ns: int) -> str:
        return f"{time_ns / SECOND - self.second:6.1f}s"

    def snapshot(self, table: str, entity: str) -> list[Row]:
        """The entity's rows in the latest snapshot of processes or connections."""
        rows = self.latest(table, entity, _SNAPSHOT_SECONDS)
        return as_rows(rows[rows["time_ns"].searchsorted(rows["time_ns"][-1]) :]) if len(rows) else []

    @cached_property
    def _traffic(self) -> dict[str, Traffic]:
        return self.tape.tables.traffic(self.second - RECENT_SECONDS, self.second)

    @cached_property
    def _ready(self) -> dict[str, float]:
        points = self.tape.tables.ready.between(self.second - RECENT_SECONDS, self.second)
        return dict(zip(points["entity"], points["value"].tolist(), strict=True))

    def _index(self, values: Readings) -> int:
        return self.second - values.first_ns // SECOND

    def _fires(self, values: Readings) -> bool:
        end, needed = self._index(values) + 1, values.rule.breaches_to_fire
        return end >= needed and bool(values.breached[end - needed : end].all())

    def _firing(self, values: Readings, severity: str) -> Firing:
        alert = Alert(values.rule, self.second * SECOND, values.values[self._index(values)])
        text = self.layout.marker.text
        return Firing(text(alert.entity), text(values.rule.name), text(alert.summary), severity)
