"""The smallest hashes of some values: a sample that is the same however the values were split."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sqerr.numerics.arrays import Ints
from sqerr.numerics.fingerprints import Hashes
from sqerr.numerics.runs import distinct

SIZE = 256
_BITS = 53  # JSON's numbers hold no more


class HashSample(NamedTuple):
    smallest: Ints
    has_repeats: bool  # any within one part, or one of the sample in two parts

    @classmethod
    def of(cls, hashes: Hashes) -> "HashSample":
        ordered = distinct(hashes)
        smallest = ordered[:SIZE] >> np.uint64(64 - _BITS)
        return cls(smallest.astype(np.int64), has_repeats=len(ordered) < len(hashes))

    @classmethod
    def merge(cls, parts: Sequence["HashSample"]) -> "HashSample":
        hashes = np.concatenate([part.smallest for part in parts])
        ordered, counts = np.unique(hashes, return_counts=True)
        has_repeats = any(part.has_repeats for part in parts) or (counts[:SIZE] > 1).any()
        return cls(ordered[:SIZE], bool(has_repeats))

    @property
    def distinct(self) -> float:
        """The number of distinct values: exact below `SIZE`, and within about 6% beyond."""
        if len(self.smallest) < SIZE:
            return len(self.smallest)
        return (SIZE - 1) * 2.0**_BITS / max(int(self.smallest[-1]), 1)
