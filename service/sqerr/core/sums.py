"""Weighted sums of terms that are worked out a block at a time."""

import math

import numpy as np

from sqerr.core.arrays import Bools, Floats, weight_exponent


class BlockSums:
    """Pairwise sums. Each is right to about 1e-16 of the sum of its terms' magnitudes."""

    def __init__(self, weights: Floats | None) -> None:
        self._weights = weights
        self._exponent = weight_exponent(weights)
        self._blocks: list[list[float]] = []  # each block's weight, and then its sums

    def add(self, rows: slice, *terms: Floats | Bools) -> None:
        """Each term has a value for each of these rows."""
        if self._weights is None:
            self._blocks.append([rows.stop - rows.start, *map(_sum, terms)])
        else:
            weights = self._weights[rows] * 2.0**-self._exponent
            self._blocks.append([_sum(weights), *(_sum(term * weights) for term in terms)])

    def means(self) -> list[float]:
        weight, *sums = np.array(self._blocks, order="F").sum(axis=0).tolist()
        return [total / weight for total in sums]

    def times_weight(self, mean: float) -> float:
        """The weighted sum that has this mean."""
        weight = math.fsum(block[0] for block in self._blocks)
        return math.ldexp(mean * weight, self._exponent)


def _sum(values: Floats | Bools) -> float:
    return float(np.count_nonzero(values) if values.dtype == bool else np.add.reduce(values))
