"""The Gaussian negative log-likelihood of the errors."""

import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from sqerr.core.arrays import Floats
from sqerr.core.moments import accumulate, mean

COVERAGE_LEVELS = (0.5, 0.8, 0.95)


class Likelihood(NamedTuple):
    nll: float
    mean_nll: float
    coverage: list[float]  # one for each of COVERAGE_LEVELS


def gaussian(errors: Floats, sigma: Floats, weights: Floats | None) -> Likelihood:
    distance = np.abs(errors) / sigma
    terms = 0.5 * math.log(2 * math.pi) + np.log(sigma) + 0.5 * distance * distance
    summed = accumulate(terms, weights, order=1)
    total = np.ldexp(summed.mean * summed.weight, summed.weight_exponent)
    bounds = [NormalDist().inv_cdf((1 + level) / 2) for level in COVERAGE_LEVELS]
    coverage = [mean((distance <= bound) * 1.0, weights) for bound in bounds]
    return Likelihood(float(total[0]), float(summed.mean[0]), coverage)
