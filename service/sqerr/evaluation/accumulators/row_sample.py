"""A sample of the rows' hashes, to see that two summaries hold some of the same rows."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from typing_extensions import TypedDict

from sqerr.evaluation.accumulators.base import Accumulator, GroupedRows, Reading, Regrouping
from sqerr.evaluation.accumulators.records import Count, Entries, Json
from sqerr.evaluation.losses import CANDIDATE
from sqerr.numerics.arrays import Ints
from sqerr.numerics.fingerprints import hash_rows

SIZE = 256
_FEWEST_SHARED = 5  # distinct targets, and distinct errors: constant ones agree by chance
_AGREEING = 0.9


class RowSampleRecord(TypedDict):
    """The entries rise, and may repeat."""

    smallest: Entries[Count]


@dataclass(frozen=True)
class RowSample(Accumulator):
    """The rows with the smallest keys, so that all summaries sample alike.

    An entry has 37 bits of the row's key, which is a hash of its prediction, time and labels. Then
    come 8 bits of a hash of its target, and 8 of its error.
    """

    key = "row_sample"
    record_type = RowSampleRecord

    smallest: Ints

    @classmethod
    def add(cls, grouped: GroupedRows) -> Self | None:
        rows = grouped.rows
        if not (rows.is_shard and grouped.is_whole):
            return None
        y_pred = rows.losses.models[CANDIDATE]
        keys = hash_rows([y_pred, *rows.context])
        at = np.flatnonzero(keys <= (2**64 - 1) * 2 * SIZE // max(len(keys), 2 * SIZE))
        if len(at) < min(SIZE, len(keys)):  # few distinct keys are not spread evenly
            at = np.arange(len(keys))
        y_true = rows.losses.y_true[at]
        target, error = (hash_rows([each]) >> 56 for each in (y_true, y_true - y_pred[at]))
        entries = keys[at] >> 27 << 16 | target << 8 | error
        return cls(np.sort(entries)[:SIZE].astype(np.int64))

    @classmethod
    def merge(cls, parts: Sequence[Self], regroupings: Sequence[Regrouping]) -> Self:
        return cls(np.sort(np.concatenate([part.smallest for part in parts]))[:SIZE])

    def to_record(self) -> Json:
        return {"smallest": self.smallest}

    @classmethod
    def from_record(cls, record: RowSampleRecord, reading: Reading) -> Self:
        return cls(np.sort(np.array(record["smallest"], np.int64)))

    def share_in(self, other: "RowSample") -> float:
        """Return about what share of these rows the other has too, or 0 if chance explains it.

        Other rows can have the same key, as where an item's forecast stays the same from day to
        day. But only the same rows nearly always have the same target too.
        """
        full = [each.smallest[-1] for each in (self, other) if len(each.smallest) >= SIZE]
        own = self.smallest[self.smallest < min(full, default=2**53)]
        matched = own[np.isin(own >> 16, other.smallest >> 16)]
        shared = np.intersect1d(_unrepeated(matched), _unrepeated(other.smallest))
        variety = min(len(np.unique(each & 255)) for each in (shared, shared >> 8))
        if variety < _FEWEST_SHARED or len(shared) < _AGREEING * len(matched):
            return 0.0
        return len(shared) / len(own)


def likely_pairs(samples: Mapping[int, RowSample]) -> list[tuple[int, int]]:
    """Return the numbers of samples that share several entries, without trying every pair."""
    counts: Counter[tuple[int, int]] = Counter()
    last_with: dict[int, int] = {}
    for number, sample in samples.items():
        entries = _unrepeated(sample.smallest).tolist()
        counts.update((last_with[entry], number) for entry in last_with.keys() & entries)
        last_with |= dict.fromkeys(entries, number)
    return sorted(pair for pair, count in counts.items() if count >= _FEWEST_SHARED)


def _unrepeated(entries: Ints) -> Ints:
    """Return the entries that occur once. A common row would be in any other summary too."""
    distinct, counts = np.unique(entries, return_counts=True)
    return np.asarray(distinct[counts == 1])
