"""Iteratively reweighted least squares, for any loss."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from sqerr.linear.lapack import finite
from sqerr.numerics.arrays import Floats, blocks

MAX_ITERATIONS = 500
_BLOCK = 4096


class RobustWeights(NamedTuple):
    """A robust loss gives each residual a weight."""

    weights: Floats
    cutoff: float  # the size of residual at which the loss changes its form


class Iteration(NamedTuple):
    """An iteration holds the state after one step of reweighted least squares."""

    moved: Floats  # the sum of the steps so far, as coordinates in the basis
    residuals: Floats
    weights: Floats  # of those residuals, as is the cutoff
    cutoff: float
    change: float  # how far the last step moved a row that counts

    def has_converged(self, rounding: float, tolerance: float = 1e-12) -> bool:
        """Return whether the last step was negligible beside the cutoff or the rounding."""
        return self.change <= tolerance * self.cutoff + rounding / 16


def reweighted(
    basis: Floats, residuals: Floats, weigh: Callable[[Floats], RobustWeights]
) -> Iterator[Iteration]:
    """Yield iterations for as long as the caller asks. `basis` must be well conditioned."""
    moved = np.zeros(basis.shape[1])
    weights, cutoff = weigh(residuals)
    while True:
        gram = np.zeros((len(moved), len(moved)))
        for rows in blocks(len(basis), _BLOCK):
            gram += basis[rows].T @ (basis[rows] * weights[rows, None])
        step = np.linalg.lstsq(finite(gram), finite((weights * residuals) @ basis))[0]
        shift = basis @ step
        change = float(np.abs(shift).max(where=weights > 0, initial=0.0))
        moved = moved + step
        residuals = residuals - shift
        weights, cutoff = weigh(residuals)
        yield Iteration(
            moved=moved, residuals=residuals, weights=weights, cutoff=cutoff, change=change
        )
