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


def isotonic_fit(y_true: Floats, y_pred: Floats, weights: Floats | None) -> IsotonicFit:
    from scipy.optimize import isotonic_regression

    order = np.argsort(y_pred)
    y, p, w = y_true[order], y_pred[order], take(weights, order)
    ties = Runs.of_sorted(p)
    # Centred, or an offset would decide which neighbours get pooled.
    level = y - np.median(y[:: len(y) // 1000 + 1])
    mass = np.ones(len(y)) if w is None else np.maximum(unit_scaled(w), SMALLEST)
    if len(ties) < len(y):
        level, mass = ties.sum(level * mass), ties.sum(mass)
        level /= mass
    steps = Runs(ties.starts[isotonic_regression(level, weights=mass).blocks[:-1]], len(y))
    return IsotonicFit(y, p, w, steps)


def calibrate(y_true: Floats, y_pred: Floats, weights: Floats | None) -> Calibration:
    y, p, w, steps = isotonic_fit(y_true, y_pred, weights)
    target, prediction = moments.accumulate(y, w), moments.accumulate(p, w)
    scaled = None if w is None else unit_scaled(w)
    total = len(y) if scaled is None else scaled.sum()
    between, excess, covariance = [], [], []
    # Some steps at a time, as there can be one for each row.
    for span, runs in steps.in_batches():
        levels = moments.accumulate(y[span], take(w, span), runs, order=1)
        between.append(moments.pool(levels.without_spread()))
        for block, local, number in runs.in_blocks():
            rows = slice(span.start + block.start, span.start + block.stop)
            share = 1 / total if scaled is None else scaled[rows] / total
            high, low = local.spread(levels.mean[number]), local.spread(levels.mean_low[number])
            gap, residual = (high - p[rows]) + low, (y[rows] - high) - low
            # (y − p)² − (y − level)², factored so that nothing cancels when it is small.
            excess.append((gap * (gap + 2 * residual) * share).sum())
            products = _deviations(y[rows], target) * _deviations(p[rows], prediction)
            covariance.append((products * share).sum())
    return Calibration(
        max(float(np.sum(excess)), 0.0),
        float(moments.pool(moments.concatenate(between)).variance[0]),
        float(target.variance[0]),
        *_line(float(np.sum(covariance)), target, prediction),
    )


def _line(
    covariance: float, target: moments.Moments, prediction: moments.Moments
) -> tuple[float, float] | tuple[None, None]:
    variance = prediction.variance_in(prediction.exponent)[0]
    if not variance:
        return None, None
    slope = np.ldexp(covariance / variance, target.exponent - prediction.exponent)
    return float(slope[0]), float((target.mean - slope * prediction.mean)[0])


def _deviations(values: Floats, whole: moments.Moments) -> Floats:
    centred: Floats = values - whole.mean
    centred -= whole.mean_low
    centred *= np.ldexp(1.0, -whole.exponent)
    return centred
