"""The service map that a task has, with the causal chain drawn on it."""

from collections.abc import Sequence

from markupsafe import Markup

from faultreel.report.drawing.graph import Link, Node, draw_graph
from faultreel.report.story import Story
from faultreel.telemetry.topology import read_topology

MOST_ENTITIES = 50
_MOST_CALLS = 150  # more can't be told apart
_ROLE_NOTES = {"optional": "optional victim"}


class ServiceGraph:
    def __init__(self, story: Story, unrelated: Sequence[str]) -> None:
        self._story, self._unrelated = story, unrelated
        known = read_topology(story.scrubbed)
        troubled = [*story.roles, *([story.alert.entity] if story.alert else [])]
        troubled += [each.entity for each in story.degraded if each.entity in known]
        callees = [callee for name in troubled if name in known for callee in known[name].calls]
        busiest = sorted(known, key=lambda name: -sum(known[name].calls.values()))
        names = list(dict.fromkeys([*troubled, *(name for name in unrelated if name in known), *callees, *busiest]))
        kept = names[: max(MOST_ENTITIES, len(story.roles))]
        self.left_out = len(names) - len(kept)
        self.kinds = {name: known[name].kind if name in known else "service" for name in kept}
        self._calls = {name: known[name].calls if name in known else {} for name in kept}
        self.troubled = [name for name in kept if name in troubled]
        self.unrelated = [name for name in kept if self.role(name) == "unrelated"]
        self.anchors = {name: f"entity-{number}" for number, name in enumerate(kept, 1)}

    def role(self, name: str) -> str:
        """An entity that did worse than in the control has more than the trouble that they share."""
        only_shared = name in self._unrelated and all(each.entity != name for each in self._story.degraded)
        return self._story.roles.get(name, "unrelated" if only_shared else "")

    def note(self, name: str) -> str:
        story, role = self._story, self.role(name)
        if not role and any(each.entity == name for each in story.degraded):
            role = "also degraded"
        paged = "paged" if story.alert and story.alert.entity == name else ""
        return ", ".join(filter(None, (_ROLE_NOTES.get(role, role), paged)))

    def draw(self) -> Markup:
        nodes = [
            Node(name, kind, self.role(name), self.note(name), f"#{self.anchors[name]}")
            for name, kind in self.kinds.items()
        ]
        return draw_graph(nodes, self._links(), "Who calls whom, and the causal chain")

    def _links(self) -> list[Link]:
        """An edge of the chain takes the place of the call between its ends."""
        chain = []
        for number, edge in enumerate(self._story.edges, 1):
            downstream = edge.effect in self._calls[edge.cause]
            ends = edge.pair if downstream else edge.pair[::-1]
            state = "required" if edge.required else "optional"
            chain.append(Link(*ends, state, str(number), f"#edge-{number}", backwards=not downstream))
        taken = {(link.source, link.target) for link in chain}
        calls = {
            (caller, callee): count
            for caller, callees in self._calls.items()
            for callee, count in callees.items()
            if callee in self.kinds and (caller, callee) not in taken
        }
        return chain + [Link(*pair) for pair in sorted(sorted(calls, key=calls.__getitem__)[-_MOST_CALLS:])]
