"""Rows in rising order of prediction, as an isotonic fit needs them."""

from typing import NamedTuple

import numpy as np

from sqerr.numerics.arrays import SMALLEST, Floats, unit_scale
from sqerr.numerics.runs import Runs, rising_order


class OrderedRows(NamedTuple):
    y_true: Floats
    y_pred: Floats
    weights: Floats | None
    shares: Floats | None  # of the total weight, and never 0
    ties: Runs  # of equal predictions

    @classmethod
    def of(cls, y_true: Floats, y_pred: Floats, weights: Floats | None) -> "OrderedRows":
        order, y_pred = rising_order(y_pred)
        shares = None
        if weights is not None:
            weights = weights.take(order)
            shares = weights * unit_scale(weights.max())
            shares /= shares.sum()
            np.maximum(shares, SMALLEST, out=shares)
        return cls(y_true.take(order), y_pred, weights, shares, Runs.of_sorted(y_pred))

    @property
    def has_ties(self) -> bool:
        return len(self.ties) < self.ties.length
