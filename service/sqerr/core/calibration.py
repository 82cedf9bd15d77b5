"""MSE = miscalibration − discrimination + uncertainty, from an isotonic fit.

This is the CORP decomposition of Dimitriadis, Gneiting and Jordan (2021).
"""

from typing import NamedTuple

import numpy as np

from sqerr.core import moments
from sqerr.core.arrays import SMALLEST, Floats, unit_scaled
from sqerr.core.runs import Runs, take


class Calibration(NamedTuple):
    miscalibration: float
    discrimination: float
    uncertainty: float
    slope: float | None  # None for a constant prediction
    intercept: float | None


class IsotonicFit(NamedTuple):
    """The rows in rising order of prediction, and the steps of E[y_true | y_pred] over them."""

    y_true: Floats
    y_pred: Floats
    weights: Floats | None
    steps: Runs
    levels: moments.Moments


def isotonic_fit(y_true: Floats, y_pred: Floats, weights: Floats | None) -> IsotonicFit:
    from scipy.optimize import isotonic_regression

    order = np.argsort(y_pred)
    y, p, w = y_true[order], y_pred[order], take(weights, order)
    ties = Runs.of_sorted(p)
    # Centred, or an offset would decide which neighbours get pooled.
    level = unit_scaled(y - moments.mean(y, w))
    mass = np.ones(len(y)) if w is None else np.maximum(unit_scaled(w), SMALLEST)
    if len(ties) < len(y):
        level, mass = ties.sum(level * mass), ties.sum(mass)
        level /= mass
    steps = Runs(ties.starts[isotonic_regression(level, weights=mass).blocks[:-1]], len(y))
    return IsotonicFit(y, p, w, steps, moments.accumulate(y, w, steps))


def calibrate(y_true: Floats, y_pred: Floats, weights: Floats | None) -> Calibration:
    y, p, w, steps, levels = isotonic_fit(y_true, y_pred, weights)
    target = moments.pool(levels)
    high, low = steps.spread(levels.mean), steps.spread(levels.mean_low)
    gap, residual = (high - p) + low, (y - high) - low
    return Calibration(
        # (y − p)² − (y − level)², factored so that nothing cancels when it is small.
        max(moments.mean(gap * (gap + 2 * residual), w), 0.0),
        float(moments.pool(levels.without_spread()).variance[0]),
        float(target.variance[0]),
        *_line(y, p, w, target),
    )


def _line(
    y: Floats, p: Floats, weights: Floats | None, target: moments.Moments
) -> tuple[float, float] | tuple[None, None]:
    prediction = moments.accumulate(p, weights)
    variance = prediction.variance_in(prediction.exponent)[0]
    if not variance:
        return None, None
    products = _deviations(y, target)
    products *= _deviations(p, prediction)
    ratio = moments.mean(products, weights) / variance
    slope = np.ldexp(ratio, target.exponent - prediction.exponent)
    intercept = target.mean_minus(prediction) + (1 - slope) * prediction.mean
    if abs(1 - slope[0]) > abs(slope[0]):
        intercept = target.mean - slope * prediction.mean
    return float(slope[0]), float(intercept[0])


def _deviations(values: Floats, whole: moments.Moments) -> Floats:
    centred: Floats = values - whole.mean
    centred -= whole.mean_low
    centred *= np.ldexp(1.0, -whole.exponent)
    return centred
