"""The charts of an evaluation's single rows."""

import numpy as np

from sqerr.evaluation.sample import Sample
from sqerr.numerics.arrays import Floats, unit_scaled
from sqerr.numerics.calibration import isotonic_fit
from sqerr.present.axes import Axis
from sqerr.present.outline import Chart, Series, Subject

_MOST_BARS = 48
_CURVE_STEPS = 400


def charts_of(sample: Sample, subject: Subject) -> list[Chart]:
    """Return the scatter plot, the histogram of errors and the calibration curve of a sample."""
    axis = Axis.covering(sample.y_true, sample.y_pred)
    diagonal = Series("line", axis.ends, axis.ends, "guide")
    weights = "" if sample.weights is None else " Each dot is a row, whatever its weight."
    scatter = Chart(
        title="Predicted against observed",
        caption=f"A perfect model lies on the diagonal.{weights}",
        x_title=f"Observed {subject.target or ''}".strip(),
        y_title=f"Predicted by {subject.candidate}",
        x=axis,
        y=axis,
        series=[Series("dots", sample.y_true, sample.y_pred), diagonal],
    )
    calibration = scatter._replace(
        title="Calibration",
        caption="A calibrated model follows the diagonal, though chance makes steps around it.",
        x_title="Predicted",
        y_title="Mean observed (isotonic fit)",
        series=[diagonal, _calibration(sample, axis)],
    )
    return [scatter, _histogram(sample, subject), calibration]


def _histogram(sample: Sample, subject: Subject) -> Chart:
    weights = np.ones(len(sample.y_true)) if sample.weights is None else unit_scaled(sample.weights)
    errors = sample.y_true - sample.y_pred
    baseline = np.full(len(errors), np.nan) if sample.baseline is None else sample.baseline
    is_predicted = ~np.isnan(baseline)
    baseline_errors = (sample.y_true - baseline)[is_predicted]

    x = Axis.covering(errors, baseline_errors)
    x = Axis.around(min(x.low, 0.0), max(x.high, 0.0)) if x.low > 0 or x.high < 0 else x
    edges = np.linspace(*x.ends, int(np.clip(2 * len(errors) ** 0.5, 8, _MOST_BARS)) + 1)
    shares = _shares(errors, weights, edges)
    baseline_shares = _shares(baseline_errors, weights[is_predicted], edges)
    y = Axis(0.0, 1.08 * max(shares.max(), baseline_shares.max(), 1.0))

    series = [Series("bars", edges, shares), Series("line", [0, 0], y.ends, "guide")]
    if is_predicted.any():
        series[0] = series[0]._replace(name=subject.candidate)
        series.append(Series("steps", edges, baseline_shares, "other", subject.baseline))
    caption = "To the right of 0, the prediction was too low."
    if outside := np.count_nonzero((errors < x.low) | (errors > x.high)):
        caption += f" Rows beyond the axes: {outside:,}."
    y_title = "Per cent of rows" if sample.weights is None else "Per cent of the weight"
    return Chart("Errors", caption, "Observed − predicted", y_title, x, y, series)


def _shares(errors: Floats, weights: Floats, edges: Floats) -> Floats:
    """Return the per cent of the weight between each two edges."""
    sums: Floats = np.histogram(errors, edges, weights=weights)[0]
    return 100 * sums / (float(weights.sum()) or 1.0)


def _calibration(sample: Sample, axis: Axis) -> Series:
    observed, predicted, weights, steps = isotonic_fit(sample.y_true, sample.y_pred, sample.weights)
    shares = np.ones(len(observed))
    if weights is not None:
        shares = weights / steps.spread(steps.max(weights))
    y = steps.sum(observed * shares) / steps.sum(shares)
    left, right = predicted[steps.starts], steps.max(predicted)
    # The curve is monotone, so steps that do not move it visibly can go.
    progress = (axis.clamped(right) + axis.clamped(y)) * _CURVE_STEPS / 100
    shown = np.diff(np.floor(progress), prepend=-np.inf) != 0
    return Series("line", np.column_stack([left, right])[shown].ravel(), y[shown].repeat(2))
