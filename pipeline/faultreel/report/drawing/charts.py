"""A small chart of values over time. pygal draws the axes and lines, and the page's stylesheet colours them."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pygal
from markupsafe import Markup
from pygal.etree import etree

from faultreel.templating import render

_WIDTH, _HEIGHT = 340, 84
_LABEL_ROOM = 16
_AXIS_CHARACTERS = 6  # pygal fits its margin to the labels, and charts in one column must line up
_LEAST_TOP = {"%": 5, "ms": 10, "/s": 1}  # so that a calm line looks calm
_SECOND_STEPS = (1, 2, 5, 10, 20, 30, 60, 120, 300, 600, 1200, 1800)
_PREFIXES = ((1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k"))
_SPARE_DIGITS = re.compile(r"(?<=\.\d)\d+")


@dataclass(frozen=True)
class Line:
    points: Sequence[tuple[float, float | None]]  # (seconds, value); None breaks the line
    style: str = "main"  # or "control"


@dataclass(frozen=True)
class Mark:
    at_s: float
    kind: str  # onset, alert and revert are rules across the chart; any other kind is a symbol above it
    text: str
    label: str = ""


def draw_chart(
    lines: Sequence[Line], span: tuple[float, float], unit: str, title: str, marks: Sequence[Mark] = ()
) -> Markup:
    values = [value for line in lines for _, value in line.points if value is not None]
    top = _round_up(max([*values, _LEAST_TOP.get(unit, 0)]))
    bottom = -_round_up(-min(values)) if min(values, default=0) < 0 else 0
    chart = pygal.XY(
        width=_WIDTH,
        height=_HEIGHT,
        margin=0,
        margin_top=9,
        margin_right=8,
        margin_bottom=7,
        spacing=0,
        range=(bottom, top),
        xrange=span,
        allow_interruptions=True,
        show_dots=False,
        show_legend=False,
        truncate_label=-1,
        css=[],
        js=[],
    )
    chart.x_labels = _time_ticks(*span)
    chart.y_labels = [
        {"value": y, "label": quantity(y, unit if y else "").rjust(_AXIS_CHARACTERS)} for y in (bottom, top)
    ]
    # An invisible line keeps the axes where there is no data.
    drawn = [Line([(span[0], bottom), (span[1], top)], "frame"), *sorted(lines, key=lambda line: line.style)]
    for line in drawn:
        chart.add("", list(line.points))

    placed: list[tuple[Mark, float]] = []

    def place_marks(root: Any) -> Any:
        placed.extend((mark, round(chart.view.x(mark.at_s), 1)) for mark in marks if span[0] <= mark.at_s <= span[1])
        return root

    plot = chart.add_xml_filter(place_marks).render_tree().find(".//*[@class='plot']")
    return Markup(
        render(
            "web/chart.svg.j2",
            title=title,
            width=_WIDTH,
            height=_HEIGHT,
            headroom=_LABEL_ROOM if any(mark.label for mark in marks) else 0,
            offset=plot.attrib.pop("transform"),
            floor=plot[0].get("height"),
            plot=_unstyled(plot, drawn),
            marks=placed,
        )
    )


def quantity(value: float, unit: str) -> str:
    """A value in a few characters, such as 1.2 s, 35% or 48M."""
    if unit == "ms" and round(value) >= 1000:
        return quantity(value / 1000, "s")
    if unit == "s" and abs(value) < 0.9995:
        return quantity(value * 1000, "ms")
    size, prefix = next(((size, prefix) for size, prefix in _PREFIXES if round(abs(value)) >= size), (1, ""))
    digits = f"{value / size:.0f}" if abs(value / size) >= 10 else f"{round(value / size, 4):.2g}"
    return f"{digits}{' ' * unit.isalpha()}{prefix}{unit}"


def _unstyled(plot: Any, lines: Sequence[Line]) -> Markup:
    """Only numbers reach pygal, so what it drew is safe as markup."""
    for series, line in zip((each for each in plot if "series" in each.get("class", "")), lines, strict=True):
        series.set("class", line.style)
    for guide in plot.findall(".//*[@class='guides']"):
        for tooltip in guide.findall("title"):
            guide.remove(tooltip)
    for path in plot.iter("path"):
        path.attrib.pop("class", None)
        path.set("d", _SPARE_DIGITS.sub("", path.get("d")))
    plot.remove(plot[0])
    return Markup(etree.tostring(plot, encoding="unicode"))


def _round_up(value: float) -> float:
    if value <= 0:
        return 1
    magnitude = 10.0 ** math.floor(math.log10(value))
    return next(step * magnitude for step in (1, 1.5, 2, 3, 4, 5, 6, 8, 10, 15) if step * magnitude >= value)


def _time_ticks(first: float, last: float) -> list[dict[str, Any]]:
    least = (last - first) / 5
    step = next((step for step in _SECOND_STEPS if step >= least), 3600 * math.ceil(least / 3600))
    size, unit = (3600, "h") if step >= 3600 else (60, "min") if step >= 60 else (1, "s")
    ticks = range(math.ceil(first / step) * step, math.floor(last) + 1, step)
    return [
        {"value": tick, "label": f"{tick // size:+} {unit}".replace("-", "\N{MINUS SIGN}") if tick else "0"}
        for tick in ticks
    ]
