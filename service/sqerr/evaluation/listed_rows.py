"""The few rows that an answer lists: the worst, and those that lost most against the baseline."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from sqerr.evaluation.figures import ABSOLUTE, DIFFERENCE, Predictions
from sqerr.numerics.arrays import Floats, Ints

_FEW = 256


class ListedRow(NamedTuple):
    row: int
    row_id: str | None
    source: str | None
    y_true: float
    y_pred: float
    weight: float
    baseline: float | None
    segments: dict[str, str | None]

    @property
    def severity(self) -> float:
        return math.sqrt(self.weight) * abs(self.y_true - self.y_pred)

    @property
    def squared(self) -> float:
        error = self.y_true - self.y_pred
        return error * error

    @property
    def loss(self) -> float:
        """Its weighted squared error, less the baseline's."""
        if self.baseline is None:
            return 0.0
        errors = (self.y_true - self.y_pred) + (self.y_true - self.baseline)
        return self.weight * (errors * (self.baseline - self.y_pred))


def worst_first(rows: Iterable[ListedRow]) -> list[ListedRow]:
    return sorted(rows, key=lambda row: (-row.severity, row.source or "", row.row))


def most_regressed_first(rows: Iterable[ListedRow]) -> list[ListedRow]:
    return sorted(rows, key=lambda row: (-row.loss, row.source or "", row.row))


def worst_positions(rows: Predictions, count: int) -> Ints:
    errors = rows.values(ABSOLUTE)
    return _highest(errors if rows.weights is None else errors * np.sqrt(rows.weights), count)


def regressed_positions(rows: Predictions, count: int) -> Ints:
    if rows.baseline is None:
        return np.arange(0)
    loss = np.fmax(rows.values(DIFFERENCE), 0.0)  # also where the baseline is missing
    if rows.weights is not None:
        loss *= rows.weights
    positions = _highest(loss, count)
    return positions[loss[positions] > 0]


def _highest(values: Floats, count: int) -> Ints:
    """The positions of the highest values, in no order. Among equals, the first."""
    if not 0 < count < len(values):
        return np.arange(min(count, len(values)))
    if len(values) <= _FEW:
        return (-values).argsort(kind="stable")[:count]
    # A sample sets a bar that few values reach, so that few need sorting.
    sample = values[:: max(min(len(values) // count, 32), 1)]
    candidates = np.flatnonzero(values >= np.partition(sample, -count)[-count])
    return candidates[np.argsort(-values[candidates], kind="stable")[:count]]
