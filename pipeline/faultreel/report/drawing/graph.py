"""A service graph in columns. A link has a lane of its own in each column that it passes, so it crosses no box."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from statistics import fmean

from markupsafe import Markup

from faultreel.templating import clip, render

_LONGEST_NAME = 28
_COLUMN_GAP, _ROW_GAP = 60, 10
_ROUND_TRIPS = 4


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


@dataclass(eq=False)
class _Place:
    """A node's box, or a link's lane. x and y are its centre."""

    column: int
    width: float = 0
    height: float = 0
    x: float = 0
    y: float = 0
    column_width: float = 0
    ties: list[tuple["_Place", bool]] = field(default_factory=list)  # each neighbour, and whether the chain joins them


def draw_graph(nodes: Sequence[Node], links: Sequence[Link], title: str) -> Markup:
    if not nodes:
        return Markup()
    links = sorted((link for link in links if link.source != link.target), key=lambda link: not link.state)
    column_of = _columns(nodes, links)
    boxes = {node.name: _Place(column_of[node.name], *node.size) for node in nodes}
    routes = [(link, _route(link, boxes[link.source], boxes[link.target])) for link in links]
    size = _arrange([*boxes.values(), *(lane for _, route in routes for lane in route[1:-1])])
    arrows = {(route[0], route[-1]) for _, route in routes}
    curves = [(link, *_curve(link, route, (route[-1], route[0]) in arrows)) for link, route in reversed(routes)]
    return Markup(render("web/graph.svg.j2", title=title, size=size, nodes=nodes, boxes=boxes, curves=curves))


def _columns(nodes: Sequence[Node], links: Sequence[Link]) -> dict[str, int]:
    """Each node stands left of its callers. Of the links in a cycle, the last gives way."""
    leftward = {node.name: {node.name} for node in nodes}
    for link in links:
        for names in leftward.values():
            if link.source in names and link.source not in leftward[link.target]:
                names |= leftward[link.target]
    column: dict[str, int] = {}
    for name in sorted(leftward, key=lambda name: -len(leftward[name])):
        column[name] = min((at for other, at in column.items() if name in leftward[other]), default=1) - 1
    for name in reversed(column):  # what nothing calls joins its callees, or its links would cross the whole graph
        if all(link.target != name for link in links):
            column[name] = max((column[other] for other in leftward[name] - {name}), default=-1) + 1
    return column


def _route(link: Link, source: _Place, target: _Place) -> list[_Place]:
    """From the arrow's tail to its tip. A lane is high enough for the link's badge."""
    step = 1 if source.column < target.column else -1
    lanes = [_Place(at, height=12 if link.note else 0) for at in range(source.column + step, target.column, step)]
    for one, other in pairwise(route := [source, *lanes, target]):
        one.ties.append((other, bool(link.state)))
        other.ties.append((one, bool(link.state)))
    return route[::-1] if link.backwards else route


def _arrange(places: list[_Place]) -> tuple[int, int]:
    """Gives each place its x and y, and returns the width and height of the whole."""
    columns = [[place for place in places if place.column == at] for at in sorted({place.column for place in places})]
    for step in (1, -1) * _ROUND_TRIPS:
        for column in columns[::step]:
            _stack(column, facing=column[0].column - step)
    left, top = 0.0, min(place.y - place.height / 2 for place in places)
    for column in columns:
        width = max(place.width for place in column)
        for place in column:
            place.x, place.y, place.column_width = left + width / 2, place.y - top, width
        left += width + _COLUMN_GAP
    return round(left - _COLUMN_GAP), round(max(place.y + place.height / 2 for place in places))


def _stack(column: list[_Place], facing: int) -> None:
    """Each place comes as level with its neighbours as there is room for. The chain goes first, and so is straight."""
    wanted, in_chain = {}, {}
    for place in column:
        ties = [(other, chained) for other, chained in place.ties if other.column == facing] or place.ties
        in_chain[place] = any(chained for _, chained in ties)
        wanted[place] = fmean([other.y for other, chained in ties if chained == in_chain[place]] or [0])
    column.sort(key=wanted.__getitem__)
    packed = [0, *accumulate((one.height + other.height) / 2 + _ROW_GAP for one, other in pairwise(column))]
    shift: dict[int, float] = {}  # from the packed position; rows can't overlap while it grows down the column
    for row in sorted(range(len(column)), key=lambda row: (not in_chain[column[row]], abs(row - len(column) // 2))):
        least = max([wanted[column[row]] - packed[row], *(shift[above] for above in shift if above < row)])
        shift[row] = min([least, *(shift[below] for below in shift if below > row)])
        column[row].y = packed[row] + shift[row]


def _curve(link: Link, route: list[_Place], two_way: bool) -> tuple[str, str]:
    """The path, which is level in the columns and bends between them, and the position of its badge."""
    way, arrow = 1 if route[0].x < route[-1].x else -1, 12 if link.state else 5.5
    path, end = "", route[-1].x - way * (route[-1].width / 2 + arrow)
    for one, other in pairwise(route):
        x0, x1 = one.x + way * one.column_width / 2, other.x - way * (other.column_width / 2 + arrow)
        # Links fan out along a box's side, and opposite ones keep apart.
        lean, aside = max(-0.35, min((other.y - one.y) / 200, 0.35)), 0.22 * way * two_way
        y0 = one.y + (one.height * (aside or lean) if one.width else 0)
        y1 = other.y + (other.height * (aside or -lean) if other.width else 0)
        path, x = path or f"M{one.x + way * one.width / 2:.1f},{y0:.1f}", (x0 + x1) / 2
        path += f" L{x0:.1f},{y0:.1f} C{x:.1f},{y0:.1f} {x:.1f},{y1:.1f} {x1:.1f},{y1:.1f}"
    badge = (route[1].x, route[1].y) if len(route) > 2 else (x, (y0 + y1) / 2)
    return f"{path} L{end:.1f},{y1:.1f}", "{:.1f} {:.1f}".format(*badge)
