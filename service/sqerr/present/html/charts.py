"""A chart's series, as SVG paths in a 100 × 100 box.

Its text is set in HTML around the box, so it stays text, and keeps its size on a narrow screen.
"""

from typing import NamedTuple

import numpy as np

from sqerr.numerics.arrays import Bools, Floats
from sqerr.present.outline import Chart, Series

_LAYERS = 12
_MANY_DOTS = 300
_FAR_OUTSIDE = 1e5


class Mark(NamedTuple):
    """A mark is an SVG path, with the CSS classes that style it."""

    style: str
    path: str


def marks_of(chart: Chart) -> list[Mark]:
    """Return the paths that draw the chart's series."""
    marks = []
    for series in chart.series:
        x, y = _places(series, chart)
        if series.shape != "dots":
            draw = {"bars": _bars, "steps": _steps}.get(series.shape, _line)
            marks.append(Mark(f"{series.shape} {series.role}", draw(x, y)))
        if series.shape in ("dots", "dotted"):
            dots = [f"M{a:.2f} {b:.2f}h0" for a, b in np.column_stack([x, y])[_is_inside(x, y)]]
            # Many go in layers, because the dots of one path do not darken where they overlap.
            layers, style = (_LAYERS, "dots many") if len(dots) > _MANY_DOTS else (1, "dots")
            paths = ("".join(dots[layer::layers]) for layer in range(layers))
            marks += [Mark(f"{style} {series.role}", path) for path in paths]
    return [mark for mark in marks if mark.path]


def dots_beyond(chart: Chart) -> int:
    """Return the number of dots that lie beyond the chart's axes."""
    places = (_places(series, chart) for series in chart.series if series.shape == "dots")
    return sum(int((~_is_inside(x, y) & ~np.isnan(y)).sum()) for x, y in places)


def _places(series: Series, chart: Chart) -> tuple[Floats, Floats]:
    x = chart.x.at(np.asarray(series.x, float))
    y = 100 - chart.y.at(np.asarray(series.y, float))
    return x.clip(-_FAR_OUTSIDE, _FAR_OUTSIDE), y.clip(-_FAR_OUTSIDE, _FAR_OUTSIDE)


def _is_inside(x: Floats, y: Floats) -> Bools:
    return (x >= 0) & (x <= 100) & (y >= 0) & (y <= 100)


def _line(x: Floats, y: Floats) -> str:
    is_known = ~np.isnan(x + y)
    moves = np.where(np.append(False, is_known[:-1]), "L", "M")
    points = zip(moves[is_known], x[is_known], y[is_known], strict=True)
    return "".join(f"{move}{a:.2f} {b:.2f}" for move, a, b in points)


def _bars(edges: Floats, tops: Floats) -> str:
    width = 0.88 * (edges[1] - edges[0])
    bars = zip(edges[:-1], tops, strict=True)
    return "".join(f"M{left:.2f} 100V{top:.2f}h{width:.2f}V100z" for left, top in bars)


def _steps(edges: Floats, tops: Floats) -> str:
    steps = (f"V{top:.2f}H{right:.2f}" for top, right in zip(tops, edges[1:], strict=True))
    return f"M{edges[0]:.2f} 100{''.join(steps)}V100"
