"""A service graph. Graphviz places it, and is given numbers and sizes but never a name."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from markupsafe import Markup

from faultreel.errors import MachineError
from faultreel.tasks.layout import clip
from faultreel.templating import render

_POINTS_PER_INCH = 72
_LONGEST_NAME = 28
_MARGIN = 8
_GRAPHVIZ = threading.Lock()  # it keeps global state, and several recordings may end at once


@dataclass(frozen=True)
class Node:
    name: str
    kind: str = "service"
    state: str = ""  # a data-state that drawing.css knows
    note: str = ""  # a second line
    href: str = ""

    @property
    def label(self) -> str:
        return clip(self.name, _LONGEST_NAME)

    @property
    def size(self) -> tuple[float, float]:
        """Estimated for a wide font, since the reader's is unknown."""
        if self.note:
            return max(9.2 * len(self.label), 6.8 * len(self.note)) + 24, 46
        return 7.2 * len(self.label) + 22, 24


@dataclass(frozen=True)
class Link:
    """The source calls the target, and stands to its right, so that trouble spreads from left to right."""

    source: str
    target: str
    state: str = ""  # "required" or "optional" in a causal chain
    note: str = ""  # a character or two, in a badge
    href: str = ""
    backwards: bool = False  # the arrow points at the source


def _graphviz() -> Any:
    """Loaded late, so that a machine without its system libraries can still record and serve."""
    try:
        import pygraphviz
    except ImportError as error:
        raise MachineError(
            f"graphs can't be drawn ({error}); install libglib2.0-0, libexpat1, libxext6 and libxrender1"
        ) from None
    return pygraphviz


def draw_graph(nodes: Sequence[Node], links: Sequence[Link], title: str) -> Markup:
    if not nodes:
        return Markup()
    number = {node.name: index for index, node in enumerate(nodes)}
    graph = _graphviz().AGraph(directed=True, strict=False, rankdir="RL", ranksep=0.6, nodesep=0.16)
    graph.node_attr.update(label="", shape="box", fixedsize="true")
    for index, node in enumerate(nodes):
        width, height = node.size
        graph.add_node(index, width=width / _POINTS_PER_INCH, height=height / _POINTS_PER_INCH)
    for index, link in enumerate(links):
        weight, arrow = (30, 1.2) if link.state else (1, 0.55)
        direction = "back" if link.backwards else "forward"
        graph.add_edge(
            number[link.source], number[link.target], str(index), dir=direction, weight=weight, arrowsize=arrow
        )
    with _GRAPHVIZ:
        graph.layout("dot")

    width, height = map(float, graph.graph_attr["bb"].split(",")[2:])
    curves = [
        _curve(link, graph.get_edge(number[link.source], number[link.target], str(index)).attr["pos"])
        for index, link in enumerate(links)
    ]
    return Markup(
        render(
            "web/graph.svg.j2",
            title=title,
            margin=_MARGIN,
            width=round(width) + 2 * _MARGIN,
            height=round(height) + 2 * _MARGIN,
            nodes=[(node, *_point(graph.get_node(index).attr["pos"])) for index, node in enumerate(nodes)],
            curves=sorted(curves, key=lambda curve: bool(curve["link"].state)),
        )
    )


def _curve(link: Link, spline: str) -> dict[str, Any]:
    """The Bézier path towards the arrow, and its middle. Graphviz marks the arrow's tip with s or e."""
    points = [_point(part) for part in spline.split() if part[0] not in "se"][:: -1 if link.backwards else 1]
    half = (len(points) - 1) // 2
    before, after = points[half], points[len(points) - 1 - half]
    start, *rest = (f"{x:.1f},{y:.1f}" for x, y in points)
    middle = [round((one + other) / 2, 1) for one, other in zip(before, after, strict=True)]
    return {"link": link, "path": f"M{start} C{' '.join(rest)}", "middle": middle}


def _point(text: str) -> tuple[float, float]:
    x, y = text.split(",")
    return float(x), float(y)
