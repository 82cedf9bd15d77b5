"""Losses that are never negative, each as a function of the target less the prediction."""

import math

import numpy as np

from sqerr.numerics.arrays import Floats


def pinball(error: Floats, quantile: float) -> Floats:
    """Return the loss whose best forecast is that quantile of the target."""
    return np.asarray(np.maximum(quantile * error, (quantile - 1) * error))


def gaussian_crps(error: Floats, sigma: Floats) -> Floats:
    """Return the continuous ranked probability score of a normal forecast."""
    from scipy.special import erf

    with np.errstate(divide="ignore", invalid="ignore"):  # a sigma of 0 is refused later
        z = error / (sigma * math.sqrt(2))
    spread = (math.sqrt(2) * np.exp(-z * z) - 1) / math.sqrt(math.pi)
    return np.asarray(error * erf(z) + sigma * spread)
