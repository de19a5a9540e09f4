"""A small chart of values over time, which the page's stylesheet colours."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from markupsafe import Markup

from faultreel.templating import render

_LEFT, _RIGHT, _TOP, _BOTTOM = 5.7, 290.3, 1.1, 56.9  # where values lie, within the axes of chart.svg.j2
_LEAST_TOP = {"%": 5, "ms": 10, "/s": 1}  # so that a calm line looks calm
_SECOND_STEPS = (1, 2, 5, 10, 20, 30, 60, 120, 300, 600, 1200, 1800)
_PREFIXES = ((1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k"))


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
    lines: Sequence[Line], span: tuple[float, float], unit: str, title: str, marks: Sequence[Mark] = (), top: float = 0
) -> Markup:
    values = [value for line in lines for _, value in line.points if value is not None]
    top = _round_up(max([*values, top, _LEAST_TOP.get(unit, 0)]))
    bottom = -_round_up(-min(values)) if min(values, default=0) < 0 else 0

    def x(seconds: float) -> float:
        return round(_LEFT + (_RIGHT - _LEFT) * (seconds - span[0]) / (span[1] - span[0]), 1)

    def y(value: float) -> float:
        return round(_BOTTOM + (_TOP - _BOTTOM) * (value - bottom) / (top - bottom), 1)

    strokes = [
        (line.style, [f"{x(seconds)} {y(value)}" for seconds, value in points if value is not None])
        for line in sorted(lines, key=lambda line: line.style)
        for is_gap, points in groupby(line.points, key=lambda point: point[1] is None)
        if not is_gap
    ]
    levels = {y(value): quantity(value, unit if value else "") for value in (bottom, top)}
    ticks = {x(seconds): label for seconds, label in _time_ticks(*span).items()}
    placed = [(mark, x(mark.at_s)) for mark in marks if span[0] <= mark.at_s <= span[1]]
    return Markup(render("web/chart.svg.j2", title=title, levels=levels, ticks=ticks, strokes=strokes, marks=placed))


def quantity(value: float, unit: str) -> str:
    """A value in a few characters, such as 1.2 s, 35% or 48M."""
    if unit == "ms" and round(value) >= 1000:
        return quantity(value / 1000, "s")
    if unit == "s" and abs(value) < 0.9995:
        return quantity(value * 1000, "ms")
    size, prefix = next(((size, prefix) for size, prefix in _PREFIXES if round(abs(value)) >= size), (1, ""))
    digits = f"{value / size:.0f}" if abs(value / size) >= 10 else f"{round(value / size, 4):.2g}"
    return f"{digits}{' ' * unit.isalpha()}{prefix}{unit}"


def _round_up(value: float) -> float:
    if value <= 0:
        return 1
    magnitude = 10.0 ** math.floor(math.log10(value))
    return next(step * magnitude for step in (1, 1.5, 2, 3, 4, 5, 6, 8, 10, 15) if step * magnitude >= value)


def _time_ticks(first: float, last: float) -> dict[int, str]:
    least = (last - first) / 5
    step = next((step for step in _SECOND_STEPS if step >= least), 3600 * math.ceil(least / 3600))
    size, unit = (3600, "h") if step >= 3600 else (60, "min") if step >= 60 else (1, "s")
    ticks = range(math.ceil(first / step) * step, math.floor(last) + 1, step)
    return {tick: f"{tick // size:+} {unit}".replace("-", "\N{MINUS SIGN}") if tick else "0" for tick in ticks}
