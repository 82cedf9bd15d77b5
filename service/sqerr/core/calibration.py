"""MSE = miscalibration − discrimination + uncertainty, from an isotonic fit.

This is the CORP decomposition of Dimitriadis, Gneiting and Jordan (2021).
"""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from sqerr.core.arrays import EPSILON, SMALLEST, Floats, Ints, exponent_of_number, unit_scale
from sqerr.core.moments import Moments, Quantity, accumulate, accumulate_groups
from sqerr.core.runs import Runs, rising_order, take

_NEIGHBOURS = 10
# Few rows need several draws to give a steady figure. Many rows average by themselves.
_MOST_DRAWS = 8
_ROWS_FOR_CHANCE = 400_000
_KEPT_SIGNS = 131_072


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


class _Ordered(NamedTuple):
    """The rows in rising order of prediction."""

    y_true: Floats
    y_pred: Floats
    weights: Floats | None
    shares: Floats | None  # of the total weight, and never 0
    ties: Runs  # of equal predictions

    @classmethod
    def of(cls, y_true: Floats, y_pred: Floats, weights: Floats | None) -> "_Ordered":
        order, y_pred = rising_order(y_pred)
        shares = None
        if weights is not None:
            weights = weights.take(order)
            shares = weights * unit_scale(weights.max())
            shares /= shares.sum()
            np.maximum(shares, SMALLEST, out=shares)
        return cls(y_true.take(order), y_pred, weights, shares, Runs.of_sorted(y_pred))

    @property
    def has_ties(self) -> bool:
        return len(self.ties) < self.ties.length

    def total(self, terms: Floats, rows: slice) -> float:
        """What these rows add to a weighted mean over all rows."""
        if self.shares is not None:
            return float(np.add.reduce(terms * self.shares[rows]))
        # Scaled first, as the sum can overflow where the mean does not.
        scale = unit_scale(self.ties.length)
        return float(np.add.reduce(terms * scale)) / (self.ties.length * scale)


class _Standard(NamedTuple):
    """A mean and a variance. The variance, and deviations, are in units of 2**exponent."""

    mean: float
    mean_low: float
    variance: float
    exponent: int

    @classmethod
    def of(cls, whole: Moments) -> "_Standard":
        assert whole.second is not None
        columns = whole.mean, whole.mean_low, whole.second
        mean, mean_low, variance = (column.item() for column in columns)
        return cls(mean, mean_low, variance, exponent_of_number(whole.largest.item()))

    def deviations(self, values: Floats) -> Floats:
        centred = values - self.mean
        centred -= self.mean_low
        centred *= 2.0**-self.exponent
        return centred


def isotonic_fit(y_true: Floats, y_pred: Floats, weights: Floats | None) -> IsotonicFit:
    rows = _Ordered.of(y_true, y_pred, weights)
    return IsotonicFit(rows.y_true, rows.y_pred, rows.weights, _steps(rows))


def calibrate(y_true: Floats, y_pred: Floats, weights: Floats | None) -> Calibration:
    ordered = _Ordered.of(y_true, y_pred, weights)
    columns = {"y_true": ordered.y_true, "y_pred": ordered.y_pred}
    quantities = {name: Quantity(values, exact=False) for name, values in columns.items()}
    target, prediction = accumulate_groups(quantities, ordered.weights).values()
    observed = _Standard.of(target)
    predicted = _Standard.of(prediction)
    heights = []
    shares = []
    excess = []
    covariance = []
    # Some steps at a time, as there can be one for each row.
    for span, steps in _steps(ordered).in_batches():
        levels = accumulate(ordered.y_true[span], take(ordered.weights, span), steps, order=1)
        heights.append(levels.mean_minus(target))
        shares.append(levels.weight_over(target))
        for block, local, number in steps.in_blocks():
            rows = slice(span.start + block.start, span.start + block.stop)
            y = ordered.y_true[rows]
            p = ordered.y_pred[rows]
            high = local.spread(levels.mean[number])
            low = local.spread(levels.mean_low[number])
            gap = (high - p) + low
            residual = (y - high) - low
            # (y − p)² − (y − level)², factored so that nothing cancels when it is small.
            excess.append(ordered.total(gap * (gap + 2 * residual), rows))
            covariance.append(ordered.total(observed.deviations(y) * predicted.deviations(p), rows))
    slope = None
    if predicted.variance:
        scaled = math.fsum(covariance) / predicted.variance
        slope = math.ldexp(scaled, observed.exponent - predicted.exponent)
    return Calibration(
        miscalibration=max(math.fsum(excess), 0.0),
        chance_miscalibration=_chance_miscalibration(ordered),
        discrimination=_variance(np.concatenate(heights), np.concatenate(shares)),
        uncertainty=math.ldexp(observed.variance, 2 * observed.exponent),
        slope=slope,
        intercept=None if slope is None else observed.mean - slope * predicted.mean,
    )


def _steps(rows: _Ordered) -> Runs:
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


def _chance_miscalibration(rows: _Ordered) -> float:
    """The mean miscalibration of made-up targets: the predictions, plus these rows' own noise.

    The noise gets random signs, which makes the model calibrated. The seed is fixed.
    """
    from scipy.optimize import isotonic_regression

    noise, shares = _noise_by_prediction(rows)
    predictions = rows.y_pred[rows.ties.starts] if rows.has_ties else rows.y_pred
    predictions = predictions - rows.y_pred[len(rows.y_pred) // 2]
    draws = min(max(_ROWS_FOR_CHANCE // len(noise), 1), _MOST_DRAWS)
    errors = _signs(draws * len(noise)).reshape(draws, -1) * noise
    gaps = predictions + errors
    for targets in gaps:
        targets[:] = isotonic_regression(targets, weights=shares)["x"]
    gaps -= predictions
    # What each fit gains: errors² − (errors − gaps)².
    errors *= 2
    errors -= gaps
    gaps *= 1 / len(noise) if shares is None else shares
    gaps *= errors
    return max(float(gaps.sum()) / draws, 0.0)


def _signs(count: int) -> Ints:
    """Always the same. Seeding takes longer than fitting few rows, so those signs are kept."""
    return _first_signs()[:count] if count <= _KEPT_SIGNS else _drawn_signs(count)


@cache
def _first_signs() -> Ints:
    return _drawn_signs(_KEPT_SIGNS)


def _drawn_signs(count: int) -> Ints:
    return np.random.default_rng(0).integers(0, 2, count, dtype=np.int8) * 2 - 1


def _noise_by_prediction(rows: _Ordered) -> tuple[Floats, Floats | None]:
    """For each distinct prediction: the standard error of its mean target, and its share."""
    ties = rows.ties
    errors = _errors_about_neighbours(rows)
    if not rows.has_ties:
        return np.abs(errors, out=errors), rows.shares
    if rows.shares is None:
        errors /= ties.spread(ties.sizes)
        shares = ties.sizes / ties.length
    else:
        shares = ties.sum(rows.shares)
        errors *= rows.shares / ties.spread(shares)
    return np.sqrt(ties.sum(np.square(errors))), shares


def _errors_about_neighbours(rows: _Ordered) -> Floats:
    """About the mean of nearby predictions' errors, so that a real bias is no noise."""
    n = rows.ties.length
    last = max(n - _NEIGHBOURS // 2, 0)
    if rows.has_ties:
        firsts = rows.ties.starts[Runs.of_sorted(rows.ties.starts // _NEIGHBOURS).starts]
        near = Runs(firsts[firsts <= last], n)
    else:
        near = Runs(np.arange(0, last + 1, _NEIGHBOURS), n)
    errors = rows.y_true - rows.y_pred
    # A row pulls that mean towards itself, which leaves it only a part of its variance.
    if rows.shares is None:
        errors -= near.spread(near.sum(errors) / near.sizes)
        errors /= near.spread(np.sqrt(np.maximum(1 - 1 / near.sizes, EPSILON)))
    else:
        pull = rows.shares / near.spread(near.sum(rows.shares))
        errors -= near.spread(near.sum(errors * pull))
        left = 1 - 2 * pull + near.spread(near.sum(pull * pull))
        errors /= np.sqrt(np.maximum(left, EPSILON))
    return errors
