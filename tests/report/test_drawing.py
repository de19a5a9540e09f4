import re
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
    (_, low), (onset, high) = points(first)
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
