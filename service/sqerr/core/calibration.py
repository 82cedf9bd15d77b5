"""MSE = miscalibration − discrimination + uncertainty, from an isotonic fit.

This is the CORP decomposition of Dimitriadis, Gneiting and Jordan (2021).
"""

from typing import NamedTuple

import numpy as np

from sqerr.core import moments
from sqerr.core.arrays import EPSILON, SMALLEST, Floats, unit_scaled
from sqerr.core.runs import Runs, take

_NEIGHBOURS = 10
# Few rows need several draws to give a steady figure. Many rows average by themselves.
_MOST_DRAWS = 8
_ROWS_FOR_CHANCE = 400_000


class Calibration(NamedTuple):
    miscalibration: float
    chance_miscalibration: float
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
    fit = isotonic_fit(y_true, y_pred, weights)
    y, p, w, steps = fit
    target = moments.accumulate(y, w, exact=False)
    prediction = moments.accumulate(p, w, exact=False)
    scaled = None if w is None else unit_scaled(w)
    total = len(y) if scaled is None else scaled.sum()
    between = []
    excess = []
    covariance = []
    # Some steps at a time, as there can be one for each row.
    for span, runs in steps.in_batches():
        levels = moments.accumulate(y[span], take(w, span), runs, order=1)
        between.append(moments.pool(levels.without_spread()))
        for block, local, number in runs.in_blocks():
            rows = slice(span.start + block.start, span.start + block.stop)
            share = 1 / total if scaled is None else scaled[rows] / total
            high, low = local.spread(levels.mean[number]), local.spread(levels.mean_low[number])
            gap = (high - p[rows]) + low
            residual = (y[rows] - high) - low
            # (y − p)² − (y − level)², factored so that nothing cancels when it is small.
            excess.append((gap * (gap + 2 * residual) * share).sum())
            products = _deviations(y[rows], target) * _deviations(p[rows], prediction)
            covariance.append((products * share).sum())
    slope, intercept = _line(float(np.sum(covariance)), target, prediction)
    return Calibration(
        miscalibration=max(float(np.sum(excess)), 0.0),
        chance_miscalibration=_chance_miscalibration(fit),
        discrimination=float(moments.pool(moments.concatenate(between)).variance[0]),
        uncertainty=float(target.variance[0]),
        slope=slope,
        intercept=intercept,
    )


def _chance_miscalibration(fit: IsotonicFit) -> float:
    """The mean miscalibration of made-up targets: the predictions, plus these rows' own noise.

    The noise gets random signs, which makes the model calibrated. The seed is fixed.
    """
    from scipy.optimize import isotonic_regression

    ties = Runs.of_sorted(fit.y_pred)
    noise, mass = _noise_by_prediction(fit, ties)
    predictions = fit.y_pred[ties.starts] - fit.y_pred[len(fit.y_pred) // 2]
    draws = min(max(_ROWS_FOR_CHANCE // len(noise), 1), _MOST_DRAWS)
    signs = np.random.default_rng(0).integers(0, 2, (draws, len(noise)), dtype=np.int8) * 2 - 1
    errors = signs * noise
    gaps = np.empty_like(errors)
    for gap, targets in zip(gaps, predictions + errors, strict=True):
        np.subtract(isotonic_regression(targets, weights=mass).x, predictions, out=gap)
    return max(float((gaps * mass * (2 * errors - gaps)).sum() / draws), 0.0)


def _noise_by_prediction(fit: IsotonicFit, ties: Runs) -> tuple[Floats, Floats]:
    """For each distinct prediction: the standard error of its mean target, and its share."""
    n = len(fit.y_true)
    mass = np.ones(n) if fit.weights is None else unit_scaled(fit.weights)
    mass = np.maximum(mass / mass.sum(), SMALLEST)
    # Errors are taken about the mean of their neighbours, so that a real bias is no noise.
    firsts = ties.starts[Runs.of_sorted(ties.starts // _NEIGHBOURS).starts]
    near = Runs(firsts[firsts <= max(n - _NEIGHBOURS // 2, 0)], n)
    errors = fit.y_true - fit.y_pred
    pull = mass / near.spread(near.sum(mass))
    errors -= near.spread(near.sum(errors * pull))
    # A row pulls that mean towards itself, which leaves it only this part of its variance.
    left = 1 - 2 * pull + near.spread(near.sum(pull * pull))
    errors /= np.sqrt(np.maximum(left, EPSILON))
    if len(ties) == n:
        return np.abs(errors), mass
    shares = ties.sum(mass)
    return np.sqrt(ties.sum(np.square(errors * (mass / ties.spread(shares))))), shares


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
