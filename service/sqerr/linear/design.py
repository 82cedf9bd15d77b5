"""The working basis of a fit: columns shifted to their means and scaled by powers of two.

Both steps are exact in double-double, so the fit is that of the caller's own numbers.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sqerr.linear.lapack import qr_triangle
from sqerr.linear.polynomials import NewtonBasis
from sqerr.numerics import double_double
from sqerr.numerics.arrays import (
    BLOCK,
    SMALLEST,
    Floats,
    Ints,
    blocks,
    exponent_of,
    unit_scaled,
    weight_exponent,
)
from sqerr.numerics.double_double import DoubleDouble
from sqerr.numerics.runs import take
from sqerr.numerics.tree import reduce_as_tree


@dataclass(frozen=True)
class Factor:
    """A factor stands for a 0/1 column for each level but 0. They are made a block at a time."""

    codes: Ints
    levels: int


@dataclass(frozen=True)
class Observations:
    """The rows of a regression hold numbers, the levels of factors and perhaps the target."""

    x: Floats
    y: Floats | None = None
    factors: tuple[Factor, ...] = ()

    def __len__(self) -> int:
        return len(self.x)

    def __getitem__(self, rows: slice | Ints) -> "Observations":
        # `take` is five times as fast on short rows, but copies all of any other layout.
        is_taken = isinstance(rows, np.ndarray) and self.x.flags.c_contiguous
        return Observations(
            x=self.x.take(np.asarray(rows), axis=0) if is_taken else self.x[rows],
            y=None if self.y is None else self.y[rows],
            factors=tuple(Factor(each.codes[rows], each.levels) for each in self.factors),
        )

    @property
    def indicators(self) -> int:
        """Return the number of 0/1 columns."""
        return sum(factor.levels - 1 for factor in self.factors)

    def write_indicators(self, columns: Floats) -> None:
        """Write the factors' 0/1 columns into `columns`."""
        start = 0
        for factor in self.factors:
            stop = start + factor.levels - 1
            columns[:, start:stop] = 0.0
            rows = np.flatnonzero(factor.codes)
            columns[rows, start - 1 + factor.codes[rows]] = 1.0
            start = stop


def are_mild(weights: Floats | None) -> bool:
    """Return whether working weights are too alike for any row to drown in another's rounding."""
    return weights is None or bool(weights.min() > 1e-6)


@dataclass(frozen=True)
class ColumnScaling:
    """In each column, a value is centre + 2**exponent · its working value."""

    centre: Floats
    exponent: Ints

    @classmethod
    def of(cls, columns: Floats, weights: Floats | None, *, centred: bool) -> "ColumnScaling":
        """Return the scaling that brings each column within ±1."""
        total = len(columns) if weights is None else weights.sum()
        tops, bottoms, means = [], [], []
        for rows in blocks(len(columns), BLOCK // (columns.shape[1] + 1) + 1):
            # NumPy reduces a tall, narrow matrix slowly, and its transpose quickly.
            block = np.ascontiguousarray(columns[rows].T)
            share = np.full(block.shape[1], 1 / total) if weights is None else weights[rows] / total
            tops.append(block.max(axis=1))
            bottoms.append(block.min(axis=1))
            means.append(block @ share)
        top, bottom = np.maximum.reduce(tops), np.minimum.reduce(bottoms)
        centre = np.add.reduce(means)
        if are_mild(weights):  # or else the centre must meet the heavy rows to the last bit
            # Finer bits would be rounded off each row alike, an error that does not average out.
            centre -= np.fmod(centre, 2 * np.spacing(np.maximum(top, -bottom)))
        centre = centre.clip(bottom, top) if centred else np.zeros(len(top))
        reach = np.maximum(top - centre, centre - bottom)
        if not np.isfinite(reach).all():
            raise OverflowError("outside the range of float64")
        return cls(centre, exponent_of(np.where(reach > 0, reach, np.abs(centre) + (centre == 0))))

    @property
    def offset(self) -> Floats:
        """Return the centre in working units."""
        return np.ldexp(self.centre, -self.exponent)

    def exact(self, columns: Floats) -> DoubleDouble:
        """Return the working values in double-double."""
        # Column by column: NumPy broadcasts slowly along short rows.
        high, low = double_double.two_difference(np.asfortranarray(columns), self.centre)
        shrink = np.ldexp(1.0, -self.exponent)
        high *= shrink
        low *= shrink
        return high, low

    def write_rounded(self, columns: Floats, transposed: Floats) -> None:
        """Write the working values in float64, with a row for each column."""
        np.subtract(columns.T, self.centre[:, None], out=transposed)
        transposed *= np.ldexp(1.0, -self.exponent)[:, None]


class Design:
    """The design matrix is [1, x or its polynomials, indicators, y], in working units."""

    def __init__(
        self,
        x: Floats,
        y: Floats,
        weights: Floats | None = None,
        *,
        factors: tuple[Factor, ...] = (),
        intercept: bool = True,
        degree: int = 1,
    ) -> None:
        self.observations = Observations(x, y, factors)
        self.y = y
        self.intercept = intercept
        self.degree = degree
        self.weights = None if weights is None else np.maximum(unit_scaled(weights), SMALLEST)
        self.weight_exponent = weight_exponent(weights)
        self.x_scaling = ColumnScaling.of(x, self.weights, centred=intercept)
        self.y_scaling = ColumnScaling.of(y[:, None], self.weights, centred=intercept)
        self.powers = NewtonBasis(x[:, 0], self.weights, degree, intercept) if degree > 1 else None
        self.x_columns = slice(int(intercept), intercept + x.shape[1] * degree)
        self.parameters = self.x_columns.stop + self.observations.indicators

    def refitting(self, rows: Ints | slice, y: Floats, weights: Floats | None) -> "Design":
        """Return the same model for some of the rows. `y` and `weights` cover all of them."""
        kept = self.observations[rows]
        return Design(
            kept.x,
            y[rows],
            take(weights, rows),
            factors=kept.factors,
            intercept=self.intercept,
            degree=self.degree,
        )

    @property
    def total_weight(self) -> float:
        """Return the sum of the working weights."""
        return len(self.y) if self.weights is None else float(self.weights.sum())

    @property
    def offsets(self) -> Floats:
        """Return how far each column was shifted, in working units."""
        offsets = np.zeros(self.parameters)
        if not self.powers:
            offsets[self.x_columns] = self.x_scaling.offset
        return offsets

    def row_blocks(self, rows: int | None = None) -> Iterator[slice]:
        """Yield blocks that fit the cache, over this many rows or the design's own."""
        size = max(min(32_768 // (self.parameters + 1), 4095), 2 * self.parameters)
        return blocks(len(self.y) if rows is None else rows, size)

    def by_row(
        self, observations: Observations, compute: Callable[[Observations], Floats], *width: int
    ) -> Floats:
        """Return what `compute` gives for each row, worked out a block at a time."""
        result = np.empty((len(observations), *width))
        for rows in self.row_blocks(len(observations)):
            result[rows] = compute(observations[rows])
        return result

    def exact(self, observations: Observations) -> DoubleDouble:
        """Return the working matrix of these rows. Without a target, its last column is zero."""
        high, low = np.zeros((2, self.parameters + 1, len(observations))).transpose(0, 2, 1)
        high[:, : self.x_columns.start] = 1.0
        if self.powers:
            for index, column in enumerate(
                self.powers.exact(observations.x[:, 0]), self.x_columns.start
            ):
                high[:, index], low[:, index] = column
        else:
            high[:, self.x_columns], low[:, self.x_columns] = self.x_scaling.exact(observations.x)
        observations.write_indicators(high[:, self.x_columns.stop : -1])
        if observations.y is not None:
            high[:, -1:], low[:, -1:] = self.y_scaling.exact(observations.y[:, None])
        return high, low

    def rounded(self, observations: Observations) -> Floats:
        """Return the working matrix of these rows in float64."""
        columns = np.empty((self.parameters + 1, len(observations)))
        columns[: self.x_columns.start] = 1.0
        if self.powers:
            self.powers.write_rounded(observations.x[:, 0], columns[self.x_columns])
        else:
            self.x_scaling.write_rounded(observations.x, columns[self.x_columns])
        observations.write_indicators(columns[self.x_columns.stop : -1].T)
        if observations.y is None:
            columns[-1] = 0.0
        else:
            self.y_scaling.write_rounded(observations.y[:, None], columns[-1:])
        return columns.T

    def weighted(self, rows: slice | Ints) -> Floats:
        """Return the working matrix in float64, each row times the root of its weight."""
        block = self.rounded(self.observations[rows])
        if self.weights is not None:
            block *= np.sqrt(self.weights[rows, None])
        return block

    def triangle(self) -> Floats:
        """Return R of the QR factorisation of the whole working matrix."""
        width = self.parameters + 1
        # Combining as a tree keeps the rounding from growing with the number of blocks.
        parts = (qr_triangle(self.weighted(rows)) for rows in self.row_blocks())
        top = reduce_as_tree(parts, lambda a, b: qr_triangle(np.vstack([a, b])))
        return np.vstack([top, np.zeros((width - len(top), width))])

    @cached_property
    def to_caller(self) -> tuple[DoubleDouble, Ints]:
        """Return M and e, such that the caller's coefficients are (M @ the working ones) · 2**e.

        The intercept comes first, and still lacks the centre of y.
        """
        high = np.eye(self.parameters)
        low = np.zeros_like(high)
        unit = np.zeros(self.parameters, dtype=int)
        if self.powers:
            own = slice(self.x_columns.stop)
            (high[own, own], low[own, own]), unit[own] = self.powers.to_powers()
        else:
            unit[self.x_columns] = self.x_scaling.exponent
            high[: self.x_columns.start, self.x_columns] = -self.x_scaling.offset
        return (high, low), self.y_scaling.exponent - unit
