"""What each kind of dependence is asked about, and what it answers."""

from typing import NamedTuple

import numpy as np

from sqerr.evaluation.figures import Figure
from sqerr.numerics.arrays import Floats, Ints, blocks, norms


class Spread(NamedTuple):
    """How uncertain a mean is. One entry for each group, or for each pair of models."""

    standard_error: Floats
    freedom: Floats
    units: Ints  # the rows, clusters or stretches of time. Fewer than two cannot be tested.
    skew: Floats  # of the mean: Σz³ / (Σz²)^1.5 over the units, or 0 where it is not kept


class Pairs(NamedTuple):
    """Differences between the figures of all rows: `figures[first[i]] − figures[second[i]]`."""

    figures: list[Figure]
    first: Ints
    second: Ints

    def lengths(self, columns: Floats) -> Floats:
        """The length of each pair's difference, given a column for each figure.

        A triangular factor has the same lengths in a few rows. Unlike a covariance matrix, it does
        not square the columns, so the difference between near twins keeps its digits.
        """
        factor = triangular_factor(columns).T
        return norms(factor[self.first] - factor[self.second])


Subject = Figure | Pairs


def triangular_factor(columns: Floats) -> Floats:
    factor = columns[:0]
    for rows in blocks(len(columns), 4096):
        factor = np.asarray(np.linalg.qr(np.vstack([factor, columns[rows]]), mode="r"))
    return factor


def ratio(top: Floats, bottom: Floats) -> Floats:
    """`top / bottom`, or 0 where `bottom` is 0."""
    return top / np.where(bottom > 0, bottom, np.inf)


def skewness(cubes: Floats, squares: Floats) -> Floats:
    return np.minimum(np.maximum(ratio(cubes, squares**1.5), -1.0), 1.0)
