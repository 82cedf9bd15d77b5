"""A solved least-squares problem, in its working basis."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sqerr.linear.design import Design, Observations
from sqerr.linear.rank import ColumnRank
from sqerr.numerics import double_double
from sqerr.numerics.arrays import Floats, Ints
from sqerr.numerics.double_double import DoubleDouble


class Projection(NamedTuple):
    """A projection splits rows into their orthonormal coordinates and their residuals."""

    basis: Floats  # the rows, in columns that are orthonormal under the fit's weights
    residuals: Floats


@dataclass(frozen=True)
class Solution:
    """All the figures of a solution are in working units."""

    design: Design
    coefficients: DoubleDouble  # zero for the columns that are not kept
    sse: float
    transform: Floats  # T, with a row for every column and a column for every kept one
    polish: Floats  # the working columns @ T @ polish are orthonormal
    rank: ColumnRank
    reach: float  # the length of the terms that cancel in the residuals
    in_float64: bool  # which is then also enough for the residuals and the orthonormal columns

    def project(self, observations: Observations, *, roughly: bool = False) -> Projection:
        """Project the rows on the fit. `roughly` keeps to float64, whatever digits that costs."""
        product: Floats
        if roughly or self.in_float64:
            product = (self._projector[0].T @ self.design.rounded(observations).T).T
        else:
            product = double_double.matmul(self.design.exact(observations), self._projector)[0]
        basis = product[:, :-1] @ self.polish if self.is_polished else product[:, :-1]
        return Projection(basis, product[:, -1])

    def weighted(self, rows: slice | Ints, *, roughly: bool = False) -> Projection:
        """Project the fit's own rows, each times the root of its weight."""
        projection = self.project(self.design.observations[rows], roughly=roughly)
        if self.design.weights is None:
            return projection
        root = np.sqrt(self.design.weights[rows])
        return Projection(projection.basis * root[:, None], projection.residuals * root)

    @cached_property
    def is_polished(self) -> bool:
        """Return whether the columns are so near to dependent that T needed a polish."""
        return not np.array_equal(self.polish, np.eye(len(self.polish)))

    @cached_property
    def _projector(self) -> DoubleDouble:
        """The working matrix times this is [columns @ T, residuals]."""
        high, low = np.zeros((2, len(self.transform) + 1, len(self.polish) + 1))
        high[:-1, :-1] = self.transform
        high[:-1, -1], low[:-1, -1] = -self.coefficients[0], -self.coefficients[1]
        high[-1, -1] = 1.0
        return high, low
