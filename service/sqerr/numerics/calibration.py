"""MSE = miscalibration − discrimination + uncertainty, from an isotonic fit.

This is the CORP decomposition of Dimitriadis, Gneiting and Jordan (2021).
"""

import math
from typing import NamedTuple

import numpy as np

from sqerr.numerics.arrays import Floats
from sqerr.numerics.centring import Scaled, WeightedRuns
from sqerr.numerics.chance_miscalibration import OrderedRows, chance_miscalibration
from sqerr.numerics.double_double import DoubleDouble
from sqerr.numerics.moments import accumulate
from sqerr.numerics.runs import Runs, take


class CalibrationTerms(NamedTuple):
    """The terms add up to the MSE, and the line is that of the target on the prediction."""

    miscalibration: float
    chance_miscalibration: float
    discrimination: float
    uncertainty: float
    slope: float | None  # None for a constant prediction
    intercept: float | None


def isotonic_fit(
    y_true: Floats, y_pred: Floats, weights: Floats | None
) -> tuple[Floats, Floats, Floats | None, Runs]:
    """Return the arguments in rising order of prediction, and the steps of E[y_true | y_pred]."""
    rows = OrderedRows.of(y_true, y_pred, weights)
    return rows.y_true, rows.y_pred, rows.weights, _steps(rows)


def calibrate(y_true: Floats, y_pred: Floats, weights: Floats | None) -> CalibrationTerms:
    """Return the CORP decomposition of the MSE, and the calibration line."""
    target_mean, variance, slope, intercept = _regression_line(y_true, y_pred, weights)
    ordered = OrderedRows.of(y_true, y_pred, weights)
    heights = []
    shares = []
    excess = []
    # Some steps at a time, as there can be one for each row.
    for span, steps in _steps(ordered).in_batches():
        levels = accumulate(ordered.y_true[span], take(ordered.weights, span), steps, order=1)
        heights.append((levels.mean - target_mean[0]) + (levels.mean_low - target_mean[1]))
        if ordered.shares is None:
            shares.append(steps.sizes / len(y_true))
        else:
            shares.append(steps.sum(ordered.shares[span]))
        for block, local, number in steps.in_blocks():
            rows = slice(span.start + block.start, span.start + block.stop)
            high = local.spread(levels.mean[number])
            low = local.spread(levels.mean_low[number])
            gap = (high - ordered.y_pred[rows]) + low
            residual = (ordered.y_true[rows] - high) - low
            share = 1 / len(y_true) if ordered.shares is None else ordered.shares[rows]
            # (y − p)² − (y − level)², factored so that nothing cancels when it is small.
            excess.append(np.add.reduce(gap * (gap + 2 * residual) * share))
    return CalibrationTerms(
        miscalibration=max(math.fsum(excess), 0.0),
        chance_miscalibration=chance_miscalibration(ordered),
        discrimination=_variance(np.concatenate(heights), np.concatenate(shares)),
        uncertainty=variance,
        slope=slope,
        intercept=intercept,
    )


def _regression_line(
    y_true: Floats, y_pred: Floats, weights: Floats | None
) -> tuple[DoubleDouble, float, float | None, float | None]:
    """Return the target's mean and variance, and its slope and intercept on the prediction."""
    whole = WeightedRuns.of_rows(Runs.whole(len(y_true)), weights)

    def centred(values: Floats) -> tuple[DoubleDouble, Floats, int]:
        scaled = Scaled.of_rows(whole.runs, values, None)
        (high, low), deviations = whole.centre(scaled.high)
        unit = scaled.exponent
        return (np.ldexp(high, unit), np.ldexp(low, unit)), deviations, unit

    y_mean, y, y_unit = centred(y_true)
    p_mean, p, p_unit = centred(y_pred)
    covariance = whole.mean(y * p)
    variance = math.ldexp(whole.mean(np.square(y, out=y)), 2 * y_unit)
    if not (p_variance := whole.mean(np.square(p, out=p))):
        return y_mean, variance, None, None
    slope = math.ldexp(covariance / p_variance, y_unit - p_unit)
    return y_mean, variance, slope, float(y_mean[0] - slope * p_mean[0])


def _steps(rows: OrderedRows) -> Runs:
    from scipy.optimize import isotonic_regression

    # Centred on a median, or an offset would decide which neighbours get pooled.
    sample = np.sort(rows.y_true[:: len(rows.y_true) // 1000 + 1])
    level = rows.y_true - sample[len(sample) // 2]
    mass = rows.shares
    if rows.has_ties:
        level = rows.ties.sum(level if mass is None else level * mass)
        mass = rows.ties.sizes.astype(np.float64) if mass is None else rows.ties.sum(mass)
        level /= mass
    firsts = isotonic_regression(level, weights=mass)["blocks"][:-1]
    return Runs(rows.ties.starts[firsts], rows.ties.length)


def _variance(deviations: Floats, shares: Floats) -> float:
    """Return the variance of deviations from a mean that is right but for rounding."""
    centred = deviations - np.add.reduce(shares * deviations) / np.add.reduce(shares)
    return float(np.add.reduce(shares * centred * centred)) if len(shares) > 1 else 0.0
