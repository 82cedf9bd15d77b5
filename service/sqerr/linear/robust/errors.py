"""The standard errors of an M-estimate."""

import numpy as np

from sqerr.linear.covariance import classical_errors
from sqerr.linear.design import Design
from sqerr.linear.fit import Fit
from sqerr.linear.robust import Method, huber, mm
from sqerr.linear.robust.outliers import RobustFit
from sqerr.numerics.arrays import Floats


def standard_errors(method: Method, plain: Fit, fit: RobustFit) -> Floats:
    """Return Huber's large-sample errors, with NaN where they are unknown.

    The covariance is (κ · scale / mean ψ')² · Σ ψ² / (n − rank) · mean w · (XᵀW X)⁻¹, where κ is
    his correction for few rows. The weights w keep rejected rows of far x from narrowing it.
    """
    unknown = np.full(len(fit.parameters), np.nan)
    if method not in ("mm", "huber") or not fit.scale or not plain.degrees_of_freedom:
        return unknown
    x, y = plain.design.observations.x, plain.design.y
    scaled = np.nan_to_num((y - x @ fit.parameters[1:] - fit.parameters[0]) / fit.scale, nan=np.inf)
    if method == "mm":
        squares = np.minimum(np.square(scaled / mm.M_TUNING), 1.0)
        weights, slopes = np.square(1 - squares), (1 - squares) * (1 - 5 * squares)
    else:
        weights = huber.TUNING / np.maximum(np.abs(scaled), huber.TUNING)
        slopes = np.floor(weights)
    kept = np.flatnonzero(weights)
    weighted = Fit(Design(x[kept], y[kept], weights[kept]))
    if not weighted.residual_sd or slopes.mean() <= 0:
        return unknown
    correction = 1 + plain.rank / len(y) * slopes.var() / slopes.mean() ** 2
    variance = np.square(weights * scaled)[kept].sum() / plain.degrees_of_freedom * weights.mean()
    spread = correction * fit.scale * np.sqrt(variance) / slopes.mean()
    errors = classical_errors(weighted) / weighted.residual_sd * spread
    return np.where(np.isfinite(errors), errors, np.nan)
