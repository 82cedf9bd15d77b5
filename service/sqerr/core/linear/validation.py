"""Polynomials of rising degree, judged by exact leave-one-out."""

from typing import NamedTuple

import numpy as np

from sqerr.core.arrays import EPSILON, Floats
from sqerr.core.linear.design import Design
from sqerr.core.linear.fit import Fit
from sqerr.core.moments import accumulate, mean

# Nearer to a leverage of 1 than this, r / (1 − h) loses digits, and the row is really left out.
_LEAST_SLACK = 1e-3


class Degree(NamedTuple):
    train_mse: float | None = None
    validation_mse: float | None = None
    bias_squared: float | None = None
    variance: float | None = None


def judge_degree(
    x: Floats, y: Floats, degree: int, f_true: Floats | None, noise_variance: float | None
) -> Degree:
    """None stands for a figure that the data cannot support."""
    n = len(y)
    if not degree:
        train = float(accumulate(y).variance[0])
        validation = train * (n / (n - 1)) ** 2 if n > 1 else None
        bias = None if f_true is None else float(accumulate(f_true).variance[0])
    elif fit := _fit(x, y, degree):
        train, validation = fit.mse, _leave_one_out(fit)
        bias = None if f_true is None else Fit(Design(x[:, None], f_true, degree=degree)).mse
    else:
        return Degree()
    # The leverages add up to the number of parameters.
    variance = None if noise_variance is None else noise_variance * (degree + 1) / n
    return Degree(train, validation, bias, variance)


def best_degree(degrees: list[Degree], y: Floats) -> int | None:
    """The lowest degree whose validation error is the least, but for the rounding of y."""
    known = {
        at: d.validation_mse**0.5 for at, d in enumerate(degrees) if d.validation_mse is not None
    }
    rounding = 4 * EPSILON * float(np.abs(y).max())
    return next((at for at, rmse in known.items() if rmse <= min(known.values()) + rounding), None)


def _fit(x: Floats, y: Floats, degree: int) -> Fit | None:
    fit = Fit(Design(x[:, None], y, degree=degree)) if len(y) > degree else None
    return fit if fit and fit.rank > degree else None


def _leave_one_out(fit: Fit) -> float | None:
    x, y, degree = fit.design.x[:, 0], fit.design.y, fit.design.degree
    slack = np.empty(len(y))
    for rows, basis in fit.orthonormal_blocks():
        slack[rows] = 1 - np.einsum("ij,ij->i", basis, basis)
    errors = fit.residuals() / np.maximum(slack, _LEAST_SLACK)
    for row in np.flatnonzero(slack < _LEAST_SLACK):
        if not (refit := _fit(np.delete(x, row), np.delete(y, row), degree)):
            return None
        errors[row] = y[row] - refit.predict(x[row, None, None])[0]
    return mean(errors * errors)
