import random
import re
from itertools import combinations, pairwise
from xml.etree import ElementTree

import pytest

from faultreel.report.drawing.charts import Line, Mark, draw_chart, quantity
from faultreel.report.drawing.graph import Link, Node, draw_graph


def points(path: ElementTree.Element) -> list[tuple[float, float]]:
    numbers = [float(number) for number in re.findall(r"-?[\d.]+", path.attrib["d"])]
    return list(zip(numbers[::2], numbers[1::2], strict=True))


def x_of(group: ElementTree.Element) -> float:
    return float(re.split(r"[( )]", group.attrib["transform"])[1])


def test_a_mark_stands_where_the_line_has_that_time_and_a_gap_breaks_the_line() -> None:
    line = Line([(-10, 1), (0, 50), (5, None), (10, 3), (20, 3)])
    svg = ElementTree.fromstring(
        draw_chart([line], (-10, 20), "ms", "t", [Mark(0, "onset", ""), Mark(99, "alert", "")])
    )
    first, _ = svg.findall(".//*[@class='main']/path")
    (mark,) = svg.findall(".//*[@class='mark']")
    *_, (_, low), (onset, high) = points(first)
    assert x_of(mark) == pytest.approx(onset, abs=0.2)
    assert high < low


@pytest.mark.parametrize("values", [[], [0], [0, 0], [-5, 3], [1e-9, 2e-9], [1e15, 0]])
def test_any_values_stay_inside_the_chart(values: list[float]) -> None:
    svg = ElementTree.fromstring(draw_chart([Line(list(enumerate(values)))], (0, 10), "", "t"))
    height = float(svg.attrib["viewBox"].split()[3])
    assert all(0 <= y <= height for path in svg.findall(".//*[@class='main']/path") for _, y in points(path))
    assert svg.findall(".//text")


@pytest.mark.parametrize(
    ("value", "unit", "text"),
    [(1250, "ms", "1.2 s"), (999.7, "ms", "1 s"), (0.04, "%", "0.04%"), (48e6, "B", "48 MB"), (1500, "/s", "1.5k/s")],
)
def test_quantities(value: float, unit: str, text: str) -> None:
    assert quantity(value, unit) == text


@pytest.mark.parametrize("backwards", [False, True])
def test_a_callee_stands_left_of_its_caller_and_the_arrow_can_point_either_way(backwards: bool) -> None:
    svg = ElementTree.fromstring(draw_graph([Node("web"), Node("db")], [Link("web", "db", backwards=backwards)], "t"))
    web, db = svg.findall("*[@class='node']")
    (link,) = svg.findall("*[@class='link']")
    assert x_of(db) < x_of(web)
    assert (points(link)[0][0] < points(link)[-1][0]) == backwards


def boxes(svg: ElementTree.Element) -> dict[str, tuple[float, float, float, float]]:
    """Each node's left, top, right and bottom."""
    found = {}
    for node in svg.findall("*[@class='node']"):
        x, y = map(float, re.findall(r"-?[\d.]+", node.attrib["transform"]))
        width, height = (float(node.findall(".//rect")[0].attrib[side]) for side in ("width", "height"))
        found[node.attrib["data-entity"]] = x - width / 2, y - height / 2, x + width / 2, y + height / 2
    return found


def tangle(seed: int, size: int, calls: int) -> tuple[list[Node], list[Link]]:
    """Random calls, cycles among them, around a chain through the first five nodes."""
    chance, names = random.Random(seed), [f"s{number}" + "x" * (number % 7) for number in range(size)]
    nodes = [Node(name, note="victim" * (number < 5)) for number, name in enumerate(names)]
    chain = [Link(effect, cause, "required", "1", backwards=True) for cause, effect in pairwise(names[:5])]
    return nodes, [*(Link(chance.choice(names), chance.choice(names[5:])) for _ in range(calls)), *chain]


@pytest.mark.parametrize(("seed", "size", "calls"), [(0, 8, 0), (1, 12, 25), (2, 25, 45), (3, 50, 150)])
def test_boxes_keep_apart_links_go_around_them_and_all_is_in_view(seed: int, size: int, calls: int) -> None:
    drawn = draw_graph(*tangle(seed, size, calls), "t")
    assert drawn == draw_graph(*tangle(seed, size, calls), "t")
    svg = ElementTree.fromstring(drawn)
    placed = list(boxes(svg).values())
    # A curve follows the outline of its control points.
    pieces = [
        (min(x0, x1) + 0.2, min(y0, y1), max(x0, x1) - 0.2, max(y0, y1))
        for link in svg.findall("*[@class='link']")
        for (x0, y0), (x1, y1) in pairwise(points(link))
    ]
    for one, other in [*combinations(placed, 2), *((box, piece) for box in placed for piece in pieces)]:
        assert one[2] <= other[0] or other[2] <= one[0] or one[3] <= other[1] or other[3] <= one[1]
    left, top, width, height = map(float, svg.attrib["viewBox"].split())
    assert all(left < x0 and top < y0 and x1 < left + width and y1 < top + height for x0, y0, x1, y1 in placed + pieces)


@pytest.mark.parametrize("seed", range(5))
def test_a_chain_runs_straight_from_left_to_right_whatever_calls_surround_it(seed: int) -> None:
    svg = ElementTree.fromstring(draw_graph(*tangle(seed, 25, 45), "t"))
    chain = [points(link) for link in svg.findall("*[@class='link'][@data-state='required']")]
    assert len(chain) == 4
    assert all(link[0][0] < link[-1][0] for link in chain)
    assert len({top for _, top, _, _ in list(boxes(svg).values())[:5]}) == 1


def test_opposite_edges_between_two_nodes_have_their_badges_apart() -> None:
    links = [Link("web", "db", "required", "1", backwards=True), Link("web", "db", "required", "2")]
    svg = ElementTree.fromstring(draw_graph([Node("web", note="victim"), Node("db", note="origin")], links, "t"))
    one, other = (float(each.attrib["transform"].split()[1][:-1]) for each in svg.findall("*[@class='step']"))
    assert abs(one - other) >= 18
