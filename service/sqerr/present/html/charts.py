"""Charts as SVG paths in a 100 × 100 box. All are binned or capped, so their size is bounded.

Their text is set in HTML around the box, so it stays text, and keeps its size on a narrow screen.
"""

from typing import NamedTuple

import numpy as np

from sqerr.core.arrays import Floats, unit_scaled
from sqerr.core.calibration import isotonic_fit
from sqerr.evaluation.sample import Sample
from sqerr.present.html.axes import Axis

_MOST_DOTS, _GRID, _SHADES, _BARS, _STEPS = 5000, 72, 6, 48, 400
_DIAGONAL = "M0 100L100 0"


class Mark(NamedTuple):
    style: str
    path: str
    opacity: float = 1.0


class Chart(NamedTuple):
    title: str
    caption: str
    x_title: str
    y_title: str
    x: Axis
    y: Axis
    marks: list[Mark]


def charts_of(rows: Sample) -> list[Chart]:
    axis = Axis.covering(rows.y_true, rows.y_pred)
    calibration = _calibration(rows, axis)  # first, before the histogram caches the errors
    return [_scatter(rows, axis), _histogram(rows), calibration]


def _scatter(rows: Sample, axis: Axis) -> Chart:
    caption, n = "A perfect model lies on the diagonal.", len(rows.y_true)
    if n <= _MOST_DOTS:
        dots = [f"M{x:.1f} {y:.1f}h0" for x, y in _points(rows, axis).T.tolist()]
        # In layers, because dots in one path do not darken where they overlap.
        marks = [Mark("dots", "".join(dots[k::12]), 0.7 if n < 300 else 0.25) for k in range(12)]
        shown = len(dots)
    else:
        side, counts, marks = 100 / _GRID, np.zeros((_GRID, _GRID), np.intp), []
        if n:
            i, j = np.minimum(_points(rows, axis) / side, _GRID - 1).astype(np.intp)
            counts += np.bincount(i * _GRID + j, minlength=_GRID**2).reshape(_GRID, _GRID)
        shades, shown = np.ceil(np.log1p(counts) / np.log1p(counts.max()) * _SHADES), counts.sum()
        for shade in range(1, _SHADES + 1):
            boxes = (_box(i * side, j * side, side, side) for i, j in np.argwhere(shades == shade))
            marks.append(Mark("area", "".join(boxes), round(0.1 + 0.9 * (shade / _SHADES) ** 2, 2)))
        caption += " Darker cells hold more rows."
    marks.append(Mark("guide", _DIAGONAL))
    caption += _beyond(n - shown)
    return Chart("Predicted against observed", caption, "Observed", "Predicted", axis, axis, marks)


def _points(rows: Sample, axis: Axis) -> Floats:
    """The x and the y of each row that lies inside the chart."""
    points = np.stack([axis.at(rows.y_true), 100 - axis.at(rows.y_pred)])
    return np.asarray(points[:, ((points >= 0) & (points <= 100)).all(axis=0)])


def _histogram(rows: Sample) -> Chart:
    errors = [
        (rows.y_true - rows.y_pred),
        *([] if rows.baseline is None else [rows.y_true - rows.baseline]),
    ]
    x, bars = (
        Axis.covering(*errors, np.zeros(1)),
        int(np.clip(2 * len(rows.y_true - rows.y_pred) ** 0.5, 8, _BARS)),
    )
    weights = None if rows.weights is None else unit_scaled(rows.weights)
    total = len(rows.y_true - rows.y_pred) if weights is None else weights.sum()
    shares = [
        np.histogram(x.at(e), bars, (0, 100), weights=weights)[0] / total * 100 for e in errors
    ]
    y = Axis(0.0, 1.08 * max(float(np.max(shares)), 1.0))
    edges, heights = np.linspace(0, 100, bars + 1), [y.at(share) for share in shares]
    width = 100 / bars * 0.88
    boxes = (_box(left, 100 - h, width, h) for left, h in zip(edges[:-1], heights[0], strict=True))
    marks = [Mark("area", "".join(boxes), 0.75), Mark("guide", f"M{x.at(0.0):.2f} 0V100")]
    caption = "To the right of 0, the prediction was too low."
    if len(errors) > 1:
        outline = "".join(
            f"V{100 - h:.2f}H{right:.2f}" for h, right in zip(heights[1], edges[1:], strict=True)
        )
        marks.append(Mark("outline", f"M0 100{outline}V100"))
        caption = f"Bars are the candidate, and the outline is the baseline. {caption}"
    caption += _beyond(
        int(
            np.count_nonzero(
                ((rows.y_true - rows.y_pred) < x.low) | ((rows.y_true - rows.y_pred) > x.high)
            )
        )
    )
    return Chart("Errors", caption, "Observed − predicted", "Per cent of rows", x, y, marks)


def _calibration(rows: Sample, axis: Axis) -> Chart:
    observed, predicted, weights, steps = isotonic_fit(rows.y_true, rows.y_pred, rows.weights)
    shares = (
        np.ones(len(observed)) if weights is None else weights / steps.spread(steps.max(weights))
    )
    y = 100 - axis.clamped(steps.sum(observed * shares) / steps.sum(shares))
    left, right = axis.clamped(predicted[steps.starts]), axis.clamped(steps.max(predicted))
    # The curve is monotone, so steps that do not move it visibly can go.
    shown = np.diff(np.floor((right - y) * _STEPS / 100), prepend=-np.inf) != 0
    points = np.column_stack([left[shown], y[shown], right[shown], y[shown]]).reshape(-1, 2)
    curve = "M" + "L".join(f"{a:.2f} {b:.2f}" for a, b in points.tolist()) + "h0"
    caption = (
        "The mean observed value at each prediction (isotonic). A calibrated model follows the "
        "diagonal, though chance alone makes steps around it."
    )
    marks = [Mark("guide", _DIAGONAL), Mark("curve", curve)]
    return Chart("Calibration", caption, "Predicted", "Mean observed", axis, axis, marks)


def _box(left: float, top: float, width: float, height: float) -> str:
    return f"M{left:.2f} {top:.2f}h{width:.2f}v{height:.2f}h{-width:.2f}z"


def _beyond(count: int) -> str:
    return f" Rows beyond the axes: {count:,}." if count else ""
