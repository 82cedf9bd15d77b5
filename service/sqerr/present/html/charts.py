"""Charts of single rows, as SVG paths in a 100 × 100 box.

Their text is set in HTML around the box, so it stays text, and keeps its size on a narrow screen.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sqerr.evaluation.sample import Sample
from sqerr.numerics.arrays import Floats, unit_scaled
from sqerr.numerics.calibration import isotonic_fit
from sqerr.present.html.axes import Axis, Scale
from sqerr.present.outline import Subject

_LAYERS = 12
_MOST_BARS = 48
_CURVE_STEPS = 400


class Mark(NamedTuple):
    """A mark is an SVG path, with the CSS class that styles it."""

    style: str
    path: str
    opacity: float = 1.0


class LegendEntry(NamedTuple):
    """An entry of a legend names the marks of one style."""

    style: str
    name: str


class Chart(NamedTuple):
    """A chart has all that the template needs to draw one figure."""

    title: str
    caption: str
    x_title: str
    y_title: str
    x: Scale
    y: Scale
    marks: Sequence[Mark]
    legend: Sequence[LegendEntry] = ()


_DIAGONAL = Mark("guide", "M0 100L100 0")


def charts_of(sample: Sample, subject: Subject) -> list[Chart]:
    """Return the scatter plot, the histogram of errors and the calibration curve of a sample."""
    axis = Axis.covering(sample.y_true, sample.y_pred)
    return [
        _scatter(sample, axis, subject),
        _histogram(sample, subject),
        _calibration(sample, axis),
    ]


def line_through(x: Floats, y: Floats) -> str:
    """Return a path through the points. It ends in a dot, so that a single point shows."""
    return "M" + "L".join(f"{a:.2f} {b:.2f}" for a, b in zip(x, y, strict=True)) + "h0"


def _scatter(sample: Sample, axis: Axis, subject: Subject) -> Chart:
    points = np.column_stack([axis.at(sample.y_true), 100 - axis.at(sample.y_pred)])
    inside = points[((points >= 0) & (points <= 100)).all(axis=1)]
    dots = [f"M{x:.1f} {y:.1f}h0" for x, y in inside.tolist()]
    opacity = 0.7 if len(dots) < 300 else 0.25
    # In layers, because the dots of one path do not darken where they overlap.
    layers = [Mark("dots", "".join(dots[layer::_LAYERS]), opacity) for layer in range(_LAYERS)]
    caption = "A perfect model lies on the diagonal."
    if sample.weights is not None:
        caption += " Each dot is a row, whatever its weight."
    return Chart(
        title="Predicted against observed",
        caption=caption + _beyond(len(points) - len(inside)),
        x_title=f"Observed {subject.target or ''}".strip(),
        y_title=f"Predicted by {subject.candidate}",
        x=axis.scale(),
        y=axis.scale(),
        marks=[*layers, _DIAGONAL],
    )


def _histogram(sample: Sample, subject: Subject) -> Chart:
    weights = np.ones(len(sample.y_true)) if sample.weights is None else unit_scaled(sample.weights)
    errors = sample.y_true - sample.y_pred
    baseline = np.full(len(errors), np.nan) if sample.baseline is None else sample.baseline
    is_predicted = ~np.isnan(baseline)
    baseline_errors = (sample.y_true - baseline)[is_predicted]

    x = Axis.covering(errors, baseline_errors)
    x = Axis.around(min(x.low, 0.0), max(x.high, 0.0)) if x.low > 0 or x.high < 0 else x
    edges = np.linspace(0, 100, int(np.clip(2 * len(errors) ** 0.5, 8, _MOST_BARS)) + 1)
    places = x.at(errors)
    shares = _shares(places, weights, edges)
    baseline_shares = _shares(x.at(baseline_errors), weights[is_predicted], edges)
    y = Axis(0.0, 1.08 * max(shares.max(), baseline_shares.max(), 1.0))

    marks = [Mark("area", _bars(edges, y.at(shares)), 0.75), Mark("guide", f"M{x.at(0):.2f} 0V100")]
    legend = []
    if is_predicted.any():
        marks.append(Mark("baseline", _outline(edges, y.at(baseline_shares))))
        legend = [LegendEntry("area", subject.candidate), LegendEntry("baseline", subject.baseline)]
    outside = int(np.count_nonzero((places < 0) | (places > 100)))
    return Chart(
        title="Errors",
        caption="To the right of 0, the prediction was too low." + _beyond(outside),
        x_title="Observed − predicted",
        y_title="Per cent of rows" if sample.weights is None else "Per cent of the weight",
        x=x.scale(),
        y=y.scale(),
        marks=marks,
        legend=legend,
    )


def _shares(places: Floats, weights: Floats, edges: Floats) -> Floats:
    """Return the per cent of the weight between each two edges."""
    sums: Floats = np.histogram(places, edges, weights=weights)[0]
    return 100 * sums / (float(weights.sum()) or 1.0)


def _bars(edges: Floats, heights: Floats) -> str:
    width = 0.88 * edges[1]
    return "".join(
        f"M{left:.2f} 100v{-height:.2f}h{width:.2f}V100z"
        for left, height in zip(edges[:-1], heights, strict=True)
    )


def _outline(edges: Floats, heights: Floats) -> str:
    steps = (f"V{100 - h:.2f}H{right:.2f}" for h, right in zip(heights, edges[1:], strict=True))
    return f"M0 100{''.join(steps)}V100"


def _calibration(sample: Sample, axis: Axis) -> Chart:
    observed, predicted, weights, steps = isotonic_fit(sample.y_true, sample.y_pred, sample.weights)
    shares = np.ones(len(observed))
    if weights is not None:
        shares = weights / steps.spread(steps.max(weights))
    y = 100 - axis.clamped(steps.sum(observed * shares) / steps.sum(shares))
    left = axis.clamped(predicted[steps.starts])
    right = axis.clamped(steps.max(predicted))
    # The curve is monotone, so steps that do not move it visibly can go.
    shown = np.diff(np.floor((right - y) * _CURVE_STEPS / 100), prepend=-np.inf) != 0
    curve = line_through(np.column_stack([left, right])[shown].ravel(), y[shown].repeat(2))
    return Chart(
        title="Calibration",
        caption="A calibrated model follows the diagonal, though chance makes steps around it.",
        x_title="Predicted",
        y_title="Mean observed (isotonic fit)",
        x=axis.scale(),
        y=axis.scale(),
        marks=[_DIAGONAL, Mark("curve", curve)],
    )


def _beyond(count: int) -> str:
    return f" Rows beyond the axes: {count:,}." if count else ""
