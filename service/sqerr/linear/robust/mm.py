"""Yohai's MM-estimator, which resists far x as well as wild y.

An S-estimate, the fit with the least robust scale, gives a start and a scale that nearly half of
the rows cannot corrupt. From there, Tukey's bisquare with a wider cutoff regains 95% of the
efficiency of least squares.
"""

import sys
from collections.abc import Callable
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np

from sqerr.linear.design import Design, Observations
from sqerr.linear.fit import Fit
from sqerr.linear.robust.candidates import Subsample
from sqerr.linear.robust.huber import huber_weights
from sqerr.linear.robust.outliers import RobustFit, rounding_of, with_outliers
from sqerr.linear.robust.reweighting import MAX_ITERATIONS, RobustWeights, reweighted
from sqerr.numerics.arrays import SMALLEST, Floats

# The bisquare's cutoffs, in scales: for a breakdown point of 50%, and for an efficiency of 95%.
_S_TUNING, M_TUNING = 1.547645, 4.685061
# The starts that go on, and the rounds that each then gets.
_STAGES = [(64, 3), (12, 8), (4, 24), (1, 200)]
_HUBER_ROUNDS = 20
_REMOTE = 4.0


class _Estimate(NamedTuple):
    cutoff: float
    # Exact fits all have the least cutoff, so these two decide among them.
    rejected: int
    distance: float  # the sum of the residuals' sizes
    coordinates: Floats


def mm(plain: Fit, seed: int) -> RobustFit:
    """Return the MM-estimate. `plain` is least squares on all the rows."""
    x, y = plain.design.observations.x, plain.design.y
    if plain.is_exact:
        return with_outliers(x, y, plain.parameters, np.zeros(len(y)))
    # The same rows at any seed, so that every seed searches for the same minimum.
    sample = Subsample(plain, np.random.default_rng(0))
    rounding = max(rounding_of(sample.y), SMALLEST)
    start = _s_estimate(sample, max(rounding / sample.spread, SMALLEST), seed)
    cutoff = start.cutoff * M_TUNING / _S_TUNING

    fit = _weighted_fit(
        sample.x,
        sample.y,
        _bisquare(sample.residuals(start.coordinates), cutoff).weights,
        fitted=sample.centre + sample.spread * (sample.basis @ start.coordinates),
        rank=plain.rank,
    )
    basis, fitted = fit.basis(Observations(x)), fit.predict(Observations(x))
    # A row so far out that it overflows has no weight, and must not turn sums into NaN.
    np.nan_to_num(basis, copy=False, posinf=0.0, neginf=0.0)
    residuals = np.nan_to_num(y - fitted, copy=False, nan=sys.float_info.max)
    weigh = partial(_bisquare, cutoff=cutoff * sample.spread)
    for last in islice(reweighted(basis, residuals, weigh), MAX_ITERATIONS):
        if has_converged := last.has_converged(rounding):
            break
    fitted += basis @ last.moved
    del basis
    fit = _weighted_fit(x, y, last.weights, fitted=fitted, rank=plain.rank)
    found = with_outliers(x, y, fit.parameters, fit.residuals(Observations(x, y)))
    return found._replace(has_converged=has_converged)


def _s_estimate(sample: Subsample, rounding: float, seed: int) -> _Estimate:
    """Many starts are refined a little, and the best few further, as in Fast-S."""

    def weigh(residuals: Floats) -> RobustWeights:
        return _bisquare(residuals, _s_cutoff(sample, residuals, least=8 * rounding))

    def refined(
        coordinates: Floats, weigh: Callable[[Floats], RobustWeights], rounds: int
    ) -> _Estimate:
        for last in islice(reweighted(sample.basis, sample.residuals(coordinates), weigh), rounds):
            if last.has_converged(rounding, tolerance=1e-8):
                break
        return _Estimate(
            cutoff=last.cutoff,
            rejected=int((last.weights == 0).sum()),
            distance=float(np.abs(last.residuals).sum()),
            coordinates=coordinates + last.moved,
        )

    # With many columns, no random draw is free of outliers. Huber's fit then serves as a start:
    # once as it is, and once with the rows of far x played down.
    def huber_start(trust: Floats | float) -> Floats:
        def weigh(residuals: Floats) -> RobustWeights:
            weights, cutoff = huber_weights(residuals, rounding)
            return RobustWeights(weights * trust, cutoff)

        return refined(np.zeros(sample.size), weigh, _HUBER_ROUNDS).coordinates

    starts = [huber_start(np.maximum(sample.remoteness / _REMOTE, 1.0) ** -8), huber_start(1.0)]
    candidates = sample.candidates(np.random.default_rng(seed))
    starts += [candidate.coordinates for candidate in candidates]
    for count, rounds in _STAGES:
        estimates = [refined(start, weigh, rounds) for start in starts[:count]]
        estimates.sort(key=lambda estimate: (estimate.cutoff, estimate.rejected, estimate.distance))
        starts = [estimate.coordinates for estimate in estimates]
    return estimates[0]


def _s_cutoff(sample: Subsample, residuals: Floats, least: float) -> float:
    """Return the cutoff at which the losses, each at most 1, sum to half the degrees of freedom."""
    cutoff = sample.typical(residuals)
    if cutoff <= least or not sample.degrees_of_freedom:
        return max(cutoff, least)
    # Newton's method. The sum is concave in 1 / cutoff², so it overshoots at most once.
    for _ in range(100):
        shares = _shares(residuals, cutoff)
        rest = 1 - shares
        weights = rest * rest
        excess = len(rest) - weights @ rest - sample.degrees_of_freedom / 2
        slope = 3 * (weights @ shares)
        factor = max(1 - excess / slope, 0.25) if slope else 0.25
        cutoff /= factor**0.5
        if abs(factor - 1) < 1e-6:
            break
    return max(float(cutoff), least)


def _bisquare(residuals: Floats, cutoff: float) -> RobustWeights:
    return RobustWeights(np.square(1 - _shares(residuals, cutoff)), cutoff)


def _shares(residuals: Floats, cutoff: float) -> Floats:
    """(r / cutoff)², up to 1."""
    return np.asarray(np.minimum(np.square(residuals / cutoff), 1.0))


def _weighted_fit(x: Floats, y: Floats, weights: Floats, *, fitted: Floats, rank: int) -> Fit:
    counts = weights > 0
    if counts.any():
        fit = Fit(Design(x[counts], y[counts], weights[counts]))
        if fit.rank >= rank:
            return fit
    # The rows that count leave a coefficient open. The others hold it where it is.
    return Fit(Design(x, np.where(counts, y, fitted), np.where(counts, weights, 1e-6)))
