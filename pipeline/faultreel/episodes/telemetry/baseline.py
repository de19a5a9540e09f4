"""What is usual for a system, and what never changes during an episode."""

from functools import cache, cached_property

import networkx as nx
import numpy as np
import pandas as pd

from faultreel.episodes.aliases import NameMarker, Text
from faultreel.episodes.telemetry.tables import Tables
from faultreel.recording.schemas import SECOND
from faultreel.redaction.scrubbed import ScrubbedRecording, ScrubbedRun
from faultreel.redaction.scrubber import LINE_LENGTH
from faultreel.spec.alerts import AlertRule
from faultreel.telemetry.alerts import readings
from faultreel.telemetry.topology import read_topology
from faultreel.templating import clip


class Layout:
    """The entities that an agent may name, who calls whom, and the rules that watch them."""

    def __init__(self, recording: ScrubbedRecording, paging: list[AlertRule], warnings: list[AlertRule]) -> None:
        self.paging, self.warnings = paging, warnings
        self.scrubber = recording.scrubber
        until_ns = recording.incident.info.phases["incident"].end_ns  # a remedy must not show in the map
        entities = read_topology(recording, end_ns=until_ns)
        self.kinds = {name: entity.kind for name, entity in entities.items()}
        self.marker = NameMarker(self.kinds)
        self.calls: nx.DiGraph[str] = nx.DiGraph()
        self.calls.add_nodes_from(entities)
        self.calls.add_edges_from((name, callee) for name, entity in entities.items() for callee in entity.calls)
        self.subject = recording.incident.subject
        self.shown = cache(self._shown)
        self.reached = cache(self._reached)

    def _shown(self, text: str) -> Text:
        """With the names in it marked, for each episode to replace."""
        return self.marker.text(clip(text, LINE_LENGTH))

    def _reached(self, entity: str, upwards: bool) -> list[str]:
        """Nearest first."""
        return [far for _, far in nx.bfs_edges(self.calls, entity, reverse=upwards)]

    @cached_property
    def graph_lines(self) -> dict[str, Text]:
        """Each entity's PageRank, which is high for what much depends on, and its calls. Highest first."""
        settled = np.linalg.matrix_power(nx.google_matrix(self.calls), 256).diagonal()  # nx.pagerank needs scipy
        ranks = sorted(zip(self.calls, settled, strict=True), key=lambda item: -round(item[1], 9))
        return {
            name: f"PageRank {rank:.3f}, calls {', '.join(map(self.shown, self.calls[name])) or 'nothing'}"
            for name, rank in ranks
        }


class Baseline:
    """Measured in a run's baseline phase."""

    def __init__(self, run: ScrubbedRun, layout: Layout) -> None:
        window, self.tables = run.info.phases["baseline"], Tables(run)
        first, last = window.start_ns // SECOND + 1, window.end_ns // SECOND
        self.traffic = self.tables.traffic(first, last)
        self.rules = [
            float(pd.Series(readings(run.source, rule, "baseline").values).median()) for rule in layout.paging
        ]
        levels = pd.DataFrame(self.tables.timeline("metrics", "").between(first, last))
        self.metrics = levels.groupby(["entity", "name"])["value"].median().to_dict()
