"""MSE and its relatives."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sqerr.core.arrays import BLOCK, Floats, Ints, blocks, representable
from sqerr.core.moments import Moments, accumulate, concatenate, pool
from sqerr.core.runs import Runs

_SLAB_COLUMNS = 1024
_PLAIN_BLOCK = BLOCK // 4


class Scores(NamedTuple):
    mse: float
    rmse: float
    sse: float
    mae: float
    max_error: float
    mean_error: float
    r2: float | None  # None for a constant target


def error_moments(
    y_true: Floats, y_pred: Floats, weights: Floats | None, runs: Runs | None = None
) -> Moments:
    """The moments of the exact errors. Rounding them first would blur a spread on an offset."""
    return accumulate(y_true, weights, runs, minus=y_pred)


@dataclass(frozen=True)
class ErrorMoments:
    """All that the scores need, in a form that merges."""

    target: Moments
    error: Moments
    absolute: Moments
    squared: Moments

    @classmethod
    def of(
        cls, y_true: Floats, y_pred: Floats, weights: Floats | None, runs: Runs | None = None
    ) -> "ErrorMoments":
        error = y_true - y_pred
        return cls(
            accumulate(y_true, weights, runs),
            error_moments(y_true, y_pred, weights, runs),
            accumulate(np.abs(error), weights, runs, order=1),
            accumulate(error * error, weights, runs, order=1),
        )

    def pooled(self) -> "ErrorMoments":
        return ErrorMoments(*map(pool, (self.target, self.error, self.absolute, self.squared)))

    def scores(self) -> list[Scores]:
        """One for each group."""
        mse, largest = self.squared.mean, self.error.largest
        representable(float(mse.max()), nonzero=bool(largest.any()))
        sse = np.ldexp(mse * self.squared.weight, self.squared.weight_exponent)
        unit = self.target.exponent
        variance = self.target.variance_in(unit)
        # Taken from the scaled moments, as the squares of one small column may have underflowed.
        unexplained = self.error.variance_in(unit) + np.ldexp(self.error.mean, -unit) ** 2
        r2 = np.where(variance > 0, 1 - unexplained / np.where(variance > 0, variance, 1), np.nan)
        columns = mse, np.sqrt(mse), sse, self.absolute.mean, largest, self.error.mean
        return [
            Scores._make([*row, None if math.isnan(last) else last])
            for *row, last in np.column_stack([*columns, r2]).tolist()
        ]


def score(y_true: Floats, y_pred: Floats, weights: Floats | None) -> Scores:
    quick = _score_plainly(y_true, y_pred) if weights is None else None
    return quick or score_columns(y_true[:, None], y_pred[:, None], weights)[1][0]


def score_columns(
    y_true: Floats, y_pred: Floats, weights: Floats | None
) -> tuple[Scores, list[Scores]]:
    """The pooled scores of a matrix, and those of each column."""
    columns = y_true.shape[1]
    each: list[Scores] = []
    pooled = []
    for slab in blocks(columns, _SLAB_COLUMNS):
        moments = _column_moments(y_true[:, slab], y_pred[:, slab], weights)
        each += moments.scores()
        pooled.append(moments.pooled())
    r2 = [column.r2 for column in each if column.r2 is not None]
    mean_r2 = math.fsum(r2) / columns if len(r2) == columns else None
    return _merge(pooled).scores()[0]._replace(r2=mean_r2), each


def _column_moments(y_true: Floats, y_pred: Floats, weights: Floats | None) -> ErrorMoments:
    rows, columns = y_true.shape

    def of_block(block: slice) -> ErrorMoments:
        tiled = None if weights is None else np.tile(weights[block], columns)
        flat = y_true[block].T.ravel(), y_pred[block].T.ravel()
        return ErrorMoments.of(*flat, tiled, Runs.equal(columns, block.stop - block.start))

    parts = [of_block(block) for block in blocks(rows, 4 * BLOCK // columns)]
    return _merge(parts, np.tile(np.arange(columns), len(parts)))


def _merge(parts: list[ErrorMoments], keys: Ints | None = None) -> ErrorMoments:
    by_quantity = zip(*((p.target, p.error, p.absolute, p.squared) for p in parts), strict=True)
    return ErrorMoments(*(pool(concatenate(moments), keys) for moments in by_quantity))


def psnr(mse: float, data_range: float | None) -> float | None:
    return 20 * math.log10(data_range) - 10 * math.log10(mse) if mse and data_range else None


def _score_plainly(y_true: Floats, y_pred: Floats) -> Scores | None:
    """The common case in a third of the passes, or None where plain sums might lose digits."""
    n = len(y_true)
    sample = y_true[:: n // 16 + 1].tolist()
    pivot = sum(sample) / len(sample)
    scratch, sums, largest = np.empty((5, min(n, _PLAIN_BLOCK))), [], 0.0
    for start in range(0, n, _PLAIN_BLOCK):
        y = y_true[start : start + _PLAIN_BLOCK]
        terms = scratch[:, : len(y)]  # e, y − pivot, |e|, and the squares of the first two
        np.subtract(y, y_pred[start : start + _PLAIN_BLOCK], terms[0])
        np.subtract(y, pivot, terms[1])
        sizes = np.abs(terms[0], terms[2])
        largest = max(largest, float(sizes[sizes.argmax()]))
        np.square(terms[:2], terms[3:])
        sums.append(np.add.reduce(terms, 1).tolist())
        if not sums[-1][3] + sums[-1][4] < 1e280:
            return None
    totals = sums[0] if len(sums) == 1 else map(math.fsum, zip(*sums, strict=True))
    signed, shift, absolute, sse, squares = totals
    spread = squares - shift * shift / n
    in_range = sse > 1e-280 and spread > 1e-280
    if not (in_range and spread > squares / 2 and signed * signed > sse * 1e-4):
        return None
    mse = sse / n
    return Scores(mse, math.sqrt(mse), sse, absolute / n, largest, signed / n, 1 - sse / spread)
