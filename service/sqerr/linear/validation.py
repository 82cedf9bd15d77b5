"""Polynomials of rising degree, judged by exact leave-one-out.

The Newton basis of a degree begins with that of every lower one, and so does its orthonormal
form. One fit of the highest degree therefore holds all the others.
"""

import math
from typing import NamedTuple

import numpy as np

from sqerr.linear.design import Design, Observations
from sqerr.linear.lapack import back_substitute
from sqerr.linear.solver import solve
from sqerr.numerics import double_double
from sqerr.numerics.arrays import EPSILON, Floats, representable

# Nearer to a leverage of 1 than this, r / (1 − h) loses digits, and the row is really left out.
_NEAR_FULL_LEVERAGE = 1e-2


class DegreeErrors(NamedTuple):
    """None stands for a figure that the data cannot support."""

    train_mse: float | None = None
    validation_mse: float | None = None
    standard_error: float | None = None  # of validation_mse
    bias_squared: float | None = None
    variance: float | None = None


def errors_by_degree(
    x: Floats, y: Floats, max_degree: int, f_true: Floats | None, noise_variance: float | None
) -> list[DegreeErrors]:
    """Return the errors of the polynomial of each degree from 0 to `max_degree`."""
    fits = _NestedFits(x, y, max_degree)
    train, validation = fits.mse(), _leave_one_out(fits)
    bias = None if f_true is None else _NestedFits(x, f_true, max_degree).mse()
    degrees = [DegreeErrors()] * (max_degree + 1)
    for degree in range(min(len(train), len(degrees))):
        degrees[degree] = DegreeErrors(
            train_mse=train[degree],
            validation_mse=validation[degree][0],
            standard_error=validation[degree][1],
            bias_squared=None if bias is None else bias[degree],
            # The leverages add up to the number of parameters.
            variance=None if noise_variance is None else noise_variance * (degree + 1) / len(y),
        )
    return degrees


def best_degree(degrees: list[DegreeErrors], y: Floats) -> int | None:
    """Return the lowest degree whose validation error is the least, but for the rounding of y."""
    known = {
        at: d.validation_mse**0.5 for at, d in enumerate(degrees) if d.validation_mse is not None
    }
    rounding = 4 * EPSILON * float(np.abs(y).max())
    return next((at for at, rmse in known.items() if rmse <= min(known.values()) + rounding), None)


def simplest_degree(degrees: list[DegreeErrors], best: int) -> int:
    """Return the lowest degree whose validation error is within one standard error of the best."""
    limit = (degrees[best].validation_mse or 0.0) + (degrees[best].standard_error or 0.0)
    return next(at for at, d in enumerate(degrees) if (d.validation_mse or 0.0) <= limit)


class _NestedFits:
    """The fits of each degree that x has enough distinct values for, in working units."""

    def __init__(self, x: Floats, y: Floats, max_degree: int) -> None:
        self.design = Design(x[:, None], y, degree=max(max_degree, 1))
        if (powers := self.design.powers) and powers.rank <= max_degree:
            self.design = Design(x[:, None], y, degree=max(powers.rank - 1, 1))
        self.solution = solve(self.design, residuals_only=True)
        self.count = len(self.solution.rank.kept)
        self._to_working = self.solution.transform[: self.count] @ self.solution.polish
        # From the last coefficient backwards, so the small share of a high degree keeps its digits.
        shares = back_substitute(self._to_working, self.solution.coefficients[0][: self.count])
        # A column for each degree: what it leaves to the orthonormal columns of higher degrees.
        self.unexplained = np.tril(np.tile(shares[:, None], self.count), -1)
        self.sse = self.solution.sse + np.square(self.unexplained).sum(axis=0)

    def mse(self) -> list[float]:
        return [self.as_mse(sse) for sse in self.sse.tolist()]

    def as_mse(self, sse: float) -> float:
        mse = np.ldexp(sse / len(self.design.y), 2 * self.design.y_scaling.exponent[0])
        return representable(float(mse), nonzero=sse > 0)

    def errors_at(self, row: Observations) -> Floats:
        """One row's error under each degree, in the units of y."""
        kept = slice(self.count)
        high, low = self.solution.coefficients
        changes = self._to_working @ self.unexplained
        negated = np.triu(double_double.add((changes, 0.0), (-high[kept, None], -low[kept, None])))
        high, low = self.design.exact(row)
        fitted = double_double.matmul_termwise(
            (high[:, kept], low[:, kept]), (negated[0], negated[1])
        )
        errors = double_double.add(fitted, (high[0, -1], low[0, -1]))[0][0]
        return np.asarray(np.ldexp(errors, self.design.y_scaling.exponent))


def _leave_one_out(fits: _NestedFits) -> list[tuple[float, float] | tuple[None, None]]:
    """Return each degree's mean squared error on rows left out, with its standard error."""
    design = fits.design
    sums = [np.zeros(fits.count)]
    lengths = np.zeros(fits.count)  # of the vector of each degree's squared errors
    influential = {}  # the rows of high leverage, each with the degrees at which it has that
    for rows in design.row_blocks():
        basis, residuals = fits.solution.weighted(rows)
        one_minus_h = 1 - np.tri(fits.count) @ np.square(basis.T)
        for row in np.flatnonzero(one_minus_h[-1] < _NEAR_FULL_LEVERAGE).tolist():
            influential[rows.start + row] = is_high = one_minus_h[:, row] < _NEAR_FULL_LEVERAGE
            one_minus_h[is_high, row] = np.inf
        errors = fits.unexplained.T @ basis.T
        errors += residuals
        errors /= one_minus_h
        sums.append(np.square(errors, out=errors).sum(axis=1))
        lengths = np.hypot(lengths, np.sqrt(np.einsum("ij,ij->i", errors, errors)))

    x, y = design.observations.x[:, 0], design.y
    supported = fits.count if len(y) > 1 else 0
    for row, is_high in influential.items() if supported else ():
        refits = _NestedFits(np.delete(x, row), np.delete(y, row), design.degree)
        supported = min(supported, refits.count)
        errors = np.zeros(fits.count)
        errors[:supported] = refits.errors_at(design.observations[row : row + 1])[:supported]
        sums.append(np.square(np.ldexp(errors, -design.y_scaling.exponent) * is_high))
        lengths = np.hypot(lengths, sums[-1])
    # An exact fit stays exact with a row left out.
    totals = np.where(fits.sse > 0, [math.fsum(each) for each in np.transpose(sums)], 0.0)
    found: list[tuple[float, float] | tuple[None, None]] = [(None, None)] * fits.count
    for at, sse in enumerate(totals[:supported].tolist()):
        relative_variance = max(len(y) * (lengths[at] / sse) ** 2 - 1, 0.0) if sse else 0.0
        found[at] = fits.as_mse(sse), fits.as_mse(sse) * (relative_variance / (len(y) - 1)) ** 0.5
    return found
