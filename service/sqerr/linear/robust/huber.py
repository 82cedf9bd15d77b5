"""Huber's fit, which resists wild y."""

from functools import partial

import numpy as np

from sqerr.linear.cases import Cases
from sqerr.linear.design import Design
from sqerr.linear.fit import Fit
from sqerr.linear.robust.outliers import (
    MAD_OF_NORMAL,
    RobustFit,
    judged,
    refitted,
    rounding_of,
)
from sqerr.linear.robust.reweighting import MAX_ROUNDS, Weighing, reweighted
from sqerr.numerics.arrays import SMALLEST, Floats

TUNING = 1.345


def huber(x: Floats, y: Floats) -> RobustFit:
    """Reweighted least squares, with the scale taken anew from each round's residuals."""
    cases, rounding = Cases(x), rounding_of(y)
    weigh = partial(huber_weights, rounding=rounding)
    # Starting from clipped targets spares a wild one hundreds of rounds. The limit is the same.
    centre = np.median(y)
    reach = 1e3 * np.median(np.abs(y - centre)) or np.inf
    fit = Fit(Design(x, np.clip(y, centre - reach, centre + reach)))
    basis, fitted = fit.basis(cases), fit.predict(cases)
    rounds, is_settled = 0, False
    while not is_settled and rounds < MAX_ROUNDS:
        first_bend = weigh(y - fitted).bend
        for last in reweighted(basis, y - fitted, weigh):
            rounds += 1
            is_settled = last.is_settled(rounding)
            # Each step leaves its rounding behind, so the steps start afresh as the scale shrinks.
            if is_settled or rounds >= MAX_ROUNDS or last.bend < 1e-3 * first_bend:
                break
        # Huber's fit is least squares on targets that are pulled in to the bend.
        pulled = fitted + basis @ last.moved + np.clip(last.residuals, -last.bend, last.bend)
        fit = Fit(Design(x, np.where(last.weights == 1, y, pulled)))
        fitted = fit.predict(cases)

    # Where most rows lie on one plane, the scale only tends to 0. That plane is the limit.
    if last.bend <= 64 * rounding or not is_settled:
        exact = refitted(x, y, last.weights == 1, fit.rank)
        if exact and not exact.scale:
            return exact
    residuals = np.where(np.abs(last.residuals) <= 2 * rounding, 0.0, y - fitted)
    return judged(x, y, fit.parameters, residuals)._replace(is_settled=is_settled)


def huber_weights(residuals: Floats, rounding: float) -> Weighing:
    sizes = np.abs(residuals)
    bend = max(TUNING * float(np.median(sizes)) / MAD_OF_NORMAL, rounding, SMALLEST)
    return Weighing(bend / np.maximum(sizes, bend), bend)
