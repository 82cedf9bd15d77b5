"""Bias, variance and noise from the predictions of retrained models."""

from typing import NamedTuple

import numpy as np

from sqerr.core.arrays import BLOCK, Floats, blocks, representable
from sqerr.core.moments import accumulate, mean
from sqerr.core.runs import Runs


class BiasVariance(NamedTuple):
    mse: float
    bias_squared: float
    variance: float
    noise: float | None
    cross_term: float | None
    ensemble_mse: float


def bias_variance(
    y_true: Floats, y_pred: Floats, f_true: Floats | None, weights: Floats | None
) -> BiasVariance:
    """`y_pred` has a column for each model."""
    rows, models = y_pred.shape
    signal = y_true if f_true is None else f_true
    miss, bias, spread = np.empty((3, rows))
    for block in blocks(rows, BLOCK // models + 1):
        runs = Runs.equal(block.stop - block.start, models)
        ensemble = accumulate(y_pred[block].ravel(), None, runs)
        miss[block] = (y_true[block] - ensemble.mean) - ensemble.mean_low
        bias[block] = (signal[block] - ensemble.mean) - ensemble.mean_low
        spread[block] = ensemble.variance
    ensemble_mse, variance = mean(miss * miss, weights), mean(spread, weights)
    mse = ensemble_mse + variance
    representable(mse, nonzero=mse > 0 or bool((y_pred != y_true[:, None]).any()))
    if f_true is None:
        return BiasVariance(mse, ensemble_mse, variance, None, None, ensemble_mse)
    noise = y_true - f_true
    parts = mean(noise * noise, weights), 2 * mean(noise * bias, weights)
    return BiasVariance(mse, mean(bias * bias, weights), variance, *parts, ensemble_mse)
