"""A robust fit's scale, and the rows that lie too far from it."""

from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from sqerr.linear.design import Design, Observations
from sqerr.linear.fit import Fit
from sqerr.numerics.arrays import EPSILON, Bools, Floats

OUTLIER_SCALES = 3.0
MAD_OF_NORMAL = NormalDist().inv_cdf(0.75)


class RobustFit(NamedTuple):
    """A robust fit has a scale, by which each row is an outlier or not."""

    parameters: Floats  # the intercept, then the coefficients
    scale: float
    is_outlier: Bools
    has_converged: bool = True


def with_outliers(x: Floats, y: Floats, parameters: Floats, residuals: Floats) -> RobustFit:
    """Return the fit with its MAD scale and outliers. A scale within the rows' rounding is 0."""
    sizes = np.abs(residuals)
    is_rounded = (x != np.rint(x)).any(axis=0) | (np.abs(x).max(axis=0) > 2.0**53)
    rounding = EPSILON * (np.abs(y) + np.abs(x) @ np.abs(parameters[1:] * is_rounded))
    typical, typical_rounding = float(np.median(sizes)), float(np.median(rounding))
    if typical <= typical_rounding:
        return RobustFit(parameters, 0.0, sizes > 8 * (rounding + typical_rounding))
    scale = typical / MAD_OF_NORMAL
    return RobustFit(parameters, scale, sizes > np.maximum(OUTLIER_SCALES * scale, 8 * rounding))


def refitted(x: Floats, y: Floats, is_inlier: Bools, rank: int) -> RobustFit | None:
    """Return least squares on some rows, if they determine as many parameters as all rows do."""
    if not is_inlier.any():
        return None
    fit = Fit(Design(x[is_inlier], y[is_inlier]))
    return (
        with_outliers(x, y, fit.parameters, fit.residuals(Observations(x, y)))
        if fit.rank >= rank
        else None
    )


def rounding_of(y: Floats) -> float:
    """Return the rounding of a typical target, below which residuals cannot be told apart."""
    typical = np.median(np.abs(y)) or np.abs(y[y != 0]).min(initial=np.inf if y.any() else 0)
    return EPSILON * float(typical)
