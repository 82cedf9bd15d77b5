"""MSE = miscalibration − discrimination + uncertainty, from an isotonic fit.

This is the CORP decomposition of Dimitriadis, Gneiting and Jordan (2021).
"""

import math
from typing import NamedTuple

import numpy as np

from sqerr.numerics.arrays import Floats
from sqerr.numerics.centring import Scaled, WeightedRuns
from sqerr.numerics.chance_miscalibration import chance_miscalibration
from sqerr.numerics.moments import accumulate
from sqerr.numerics.ordered_rows import OrderedRows
from sqerr.numerics.runs import Runs, take


class CalibrationTerms(NamedTuple):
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


class _Centred(NamedTuple):
    """A mean, and the deviations from it in units of 2**exponent."""

    mean: float
    mean_low: float
    deviations: Floats
    exponent: int

    @classmethod
    def of(cls, values: Floats, whole: WeightedRuns) -> "_Centred":
        scaled = Scaled.of_rows(whole.runs, values, None)
        mean, deviations = whole.centre(scaled.high)
        assert deviations is not None
        high, low = (math.ldexp(part, scaled.exponent) for part in mean)
        return cls(high, low, deviations, scaled.exponent)


class _Line(NamedTuple):
    """The target's moments, and its least squares line on the prediction."""

    mean: float
    mean_low: float
    variance: float
    slope: float | None
    intercept: float | None

    @classmethod
    def of(cls, y_true: Floats, y_pred: Floats, weights: Floats | None) -> "_Line":
        whole = WeightedRuns.of_rows(Runs.whole(len(y_true)), weights)
        y = _Centred.of(y_true, whole)
        p = _Centred.of(y_pred, whole)
        products = y.deviations * p.deviations
        covariance = whole.mean(products)
        spread = whole.mean(np.square(p.deviations, products))
        variance = math.ldexp(whole.mean(np.square(y.deviations, products)), 2 * y.exponent)
        if not spread:
            return cls(y.mean, y.mean_low, variance, None, None)
        slope = math.ldexp(covariance / spread, y.exponent - p.exponent)
        return cls(y.mean, y.mean_low, variance, slope, y.mean - slope * p.mean)


def isotonic_fit(y_true: Floats, y_pred: Floats, weights: Floats | None) -> IsotonicFit:
    rows = OrderedRows.of(y_true, y_pred, weights)
    return IsotonicFit(rows.y_true, rows.y_pred, rows.weights, _steps(rows))


def calibrate(y_true: Floats, y_pred: Floats, weights: Floats | None) -> CalibrationTerms:
    line = _Line.of(y_true, y_pred, weights)
    ordered = OrderedRows.of(y_true, y_pred, weights)
    heights = []
    shares = []
    excess = []
    # Some steps at a time, as there can be one for each row.
    for span, steps in _steps(ordered).in_batches():
        levels = accumulate(ordered.y_true[span], take(ordered.weights, span), steps, order=1)
        heights.append((levels.mean - line.mean) + (levels.mean_low - line.mean_low))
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
        uncertainty=line.variance,
        slope=line.slope,
        intercept=line.intercept,
    )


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
    """Of deviations from a mean that is right but for rounding."""
    centred = deviations - np.add.reduce(shares * deviations) / np.add.reduce(shares)
    return float(np.add.reduce(shares * centred * centred)) if len(shares) > 1 else 0.0
