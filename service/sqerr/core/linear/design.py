"""The working basis of a fit: columns shifted to their means and scaled by powers of two.

Both steps are exact in double-double, so the fit is that of the caller's own numbers.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from sqerr.core import twofold
from sqerr.core.arrays import SMALLEST, Floats, Ints, blocks, exponent_of, unit_scaled
from sqerr.core.linear.polynomials import NewtonBasis
from sqerr.core.tree import reduce_as_tree
from sqerr.core.twofold import Twofold


@dataclass(frozen=True)
class Shift:
    """value = centre + 2**exponent · working value, for each column."""

    centre: Floats
    exponent: Ints

    @classmethod
    def of(cls, columns: Floats, weights: Floats | None, *, centred: bool) -> "Shift":
        top, bottom = _down_columns(np.maximum, columns), _down_columns(np.minimum, columns)
        centre = np.zeros(columns.shape[1])
        if centred:
            share = np.ones(len(columns)) if weights is None else weights
            centre = np.clip((share / share.sum()) @ columns, bottom, top)
        reach = np.maximum(top - centre, centre - bottom)
        if not np.isfinite(reach).all():
            raise OverflowError("outside the range of float64")
        return cls(centre, exponent_of(np.where(reach > 0, reach, np.abs(centre) + (centre == 0))))

    @property
    def offset(self) -> Floats:
        """The centre in working units."""
        return np.ldexp(self.centre, -self.exponent)

    def exact(self, columns: Floats) -> Twofold:
        # Column by column: NumPy broadcasts slowly along short rows.
        high, low = twofold.two_sum(np.asfortranarray(columns), -self.centre)
        shrink = np.ldexp(1.0, -self.exponent)
        high *= shrink
        low *= shrink
        return high, low


def _down_columns(reduction: np.ufunc, columns: Floats) -> Floats:
    # NumPy reduces a tall, narrow matrix slowly. Folding it makes the rows long.
    fold = max(1, 1024 // columns.shape[1])
    folded = len(columns) // fold * fold
    rest = columns[folded:]
    if folded:
        partial = reduction.reduce(columns[:folded].reshape(-1, fold * columns.shape[1]))
        rest = np.vstack([partial.reshape(fold, -1), rest])
    result: Floats = reduction.reduce(rest)
    return result


def triangle_of(block: Floats) -> Floats:
    from scipy.linalg.lapack import dgeqrt

    return np.asarray(
        np.triu(dgeqrt(min(8, *block.shape), block, overwrite_a=True)[0][: block.shape[1]])
    )


class Design:
    """The matrix [1, columns or polynomials, y] in working units, made a block at a time."""

    def __init__(
        self,
        x: Floats,
        y: Floats,
        weights: Floats | None = None,
        *,
        intercept: bool = True,
        degree: int = 1,
    ) -> None:
        self.x, self.y, self.intercept, self.degree = x, y, intercept, degree
        self.weights = None if weights is None else np.maximum(unit_scaled(weights), SMALLEST)
        self.weight_exponent = 0 if weights is None else int(exponent_of(weights.max()))
        self.x_shift = Shift.of(x, self.weights, centred=intercept)
        self.y_shift = Shift.of(y[:, None], self.weights, centred=intercept)
        self.parameters = intercept + x.shape[1] * degree
        self._shrink = np.ldexp(1.0, -np.append(self.x_shift.exponent, self.y_shift.exponent))[
            :, None
        ]
        self.powers = NewtonBasis(x[:, 0], self.weights, degree, intercept) if degree > 1 else None

    def row_blocks(self, rows: int | None = None) -> Iterator[slice]:
        size = max(min(32_768 // (self.parameters + 1), 4095), 2 * self.parameters)
        return blocks(len(self.y) if rows is None else rows, size)

    def exact(self, x: Floats, y: Floats | None = None) -> Twofold:
        """The working matrix of these rows. Without `y`, its last column is zero."""
        high, low = np.zeros((2, self.parameters + 1, len(x))).transpose(0, 2, 1)
        first = int(self.intercept)
        high[:, :first] = 1.0
        if self.powers:
            for index, column in enumerate(self.powers.columns(x[:, 0]), first):
                high[:, index], low[:, index] = column
        else:
            high[:, first:-1], low[:, first:-1] = self.x_shift.exact(x)
        if y is not None:
            high[:, -1:], low[:, -1:] = self.y_shift.exact(y[:, None])
        return high, low

    def rounded(self, rows: slice) -> Floats:
        """The working matrix in float64, each row times the root of its weight."""
        if self.powers:
            block = self.exact(self.x[rows], self.y[rows])[0]
        else:
            columns, first = np.empty((self.parameters + 1, rows.stop - rows.start)), self.intercept
            columns[:first] = 1.0
            np.subtract(self.x[rows].T, self.x_shift.centre[:, None], out=columns[first:-1])
            np.subtract(self.y[rows], self.y_shift.centre, out=columns[-1])
            columns[first:] *= self._shrink
            block = columns.T
        if self.weights is not None:
            block *= np.sqrt(self.weights[rows, None])
        return block

    def triangle(self) -> Floats:
        """R of the QR factorisation of the whole working matrix, a block at a time."""
        width = self.parameters + 1
        # Combining as a tree keeps the rounding from growing with the number of blocks.
        parts = (triangle_of(self.rounded(rows)) for rows in self.row_blocks())
        top = reduce_as_tree(parts, lambda a, b: triangle_of(np.vstack([a, b])))
        return np.vstack([top, np.zeros((width - len(top), width))])

    def to_caller(self) -> tuple[Twofold, Ints]:
        """(M, e): the caller's coefficients are M @ the working ones, times 2**e for each row.

        The intercept comes first, and still lacks the centre of y.
        """
        if self.powers:
            matrix, unit = self.powers.to_powers()
            return matrix, self.y_shift.exponent - unit
        high, unit = np.eye(self.parameters), self.x_shift.exponent
        if self.intercept:
            high[0, 1:], unit = -self.x_shift.offset, np.insert(unit, 0, 0)
        return (high, np.zeros_like(high)), self.y_shift.exponent - unit
