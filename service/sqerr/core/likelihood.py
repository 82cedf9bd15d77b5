"""The Gaussian negative log-likelihood of the errors."""

import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from sqerr.core.arrays import SMALL_BLOCK, Floats, blocks
from sqerr.core.sums import BlockSums

COVERAGE_LEVELS = (0.5, 0.8, 0.95)
_BOUNDS = [NormalDist().inv_cdf((1 + level) / 2) for level in COVERAGE_LEVELS]


class Likelihood(NamedTuple):
    nll: float
    mean_nll: float
    coverage: list[float]  # one for each of COVERAGE_LEVELS


def gaussian(y_true: Floats, y_pred: Floats, sigma: Floats, weights: Floats | None) -> Likelihood:
    """`sigma` is one positive number, or one for each row."""
    sums = BlockSums(weights)
    for rows in blocks(len(y_true), SMALL_BLOCK):
        own_sigma = sigma[rows] if sigma.ndim else sigma
        distance = np.abs(y_true[rows] - y_pred[rows])
        distance /= own_sigma
        terms = 0.5 * distance
        terms *= distance
        terms += np.log(own_sigma)
        sums.add(rows, terms, *(distance <= bound for bound in _BOUNDS))
    mean, *coverage = sums.means()
    mean_nll = 0.5 * math.log(2 * math.pi) + mean
    return Likelihood(sums.times_weight(mean_nll), mean_nll, coverage)
