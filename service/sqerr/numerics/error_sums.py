"""The one pass over a model's rows that its scores come from.

Pairwise sums of terms that have one sign keep their digits as they are. Two of the sums here have
both signs, and `ErrorSums` says where those cancel too far to be used.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from sqerr.numerics.arrays import SMALL_BLOCK, Floats, blocks, weight_exponent


class ErrorSums(NamedTuple):
    """The sums are of e = y_true − y_pred and d = y_true − pivot, with arrays for a matrix."""

    weight: float  # Σ w, with w in units of 2**weight_exponent
    weight_exponent: int
    pivot: Any  # near the mean of y_true
    largest_error: Any
    signed: Any  # Σ w e
    shift: Any  # Σ w d
    absolute: Any  # Σ w |e|
    squared: Any  # Σ w e²
    target_squared: Any  # Σ w d²

    def target_variance(self) -> Any:
        """Return the variance of y_true."""
        shift = self.shift / self.weight
        return self.target_squared / self.weight - shift * shift

    def target_is_centred(self) -> Any:
        """Return whether the pivot is within a deviation of the mean, with squares in range."""
        is_near = 2 * self.shift * self.shift < self.weight * self.target_squared
        return is_near & (self.target_squared > 1e-280) & (self.target_squared < 1e280)

    def mean_error_is_sound(self) -> Any:
        """Return whether the plain sum of the errors is good enough for their mean.

        It is not where they cancel, as rounding may then move it by more than 1e-14 of itself. Nor
        is it where they are all but equal, as their spread is then no larger than that.
        """
        square = self.signed * self.signed
        return (square > 1e-4 * self.squared) & (square < 0.999999 * self.weight * self.squared)


def sum_errors(y_true: Floats, y_pred: Floats, weights: Floats | None) -> ErrorSums:
    """Sum vectors, or matrices with a row for each output, as NumPy adds only rows pairwise."""
    *outputs, length = y_true.shape
    sample = y_true[..., :: length // 16 + 1]
    pivot = np.add.reduce(sample, -1) / sample.shape[-1]
    exponent = weight_exponent(weights)
    size = min(length, SMALL_BLOCK // pivot.size)
    terms = np.empty((5, *outputs, size))  # e, d, |e|, e², d²
    peaks, sums, totals = [], [], []
    for block in blocks(length, size):
        if block.stop - block.start < size:
            terms = terms[..., : length % size]
        y = y_true[..., block]
        error = np.subtract(y, y_pred[..., block], terms[0])
        np.subtract(y, pivot[..., None], terms[1])
        peaks.append(np.maximum.reduce(np.abs(error, terms[2]), -1))
        np.square(terms[:2], terms[3:])
        if weights is not None:
            scaled = weights[block] * 2.0**-exponent
            terms *= scaled
            totals.append(np.add.reduce(scaled))
        sums.append(np.add.reduce(terms, -1))
    weight = length if weights is None else math.fsum(totals)
    largest = peaks[0] if len(peaks) == 1 else np.max(peaks, axis=0)
    summed = sums[0] if len(sums) == 1 else np.stack(sums, axis=-1).sum(axis=-1)
    # Python's own floats are quicker than NumPy's.
    return ErrorSums(weight, exponent, pivot, largest, *(summed if outputs else summed.tolist()))
