"""Rows that are all present several times, as after a join on a key that repeats.

Discrete data repeats rows by chance, so a repeat alone shows nothing. But chance gives uneven
counts, which are a mixture of Poisson's. Under no such mixture do over a third of the distinct rows
share one count above 1.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sqerr.evaluation.figures import Predictions
from sqerr.numerics.arrays import Ints
from sqerr.numerics.fingerprints import Hashes
from sqerr.numerics.runs import Runs

SIZE = 128
_BITS = 53  # JSON's numbers hold no more
_SHARE_BY_CHANCE = 1 / 3
_CHANCE = 1e-7


class RowCounts(NamedTuple):
    """How often the rows with the smallest hashes occur. It is the same however rows are split."""

    smallest: Ints
    counts: Ints

    @classmethod
    def of(cls, rows: Predictions) -> "RowCounts":
        hashes = rows.hashes
        # Sort only the hashes that can be among the smallest, unless too few of those differ.
        bar = 2**64 * 16 * SIZE // max(len(hashes), 1)
        if bar < 2**64:
            found = cls._of_hashes(hashes[hashes < bar])
            if len(found.counts) == SIZE:
                return found
        return cls._of_hashes(hashes)

    @classmethod
    def _of_hashes(cls, hashes: Hashes) -> "RowCounts":
        ordered = (hashes >> (64 - _BITS)).view(np.int64)
        ordered.sort()
        equal = Runs.of_sorted(ordered)
        return cls(ordered[equal.starts[:SIZE]], equal.sizes[:SIZE].copy())

    @classmethod
    def merge(cls, parts: Sequence["RowCounts"]) -> "RowCounts":
        hashes = np.concatenate([part.smallest for part in parts])
        distinct, codes = np.unique(hashes, return_inverse=True)
        counts = np.bincount(codes, np.concatenate([part.counts for part in parts]))
        return cls(distinct[:SIZE], counts[:SIZE].astype(np.int64))

    @property
    def copies(self) -> int:
        """How many times most rows are present, or 1 where chance could explain the repeats."""
        from scipy.special import bdtrc

        if self.counts.max(initial=1) == 1:
            return 1
        counts, rows_with = np.unique(self.counts, return_counts=True)
        chance = bdtrc(rows_with.max() - 1, len(self.counts), _SHARE_BY_CHANCE)
        return int(counts[rows_with.argmax()]) if chance < _CHANCE else 1
