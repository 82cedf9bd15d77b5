"""The rows that a report draws."""

from typing import NamedTuple

from sqerr.core.arrays import Floats


class Sample(NamedTuple):
    y_true: Floats
    y_pred: Floats
    baseline: Floats | None  # NaN where the baseline has no prediction
    weights: Floats | None
