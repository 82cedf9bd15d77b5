"""Recognise the same rows again, in any order and however they were split into batches."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sqerr.numerics.arrays import BLOCK, Floats, blocks
from sqerr.numerics.runs import Runs

Hashes = NDArray[np.uint64]

# Unrelated rows match in this many digits too seldom for it ever to be seen.
_TELLING_DIGITS = 16
_ROWS_LOOKED_AT = 16_384
_SEED = 0x9E3779B97F4A7C15


class Fingerprint(NamedTuple):
    """A fingerprint identifies a set of rows, whatever their order."""

    digest: int  # the sum of the rows' hashes, modulo 2**64
    rows: int
    is_telling: bool  # whether other rows could not be equal to these by chance

    @classmethod
    def of(cls, hashes: Hashes, target: Floats) -> "Fingerprint":
        """Return the fingerprint of the rows that have these hashes and targets."""
        return cls(int(hashes.sum()), len(hashes), _digits_in(hashes, target) >= _TELLING_DIGITS)

    def plus(self, other: "Fingerprint") -> "Fingerprint":
        """Return the fingerprint of both sets of rows together."""
        digest = (self.digest + other.digest) % 2**64
        return Fingerprint(digest, self.rows + other.rows, self.is_telling or other.is_telling)


def hash_rows(columns: Sequence[Floats | Hashes], earlier: Hashes | None = None) -> Hashes:
    """Return a hash of each row. Summaries store sums of these, so the function never changes.

    `earlier` has the hashes of any columns that come before these.
    """
    hashes = np.full(len(columns[0]), _SEED, np.uint64) if earlier is None else earlier.copy()
    for rows in blocks(len(hashes), BLOCK // 2):
        state = hashes[rows]
        for column in columns:
            state ^= _bits(column[rows])
            # This is the finaliser of SplitMix64.
            state ^= state >> 30
            state *= 0xBF58476D1CE4E5B9
            state ^= state >> 27
            state *= 0x94D049BB133111EB
            state ^= state >> 31
    return hashes


def _bits(values: Floats | Hashes) -> Hashes:
    if values.dtype == np.uint64:
        return values.view(np.uint64)
    plain = values + 0.0  # -0.0 is 0.0
    if math.isnan(plain[plain.argmax()]):
        plain[np.isnan(plain)] = np.nan  # every NaN is one missing value
    return plain.view(np.uint64)


def _digits_in(hashes: Hashes, target: Floats) -> float:
    """Roughly how many digits another sample of such rows would have to match, up to enough.

    Each distinct row gives those of its target, up to four, and half of those of its count.
    """
    looked_at = hashes[:_ROWS_LOOKED_AT]
    ordered = np.sort(looked_at)
    equal = Runs.of_sorted(ordered)
    digits = 0.0
    for start, count in zip(equal.starts[:_TELLING_DIGITS], equal.sizes, strict=False):
        if digits >= _TELLING_DIGITS:
            break
        first = (looked_at == ordered[start]).argmax()
        significant = f"{abs(target[first]):.3e}".partition("e")[0].replace(".", "").rstrip("0")
        digits += max(len(significant), 1) + math.log10(count) / 2
    return digits
