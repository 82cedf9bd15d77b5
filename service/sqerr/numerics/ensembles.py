"""Bias, variance and noise from the predictions of retrained models."""

from typing import NamedTuple

import numpy as np

from sqerr.numerics.arrays import BLOCK, SMALLEST, Floats, blocks, representable
from sqerr.numerics.moments import accumulate
from sqerr.numerics.runs import Runs
from sqerr.numerics.sums import BlockSums

_FEW_MODELS = 64


class BiasVariance(NamedTuple):
    """The terms of the bias-variance decomposition are means over the rows."""

    mse: float
    bias_squared: float
    variance: float
    noise: float | None
    cross_term: float | None
    ensemble_mse: float


def bias_variance(
    y_true: Floats, y_pred: Floats, f_true: Floats | None, weights: Floats | None
) -> BiasVariance:
    """Return the bias-variance decomposition. `y_pred` has a column for each model."""
    found = _decompose(y_true, y_pred, f_true, weights, exact=False)
    if min(found.bias_squared, found.ensemble_mse) < 1e-3 * found.variance:
        # The models' errors cancel so far that the rounding of their mean would show.
        found = _decompose(y_true, y_pred, f_true, weights, exact=True)
    is_lost = found.mse < SMALLEST and bool((y_pred != y_true[:, None]).any())
    representable(found.mse, nonzero=is_lost)
    return found


def _decompose(
    y_true: Floats, y_pred: Floats, f_true: Floats | None, weights: Floats | None, *, exact: bool
) -> BiasVariance:
    sums = BlockSums(weights)
    for rows in blocks(len(y_pred), BLOCK // y_pred.shape[1] + 1):
        base, shift, spread = _across_models(y_pred[rows], exact=exact)
        miss = (y_true[rows] - base) - shift
        terms = [spread, miss * miss]
        if f_true is not None:
            bias = (f_true[rows] - base) - shift
            noise = y_true[rows] - f_true[rows]
            terms += [bias * bias, noise * noise, noise * bias]
        sums.add(rows, *terms)
    variance, ensemble_mse, *with_signal = sums.means()
    bias_squared, noise_squared, product = with_signal or (ensemble_mse, None, None)
    return BiasVariance(
        mse=ensemble_mse + variance,
        bias_squared=bias_squared,
        variance=variance,
        noise=noise_squared,
        cross_term=None if product is None else 2 * product,
        ensemble_mse=ensemble_mse,
    )


def _across_models(predictions: Floats, *, exact: bool) -> tuple[Floats, Floats, Floats]:
    """Return each row's mean over the models, as the sum of two parts, and its variance."""
    if exact:
        moments = accumulate(predictions.ravel(), None, Runs.equal(*predictions.shape))
        return moments.mean, moments.mean_low, moments.variance
    # About the first model, the mean is right to 1e-16 of the spread, whatever the offset.
    models = predictions.shape[1]
    # NumPy is slow along short rows, and does not add pairwise across long ones.
    deviations = predictions.copy(order="F" if models <= _FEW_MODELS else "C")
    first = deviations[:, 0].copy()
    deviations -= first[:, None]
    shift = np.add.reduce(deviations, 1) / models
    deviations -= shift[:, None]
    deviations *= deviations
    return first, shift, np.add.reduce(deviations, 1) / models
