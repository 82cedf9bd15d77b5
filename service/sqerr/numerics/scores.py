"""MSE and its relatives. Every score, of rows, streams or summaries, is finished from here."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from sqerr.numerics import double_double
from sqerr.numerics.arrays import BLOCK, SMALLEST, Floats, Ints, blocks, representable
from sqerr.numerics.error_sums import ErrorSums, sum_errors
from sqerr.numerics.moments import (
    Moments,
    Quantity,
    accumulate,
    accumulate_groups,
    concatenate,
    pool,
)
from sqerr.numerics.runs import Runs

_SLAB_COLUMNS = 256


class ErrorScores(NamedTuple):
    """These are the scores of one output, or of all together."""

    mse: float
    rmse: float
    sse: float
    mae: float
    max_error: float
    mean_error: float
    r2: float | None  # None for a constant target


class ErrorMoments(NamedTuple):
    """These moments hold all that the scores need, and merge. Each output has an entry."""

    target: Moments
    error: Moments
    absolute: Moments
    squared: Moments

    @classmethod
    def of(cls, y_true: Floats, y_pred: Floats, weights: Floats | None) -> "ErrorMoments":
        """Return the moments of vectors, or of matrices with a column for each output."""
        if not len(y_true):
            return cls(Moments.empty(2), Moments.empty(2), Moments.empty(1), Moments.empty(1))
        if y_true.ndim == 2 and y_true.shape[1] > _SLAB_COLUMNS:
            slabs = blocks(y_true.shape[1], _SLAB_COLUMNS)
            return cls._joined([cls.of(y_true[:, s], y_pred[:, s], weights) for s in slabs])
        return cls._of_sums(sum_errors(y_true.T, y_pred.T, weights), y_true, y_pred, weights)

    @classmethod
    def of_cells(
        cls, y_true: Floats, y_pred: Floats, weights: Floats | None, outputs: Ints
    ) -> "ErrorMoments":
        """Return the moments of each output that occurs in `outputs`, which has each cell's."""
        error = y_true - y_pred
        quantities = {
            "target": Quantity(y_true),
            "error": Quantity(y_true, minus=y_pred),
            "absolute": Quantity(np.abs(error), order=1, exact=False),
            "squared": Quantity(error * error, order=1, exact=False),
        }
        return cls(**accumulate_groups(quantities, weights, outputs, int(outputs.max()) + 1))

    @classmethod
    def _of_sums(
        cls, sums: ErrorSums, y_true: Floats, y_pred: Floats, weights: Floats | None
    ) -> "ErrorMoments":
        # Summed exactly, as the errors may yet cancel against those of other rows or outputs.
        # Rounding them first would also blur a spread on an offset.
        error = _accumulate_columns(y_true, y_pred, weights)
        if y_true.ndim == 1 and sums.mean_error_is_sound():
            # The same mean, split so that its high part has the very bits that `score` gives.
            high = np.array([sums.signed / sums.weight])
            error.mean, error.mean_low = high, (error.mean - high) + error.mean_low
        if np.asarray(sums.target_is_centred()).all():
            target = _target(y_true, sums, error.count)
        else:
            target = _accumulate_columns(y_true, None, weights)
        absolute = _of_mean(sums.absolute / sums.weight, error.largest, sums, error.count)
        squared = _of_mean(sums.squared / sums.weight, error.largest**2, sums, error.count)
        return cls(target, error, absolute, squared)

    @classmethod
    def _joined(cls, parts: Sequence["ErrorMoments"]) -> "ErrorMoments":
        return cls(*(concatenate(moments) for moments in zip(*parts, strict=True)))

    def merged(self, other: "ErrorMoments", outputs: Ints) -> "ErrorMoments":
        """Return the moments with more rows. `outputs` has that of each entry, its own first."""
        return self._joined([self, other]).pooled(outputs)

    def pooled(self, keys: Ints | None = None) -> "ErrorMoments":
        """Merge the entries that share a key, or all of them."""
        return ErrorMoments(*(pool(moments, keys) for moments in self))

    def scores(self) -> list[ErrorScores]:
        """Return the scores of each entry."""
        mse, largest = self.squared.mean, self.error.largest
        representable(float(mse.max()), nonzero=bool(largest.any()))
        sse = np.ldexp(mse * self.squared.weight, self.squared.weight_exponent)
        unit = self.target.exponent
        unexplained = np.ldexp(mse, -2 * unit)
        if mse.min() < SMALLEST:
            # The squares of one small output can underflow where its scaled moments do not.
            scaled = self.error.variance_in(unit) + np.ldexp(self.error.mean, -unit) ** 2
            unexplained = np.where(mse < SMALLEST, scaled, unexplained)
        variance = self.target.variance_in(unit)
        columns = mse, sse, self.absolute.mean, largest, self.error.mean, unexplained, variance
        return [_scores(*row) for row in np.array(columns).T.tolist()]

    def overall_and_outputs(self) -> tuple[ErrorScores, list[ErrorScores]]:
        """Return the scores of all values together, and those of each entry."""
        outputs = self.scores()
        if len(outputs) == 1:
            return outputs[0], outputs
        r2 = [output.r2 for output in outputs if output.r2 is not None]
        mean_r2 = math.fsum(r2) / len(r2) if len(r2) == len(outputs) else None
        return self.pooled().scores()[0]._replace(r2=mean_r2), outputs


def score(y_true: Floats, y_pred: Floats, weights: Floats | None) -> ErrorScores:
    """Return the scores of vectors that merge with nothing, and so seldom need moments."""
    sums = sum_errors(y_true, y_pred, weights)
    if not (sums.mean_error_is_sound() and sums.target_is_centred()):
        return ErrorMoments._of_sums(sums, y_true, y_pred, weights).scores()[0]
    mse = representable(sums.squared / sums.weight, nonzero=True)
    return _scores(
        mse=mse,
        sse=math.ldexp(mse * sums.weight, sums.weight_exponent),
        mae=sums.absolute / sums.weight,
        max_error=float(sums.largest_error),
        mean_error=sums.signed / sums.weight,
        unexplained=mse,
        variance=sums.target_variance(),
    )


def psnr(mse: float, data_range: float | None) -> float | None:
    """Return the peak signal-to-noise ratio in decibels, or None where it is undefined."""
    return 20 * math.log10(data_range) - 10 * math.log10(mse) if mse and data_range else None


def _scores(
    mse: float,
    sse: float,
    mae: float,
    max_error: float,
    mean_error: float,
    unexplained: float,
    variance: float,
) -> ErrorScores:
    """`unexplained` and `variance` are the MSE and the target's variance, in any one unit."""
    r2 = 1 - unexplained / variance if variance else None
    return ErrorScores(mse, math.sqrt(mse), sse, mae, max_error, mean_error, r2)


def _of_mean(mean: Any, largest: Floats, sums: ErrorSums, count: Ints) -> Moments:
    weight, weight_low, high, low = np.zeros((4, len(count)))
    weight[:], high[:] = sums.weight, mean
    exponent = np.array([sums.weight_exponent] * len(count))
    return Moments(count, weight, weight_low, exponent, high, low, largest)


def _target(y_true: Floats, sums: ErrorSums, count: Ints) -> Moments:
    mean, mean_low = double_double.two_sum(sums.pivot, sums.shift / sums.weight)
    largest = np.maximum.reduce(np.abs(y_true), keepdims=True).ravel()
    target = _of_mean(mean, largest, sums, count)
    target.mean_low += mean_low
    target.second = np.ldexp(sums.target_variance(), -2 * target.exponent)
    return target


def _accumulate_columns(values: Floats, minus: Floats | None, weights: Floats | None) -> Moments:
    """The exact moments of a vector, or of each column."""
    if values.ndim == 1:
        return accumulate(values, weights, minus=minus)
    rows, columns = values.shape
    parts = [
        accumulate(
            values[block].T.ravel(),
            None if weights is None else np.tile(weights[block], columns),
            Runs.equal(columns, block.stop - block.start),
            minus=None if minus is None else minus[block].T.ravel(),
        )
        for block in blocks(rows, BLOCK // columns)
    ]
    return pool(concatenate(parts), np.tile(np.arange(columns), len(parts)))
