"""Weighted sums of terms that are worked out a block at a time."""

import math

import numpy as np

from sqerr.numerics.arrays import Bools, Floats, weight_exponent


class BlockSums:
    """Sums are pairwise, and right to about 1e-16 of the sum of their terms' magnitudes."""

    def __init__(self, weights: Floats | None) -> None:
        self._weights = weights
        self._exponent = weight_exponent(weights)
        self._totals: list[float] = []  # of each block's weights
        self._sums: list[list[float]] = []

    def add(self, rows: slice, *terms: Floats | Bools) -> None:
        """Add a block. Each term has a value for each of these rows."""
        if self._weights is None:
            self._totals.append(rows.stop - rows.start)
            self._sums.append([_sum(term) for term in terms])
        else:
            weights = self._weights[rows] * 2.0**-self._exponent
            self._totals.append(_sum(weights))
            self._sums.append([_sum(term * weights) for term in terms])

    def means(self) -> list[float]:
        """Return the weighted mean of each term."""
        weight = math.fsum(self._totals)
        sums = np.array(self._sums, order="F").sum(axis=0)
        return [total / weight for total in sums.tolist()]

    def times_weight(self, mean: float) -> float:
        """Return the weighted sum that has this mean."""
        return math.ldexp(mean * math.fsum(self._totals), self._exponent)


def _sum(values: Floats | Bools) -> float:
    return float(np.count_nonzero(values) if values.dtype == bool else np.add.reduce(values))
