"""The Gaussian negative log-likelihood of the errors."""

import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from sqerr.numerics.arrays import SMALL_BLOCK, SMALLEST, Bools, Floats, blocks, representable
from sqerr.numerics.sums import BlockSums

COVERAGE_LEVELS = (0.5, 0.8, 0.95)
_BOUNDS = [NormalDist().inv_cdf((1 + level) / 2) for level in COVERAGE_LEVELS]


class Likelihood(NamedTuple):
    """The negative log-likelihood comes as a sum and a mean, with the intervals' coverage."""

    nll: float
    mean_nll: float
    coverage: list[float]  # one for each of COVERAGE_LEVELS
    sigma_factor: float  # the root mean square of error / sigma


def mean_squared_error(y_true: Floats, y_pred: Floats, weights: Floats | None) -> float:
    """Return the weighted mean of the squared errors."""
    sums = BlockSums(weights)
    for rows in blocks(len(y_true), SMALL_BLOCK):
        sums.add(rows, np.square(y_true[rows] - y_pred[rows]))
    [mse] = sums.means()
    return representable(mse, nonzero=mse < SMALLEST and bool((y_true != y_pred).any()))


def gaussian(
    y_true: Floats, y_pred: Floats, weights: Floats | None, *, sigma: Floats, mse: float
) -> Likelihood:
    """Return the Gaussian likelihood. `sigma` is one positive number, or one for each row."""
    sums = BlockSums(weights)
    for rows in blocks(len(y_true), SMALL_BLOCK):
        distance = np.abs(y_true[rows] - y_pred[rows])
        distance /= sigma[rows] if sigma.ndim else sigma
        terms: list[Floats | Bools] = [distance <= bound for bound in _BOUNDS]
        if sigma.ndim:
            terms += [np.log(sigma[rows]), distance * distance]
        sums.add(rows, *terms)
    coverage = sums.means()
    squares = coverage.pop() if sigma.ndim else float(mse / sigma / sigma)
    log_sigma = coverage.pop() if sigma.ndim else float(np.log(sigma))
    mean_nll = 0.5 * math.log(2 * math.pi) + (log_sigma + 0.5 * squares)
    return Likelihood(sums.times_weight(mean_nll), mean_nll, coverage, math.sqrt(squares))
