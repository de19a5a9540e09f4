"""What is usual for a system, and what never changes during an episode."""

from functools import cached_property

import networkx as nx
import pandas as pd

from faultreel.analysis.alerts import readings
from faultreel.episodes.aliases import Slots
from faultreel.episodes.telemetry.tables import Tables
from faultreel.recording.schemas import SECOND
from faultreel.recording.store import Recording, Run
from faultreel.spec.alerts import AlertRule
from faultreel.tasks.scrubbing.scrubber import DEFAULT_DISGUISE, Scrubber
from faultreel.tasks.service_map import read_entities
from faultreel.tasks.window import task_window


class Layout:
    """The entities that an agent may name, who calls whom, and the rules that watch them."""

    def __init__(self, recording: Recording, paging: list[AlertRule], warnings: list[AlertRule]) -> None:
        self.paging, self.warnings = paging, warnings
        self.scrubber = Scrubber(recording, DEFAULT_DISGUISE)
        window, traffic = task_window(recording, alert_ns=0), recording.incident.frame("aggregates")
        entities = read_entities(recording, traffic, window, self.scrubber)
        self.kinds = {name: entity.kind for name, entity in entities.items()}
        self.slots = Slots(self.kinds)
        self.calls: nx.DiGraph[str] = nx.DiGraph()
        self.calls.add_nodes_from(entities)
        self.calls.add_edges_from((name, callee) for name, entity in entities.items() for callee in entity.calls)
        commits = recording.incident.frame("commits", ["sha", "message"])
        self.subjects = {sha: message.partition("\n")[0] for sha, message in commits.itertuples(index=False)}

    @cached_property
    def page_rank(self) -> dict[str, float]:
        """High for what much depends on."""
        return dict(nx.pagerank(self.calls))


class Baseline:
    """Measured in a run's baseline phase."""

    def __init__(self, run: Run, layout: Layout) -> None:
        window, tables = run.info.phases["baseline"], Tables(run)
        first, last = window.start_ns // SECOND + 1, window.end_ns // SECOND
        self.traffic = tables.traffic(first, last)
        self.rules = [float(pd.Series(readings(run, rule, "baseline").values).median()) for rule in layout.paging]
        levels = tables.between("metrics", first, last).to_pandas()
        self.metrics = levels.groupby(["entity", "name"])["value"].median().to_dict()
