"""What is usual for a system, and what never changes during an episode."""

from functools import cache, cached_property

import networkx as nx
import numpy as np
import pandas as pd

from faultreel.episodes.aliases import NameMarker, Text
from faultreel.episodes.telemetry.tables import Tables
from faultreel.recording.schemas import SECOND
from faultreel.recording.store import Recording, Run
from faultreel.redaction.scrubber import DEFAULT_DISGUISE, Scrubber
from faultreel.spec.alerts import AlertRule
from faultreel.telemetry.alerts import readings
from faultreel.telemetry.topology import read_topology


class Layout:
    """The entities that an agent may name, who calls whom, and the rules that watch them."""

    def __init__(self, recording: Recording, paging: list[AlertRule], warnings: list[AlertRule]) -> None:
        self.paging, self.warnings = paging, warnings
        self.scrubber = Scrubber(recording, DEFAULT_DISGUISE)
        until_ns = recording.incident.info.phases["incident"].end_ns  # a remedy must not show in the map
        entities = read_topology(recording, self.scrubber.rules.entities, end_ns=until_ns)
        self.kinds = {name: entity.kind for name, entity in entities.items()}
        self.marker = NameMarker(self.kinds)
        self.calls: nx.DiGraph[str] = nx.DiGraph()
        self.calls.add_nodes_from(entities)
        self.calls.add_edges_from((name, callee) for name, entity in entities.items() for callee in entity.calls)
        commits = recording.incident.frame("commits", ["sha", "message"])
        self.subjects = {sha: message.partition("\n")[0] for sha, message in commits.itertuples(index=False)}
        self.shown = cache(self._shown)
        self.log_text = cache(self._log_text)
        self.reached = cache(self._reached)

    def _shown(self, text: str) -> Text:
        """Recorded text as an agent may see it."""
        return self.marker.text(text if text in self.kinds else self.scrubber.text(text))

    def _log_text(self, severity: str, body: str) -> Text:
        """Empty for a line that is hidden."""
        return "" if self.scrubber.rules.logs.search(body) else f"{severity:<5} {self.shown(body)}"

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

    def __init__(self, run: Run, layout: Layout) -> None:
        window, self.tables = run.info.phases["baseline"], Tables(run)
        first, last = window.start_ns // SECOND + 1, window.end_ns // SECOND
        self.traffic = self.tables.traffic(first, last)
        self.rules = [float(pd.Series(readings(run, rule, "baseline").values).median()) for rule in layout.paging]
        levels = pd.DataFrame(self.tables.timeline("metrics", "").between(first, last))
        self.metrics = levels.groupby(["entity", "name"])["value"].median().to_dict()
