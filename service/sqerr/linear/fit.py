"""A least-squares fit in the caller's units."""

from functools import cached_property

import numpy as np

from sqerr.linear.design import Design, Observations
from sqerr.linear.lapack import finite
from sqerr.linear.solver import DOUBLE_DOUBLE_NOISE, solve
from sqerr.numerics import double_double
from sqerr.numerics.arrays import EPSILON, Bools, Floats, exponent_of, representable
from sqerr.numerics.double_double import DoubleDouble


class Fit:
    """A fit solves a design. Its vectors of parameters hold the intercept first, if it has one."""

    def __init__(self, design: Design) -> None:
        self.design = design
        self.solution = solve(design)
        self._to_caller, self.exponents = design.to_caller
        self.rank = len(self.solution.rank.kept)
        self.condition_number = self.solution.rank.condition_number
        self.degrees_of_freedom = len(design.y) - self.rank
        self.is_exact = self.solution.sse == 0
        self._working, self.parameters = self._least_norm(self.solution.coefficients)

    @cached_property
    def is_determined(self) -> Bools:
        """Return, for each parameter, whether all solutions that fit equally well agree on it."""
        null_space = self.solution.rank.null_space
        moves = np.abs(self._to_caller[0] @ null_space)
        if self.design.intercept and null_space.size:  # the columns' centres cancel in it
            terms = (np.abs(self._to_caller[0][0]) + 1) @ np.abs(null_space)
            moves[0] *= moves[0] > 1e-12 * terms
        return np.asarray(~moves.any(axis=1))

    @property
    def mse(self) -> float:
        """Return the weighted mean of the squared residuals."""
        design = self.design
        mse = np.ldexp(self.solution.sse / design.total_weight, 2 * design.y_scaling.exponent[0])
        return representable(float(mse), nonzero=not self.is_exact)

    @property
    def residual_sd(self) -> float | None:
        """Return the residual standard deviation, or None without degrees of freedom."""
        if not self.degrees_of_freedom:
            return None
        half, odd = divmod(self.design.weight_exponent, 2)
        root = np.sqrt(self.solution.sse * 2**odd / self.degrees_of_freedom)
        return float(np.ldexp(root, half + self.design.y_scaling.exponent[0]))

    @cached_property
    def covariance_root(self) -> Floats:
        """Return C, which maps orthonormal coordinates to the parameters, `exponents` aside."""
        transform = self.solution.transform
        if not (self.solution.is_polished or self.design.powers):
            return self._to_caller[0] @ transform
        return self._map((transform, np.zeros_like(transform)))[0] @ self.solution.polish

    def inverse_gram_root(self) -> Floats:
        """Return S with S Sᵀ = (XᵀX)⁻¹ in the caller's units, for full rank and no weights."""
        exponents = self.exponents - self.design.y_scaling.exponent
        return np.asarray(np.ldexp(self.covariance_root, exponents[:, None]))

    def predict(self, observations: Observations) -> Floats:
        """Return the prediction for each row."""
        design = self.design
        result = np.empty(len(observations))
        for rows in design.row_blocks(len(observations)):
            high, low = design.exact(observations[rows])
            value = double_double.matmul((high[:, :-1], low[:, :-1]), _as_column(self._working))
            result[rows] = double_double.add(value, (design.y_scaling.offset, 0.0))[0][:, 0]
        return np.asarray(np.ldexp(result, design.y_scaling.exponent))

    def predict_roughly(self, observations: Observations) -> Floats:
        """Return the prediction for each row in float64 arithmetic, which is far quicker."""
        design, coefficients = self.design, self._working[0]
        working = design.by_row(observations, lambda b: design.rounded(b)[:, :-1] @ coefficients)
        return np.asarray(np.ldexp(working, design.y_scaling.exponent) + design.y_scaling.centre)

    def residuals(self, observations: Observations) -> Floats:
        """Return y − the prediction, without the rounding that subtracting would add."""
        working = self.design.by_row(observations, lambda b: self.solution.project(b).residuals)
        working[np.isnan(working)] = np.inf  # a row so far out that its working values overflow
        return np.asarray(np.ldexp(working, self.design.y_scaling.exponent))

    def can_predict(self, observations: Observations) -> Bools:
        """Return, for each row, whether it keeps the dependencies among the columns."""
        design, null_space = self.design, self.solution.rank.null_space
        result = np.ones(len(observations), dtype=bool)
        for rows in design.row_blocks(len(observations)) if null_space.size else ():
            block = design.rounded(observations[rows])[:, :-1]
            rounding = EPSILON * (np.abs(block) + np.abs(design.offsets) + 1) @ np.abs(null_space)
            result[rows] = (np.abs(block @ null_space) <= 1e3 * rounding).all(axis=1)
        return result

    def basis(self, observations: Observations) -> Floats:
        """Return the rows in the orthonormal coordinates of `Solution.project`."""
        return self.design.by_row(observations, lambda b: self.solution.project(b).basis, self.rank)

    def _map(self, working: DoubleDouble) -> DoubleDouble:
        """M @ working. Most rows of M are those of the identity."""
        high, low = working[0].copy(), working[1].copy()
        mixing = np.flatnonzero((self._to_caller[0] != np.eye(len(high))).any(axis=1))
        if len(mixing):
            own = slice(self.design.x_columns.stop)  # indicators mix with nothing
            rows = self._to_caller[0][mixing, own], self._to_caller[1][mixing, own]
            high[mixing], low[mixing] = double_double.matmul_termwise(rows, (high[own], low[own]))
        return high, low

    def _least_norm(self, working: DoubleDouble) -> tuple[DoubleDouble, Floats]:
        """The solution of least norm, intercept aside: in working units, and in the caller's."""
        design, null_space = self.design, self.solution.rank.null_space
        own = slice(design.x_columns.stop)
        if not design.powers or design.powers.rank == own.stop:
            working = self._shortest(working, null_space)
            return working, self._in_caller_units(working)
        # The powers that x has too few values for come last in the null space.
        spare_powers = own.stop - design.powers.rank
        shortened = self._shortest(working, null_space[:, :-spare_powers])
        high, low = shortened[0].copy(), shortened[1].copy()
        (high[own], low[own]), by_power = design.powers.least_norm(
            (high[own], low[own]),
            y_unit=int(design.y_scaling.exponent[0]),
            y_centre=float(design.y_scaling.centre[0]),
        )
        parameters = np.ldexp(high, self.exponents)
        parameters[own] = by_power
        return (high, low), parameters

    def _in_caller_units(self, working: DoubleDouble) -> Floats:
        mapped = self._map(_as_column(working))
        centre = np.zeros(self.design.parameters)
        centre[: int(self.design.intercept)] = self.design.y_scaling.offset
        values = double_double.add((mapped[0][:, 0], mapped[1][:, 0]), (centre, 0.0))[0]
        # Terms that cancel to within double-double rounding add up to zero.
        terms = np.abs(self._to_caller[0]) @ np.abs(working[0]) + np.abs(centre)
        values[np.abs(values) < DOUBLE_DOUBLE_NOISE * terms] = 0.0
        unscaled: Floats = np.ldexp(values, self.exponents)
        for value, scaled in zip(unscaled.tolist(), values.tolist(), strict=True):
            representable(value, nonzero=scaled != 0)
        return unscaled

    def _shortest(self, working: DoubleDouble, null_space: Floats) -> DoubleDouble:
        """Move along the null space, to where the slopes are shortest in the caller's units."""
        if not null_space.size:
            return working
        first = int(self.design.intercept)
        exponents = self.exponents[first:] - self.exponents[first:].max()
        directions = np.ldexp((self._to_caller[0] @ null_space)[first:], exponents[:, None])
        shrink = np.ldexp(1.0, -exponent_of(np.abs(directions).max(axis=0)))
        for _ in range(2):  # the second round recovers what cancelled in the first
            mapped = self._map(_as_column(working))[0][first:, 0]
            slopes = finite(np.ldexp(mapped, exponents))
            amounts = np.linalg.lstsq(finite(directions * shrink), slopes)[0] * shrink
            step = (-amounts[:, None], np.zeros((len(amounts), 1)))
            high, low = double_double.matmul_termwise((null_space, np.zeros_like(null_space)), step)
            working = double_double.add(working, (high[:, 0], low[:, 0]))
        return working


def _as_column(vector: DoubleDouble) -> DoubleDouble:
    return vector[0][:, None], vector[1][:, None]
