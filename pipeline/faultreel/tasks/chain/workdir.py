"""The files that an agent investigates, within a byte budget. Nothing here knows the label."""

import math
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import lru_cache

from faultreel.errors import BadInput
from faultreel.recording.store import Recording
from faultreel.redaction.scrubbed import scrub
from faultreel.redaction.scrubber import DEFAULT_DISGUISE, Disguise
from faultreel.tasks.chain.alert import alert_file
from faultreel.tasks.chain.context import Context
from faultreel.tasks.chain.logs import Logs
from faultreel.tasks.chain.metrics import Metrics
from faultreel.tasks.chain.sampling import order_traces
from faultreel.tasks.chain.service_map import service_map
from faultreel.tasks.chain.traces import Traces
from faultreel.tasks.layout import Files, size_of
from faultreel.tasks.window import task_window
from faultreel.telemetry.alerts import paging_alert
from faultreel.telemetry.series import traffic_series
from faultreel.telemetry.topology import read_topology

MOST_ROWS_IN_FULL = 600_000


class Workdir:
    """Reads a recording once, and renders it at any budget."""

    def __init__(self, recording: Recording, disguise: Disguise = DEFAULT_DISGUISE) -> None:
        alert = paging_alert(recording) if "incident" in recording.incident.info.phases else None
        window, seed = task_window(recording, alert.fired_ns if alert else 0), int(recording.fingerprint[:16], 16)
        scrubbed = scrub(recording, disguise)
        self._run = run = scrubbed.incident

        traffic = traffic_series(run).rows
        traffic = traffic[traffic["time_ns"].between(window.start, window.end - 1)]
        entities = read_topology(scrubbed, window.start, window.end)
        self._whole = {
            "alert.json": alert_file(alert, traffic, window, scrubbed.scrubber, seed),
            "service_map.json": service_map(entities, window),
        }
        self.files = lru_cache(maxsize=2)(self._files)
        self._context = Context(run, window)
        self._metrics = Metrics(run, entities, traffic, window)
        self._logs = Logs(run, window, seed)
        redeployed = {name for name, entity in entities.items() if entity.versions > 1}
        self._traces = Traces(run, order_traces(run, window, seed), redeployed)

    def _files(self, budget: int | None) -> Files:
        """Each file may take a share of what is left. Only the alert and the map, never cut, can pass the budget."""
        if budget is None and self._run.count("spans") + self._run.count("logs") > MOST_ROWS_IN_FULL:
            raise BadInput(
                f"A full task holds at most {MOST_ROWS_IN_FULL:,} spans and log lines, and this recording has more. "
                "Give a size as the budget, such as 10MB."
            )
        files = dict(self._whole)

        def left(share: float) -> float:
            return math.inf if budget is None else share * max(budget - size_of(files), 0)

        files["context/deploys.json"] = self._context.deploys(left(0.12))
        files["context/flags.json"] = self._context.flags(left(0.05))
        files["context/commits.json"] = self._context.commits(left(0.2), at_most=left(0.3))
        files["events.json"] = self._context.events(left(0.06))
        files["patterns.json"] = self._logs.patterns(left(0.08))
        files["metrics.csv"] = self._metrics.within(left(0.38))
        files["traces.json"], trace_ids = self._traces.within(left(0.88))
        files["logs.ndjson"] = self._logs.lines(left(1), trace_ids)
        return dict(sorted(files.items()))


@lru_cache(maxsize=1)
def workdir_of(recording: Recording, disguise: Disguise) -> Workdir:
    """Verifying and then rendering a recording read it only once."""
    return Workdir(recording, disguise)


@contextmanager
def rendering_ahead(recording: Recording, disguise: Disguise, budget: int | None) -> Iterator[None]:
    """Analysis reads every span too, so a second core renders meanwhile. If that fails, so will the real rendering."""
    with ThreadPoolExecutor(1) as beside:
        beside.submit(lambda: workdir_of(recording, disguise).files(budget))
        yield
