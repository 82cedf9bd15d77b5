"""A least-squares fit in the caller's units."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from sqerr.core import moments, twofold
from sqerr.core.arrays import Floats, exponent_of, norms, representable
from sqerr.core.linear.design import Design
from sqerr.core.linear.solver import solve
from sqerr.core.twofold import Twofold


class Fit:
    """Vectors of parameters hold the intercept first, where one is fitted."""

    def __init__(self, design: Design) -> None:
        self.design = design
        self._solution = solve(design)
        self._to_caller, self._exponents = design.to_caller()
        self.rank = len(self._solution.rank.kept)
        self.condition_number = self._solution.rank.condition_number
        self.degrees_of_freedom = len(design.y) - self.rank
        self.is_exact = self._solution.sse == 0
        self._working = self._solution.coefficients
        if design.powers and self.rank < design.parameters:
            y_shift = int(design.y_shift.exponent[0]), float(design.y_shift.centre[0])
            self._working, self.parameters = design.powers.least_norm(self._working, *y_shift)
        else:
            self._working = self._shortest(self._working)
            self.parameters = self._in_caller_units(self._working)

    @property
    def dependent_columns(self) -> list[int]:
        """Columns of x, or powers less one, that take part in a dependency."""
        null_space = (self._to_caller[0] @ self._solution.rank.null_space)[self.design.intercept :]
        return [int(column) for column in np.flatnonzero(null_space.any(axis=1))]

    @property
    def mse(self) -> float:
        design = self.design
        weight = len(design.y) if design.weights is None else design.weights.sum()
        mse = np.ldexp(self._solution.sse / weight, 2 * design.y_shift.exponent[0])
        return representable(float(mse), nonzero=not self.is_exact)

    @property
    def r2(self) -> float | None:
        design = self.design
        target = moments.accumulate(design.y, design.weights)
        variance = target.variance_in(design.y_shift.exponent)
        total = np.ldexp(variance * target.weight, target.weight_exponent)[0]
        return float(1 - self._solution.sse / total) if total else None

    @property
    def residual_sd(self) -> float | None:
        if not self.degrees_of_freedom:
            return None
        half, odd = divmod(self.design.weight_exponent, 2)
        root = np.sqrt(self._solution.sse * 2**odd / self.degrees_of_freedom)
        return float(np.ldexp(root, half + self.design.y_shift.exponent[0]))

    @cached_property
    def standard_errors(self) -> Floats | None:
        if not self.degrees_of_freedom or self.rank < self.design.parameters:
            return None
        sigma = np.sqrt(self._solution.sse / self.degrees_of_freedom)
        return np.asarray(np.ldexp(sigma * norms(self._covariance_root()), self._exponents))

    @property
    def p_values(self) -> Floats | None:
        from scipy.special import stdtr

        if self.standard_errors is None or self.is_exact:
            return None
        t = np.abs(self.parameters / self.standard_errors)
        return np.asarray(2 * stdtr(float(self.degrees_of_freedom), -t))

    def inverse_gram_root(self) -> Floats:
        """S with S Sᵀ = (XᵀX)⁻¹ in the caller's units, for an unweighted fit of full rank."""
        exponents = self._exponents - self.design.y_shift.exponent
        return np.asarray(np.ldexp(self._covariance_root(), exponents[:, None]))

    def predict(self, x: Floats) -> Floats:
        return self._fitted_minus(x, None)

    def residuals(self) -> Floats:
        return -self._fitted_minus(self.design.x, self.design.y)

    def orthonormal_blocks(self) -> Iterator[tuple[slice, Floats]]:
        """An orthonormal basis of the columns of an unweighted fit, by blocks of rows."""
        design, solution = self.design, self._solution
        for rows in design.row_blocks():
            high, low = design.exact(design.x[rows])
            basis = twofold.matmul((high[:, :-1], low[:, :-1]), (solution.transform, 0.0))[0]
            yield rows, basis @ solution.polish

    def _fitted_minus(self, x: Floats, y: Floats | None) -> Floats:
        design, result = self.design, np.empty(len(x))
        high, low = np.append(self._working[0], -1.0), np.append(self._working[1], 0.0)
        unit = design.y_shift.exponent
        for rows in design.row_blocks(len(x)):
            block = design.exact(x[rows], None if y is None else y[rows])
            value = twofold.matmul(block, (high[:, None], low[:, None]))
            if y is None:
                value = twofold.add(value, (design.y_shift.offset, 0.0))
            result[rows] = np.ldexp(value[0][:, 0], unit)
        return result

    def _covariance_root(self) -> Floats:
        transform = self._solution.transform
        return self._map((transform, np.zeros_like(transform)))[0] @ self._solution.polish

    def _map(self, working: Twofold) -> Twofold:
        """M @ working. Most rows of M are those of the identity."""
        high, low = working[0].copy(), working[1].copy()
        mixing = np.flatnonzero((self._to_caller[0] != np.eye(len(high))).any(axis=1))
        if len(mixing):
            rows = self._to_caller[0][mixing], self._to_caller[1][mixing]
            high[mixing], low[mixing] = twofold.matmul_termwise(rows, working)
        return high, low

    def _in_caller_units(self, working: Twofold) -> Floats:
        mapped = self._map((working[0][:, None], working[1][:, None]))
        centre = np.zeros(self.design.parameters)
        centre[: int(self.design.intercept)] = self.design.y_shift.offset
        values = twofold.add((mapped[0][:, 0], mapped[1][:, 0]), (centre, 0.0))[0]
        # Terms that cancel to within double-double rounding add up to zero.
        terms = np.abs(self._to_caller[0]) @ np.abs(working[0]) + np.abs(centre)
        values[np.abs(values) < 2.0**-90 * terms] = 0.0
        unscaled: Floats = np.ldexp(values, self._exponents)
        for value, scaled in zip(unscaled.tolist(), values.tolist(), strict=True):
            representable(value, nonzero=scaled != 0)
        return unscaled

    def _shortest(self, working: Twofold) -> Twofold:
        """Among equally good solutions, the one of least norm, intercept aside."""
        null_space, first = self._solution.rank.null_space, int(self.design.intercept)
        if not null_space.size:
            return working
        exponents = self._exponents[first:] - self._exponents[first:].max()
        directions = np.ldexp((self._to_caller[0] @ null_space)[first:], exponents[:, None])
        shrink = np.ldexp(1.0, -exponent_of(np.abs(directions).max(axis=0)))
        for _ in range(2):  # the second round recovers what cancelled in the first
            mapped = self._map((working[0][:, None], working[1][:, None]))[0][first:, 0]
            amounts = np.linalg.lstsq(directions * shrink, np.ldexp(mapped, exponents))[0] * shrink
            step = (-amounts[:, None], np.zeros((len(amounts), 1)))
            high, low = twofold.matmul_termwise((null_space, np.zeros_like(null_space)), step)
            working = twofold.add(working, (high[:, 0], low[:, 0]))
        return working
