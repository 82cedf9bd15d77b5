"""Huber's fit, which resists wild y."""

from functools import partial

import numpy as np

from sqerr.linear.design import Design, Observations
from sqerr.linear.fit import Fit
from sqerr.linear.robust.outliers import (
    MAD_OF_NORMAL,
    RobustFit,
    refitted,
    rounding_of,
    with_outliers,
)
from sqerr.linear.robust.reweighting import MAX_ITERATIONS, RobustWeights, reweighted
from sqerr.numerics.arrays import SMALLEST, Floats

TUNING = 1.345


def huber(x: Floats, y: Floats) -> RobustFit:
    """Fit by reweighted least squares, with the scale taken anew from each round's residuals."""
    observations, rounding = Observations(x), rounding_of(y)
    weigh = partial(huber_weights, rounding=rounding)
    # Starting from clipped targets spares a wild one hundreds of rounds. The limit is the same.
    centre = np.median(y)
    reach = 1e3 * np.median(np.abs(y - centre)) or np.inf
    fit = Fit(Design(x, np.clip(y, centre - reach, centre + reach)))
    basis, fitted = fit.basis(observations), fit.predict(observations)
    rounds, has_converged = 0, False
    while not has_converged and rounds < MAX_ITERATIONS:
        first_cutoff = weigh(y - fitted).cutoff
        for last in reweighted(basis, y - fitted, weigh):
            rounds += 1
            has_converged = last.has_converged(rounding)
            # Each step leaves its rounding behind, so the steps start afresh as the scale shrinks.
            if has_converged or rounds >= MAX_ITERATIONS or last.cutoff < 1e-3 * first_cutoff:
                break
        # Huber's fit is least squares on targets that are pulled in to the cutoff.
        pulled = fitted + basis @ last.moved + np.clip(last.residuals, -last.cutoff, last.cutoff)
        fit = Fit(Design(x, np.where(last.weights == 1, y, pulled)))
        fitted = fit.predict(observations)

    # Where most rows lie on one plane, the scale only tends to 0. That plane is the limit.
    if last.cutoff <= 64 * rounding or not has_converged:
        exact = refitted(x, y, last.weights == 1, fit.rank)
        if exact and not exact.scale:
            return exact
    residuals = np.where(np.abs(last.residuals) <= 2 * rounding, 0.0, y - fitted)
    return with_outliers(x, y, fit.parameters, residuals)._replace(has_converged=has_converged)


def huber_weights(residuals: Floats, rounding: float) -> RobustWeights:
    """Return Huber's weights at the MAD scale of these residuals."""
    sizes = np.abs(residuals)
    cutoff = max(TUNING * float(np.median(sizes)) / MAD_OF_NORMAL, rounding, SMALLEST)
    return RobustWeights(cutoff / np.maximum(sizes, cutoff), cutoff)
