"""The rows that a report draws."""

from typing import NamedTuple

import numpy as np

from sqerr.numerics.arrays import Floats, Ints
from sqerr.numerics.fingerprints import Hashes, hash_rows
from sqerr.numerics.runs import take

SIZE = 5_000


class Sample(NamedTuple):
    y_true: Floats
    y_pred: Floats
    baseline: Floats | None  # NaN where the baseline has no prediction
    weights: Floats | None

    def chosen(self, rows: Ints) -> "Sample":
        """Copies of those rows."""
        y_true, y_pred, baseline, weights = self
        return Sample(y_true[rows], y_pred[rows], take(baseline, rows), take(weights, rows))


class Draw(NamedTuple):
    """Each row draws a lot, and the lowest lots win. So batches choose what the whole would."""

    sample: Sample
    lots: Hashes

    @classmethod
    def of(cls, rows: Sample, numbers: Ints) -> "Draw":
        """Return the winners among rows that have these numbers in their file."""
        return cls(rows, lots_of(numbers, rows.y_true))._winners()

    def followed_by(self, later: "Draw") -> "Draw":
        first, second = self.sample, later.sample
        rows = Sample(
            y_true=np.append(first.y_true, second.y_true),
            y_pred=np.append(first.y_pred, second.y_pred),
            baseline=_appended(first.baseline, second.baseline),
            weights=_appended(first.weights, second.weights),
        )
        return Draw(rows, np.append(self.lots, later.lots))._winners()

    def _winners(self) -> "Draw":
        """Copies of them, in their order."""
        lots = self.lots
        # Hashes are spread evenly, so about twice as many as are needed lie below this bar.
        at = np.flatnonzero(lots <= (2**64 - 1) * 2 * SIZE // max(len(lots), 2 * SIZE))
        if len(at) > SIZE:
            low = lots[at]
            at = at[low <= np.partition(low, SIZE - 1)[SIZE - 1]][:SIZE]
        return Draw(self.sample.chosen(at), self.lots[at])


def lots_of(numbers: Ints, y_true: Floats) -> Hashes:
    """Return each row's lot, from its number in its file. The target makes files draw apart."""
    return hash_rows([numbers.astype(np.int64, copy=False).view(np.uint64), y_true])


def _appended(first: Floats | None, second: Floats | None) -> Floats | None:
    return None if first is None or second is None else np.append(first, second)
