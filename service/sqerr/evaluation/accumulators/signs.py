"""How many rows the candidate won and lost against the baseline, for the sign test."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from typing_extensions import TypedDict

from sqerr.evaluation.accumulators.base import (
    Accumulator,
    GroupedRows,
    Reading,
    Regrouping,
    added_up,
)
from sqerr.evaluation.accumulators.records import Count, Entries, Json, require
from sqerr.evaluation.losses import DIFFERENCE
from sqerr.numerics.arrays import Ints


class SignsRecord(TypedDict):
    """Each list has an entry for each group."""

    won: Entries[Count]
    lost: Entries[Count]


@dataclass(frozen=True)
class Signs(Accumulator):
    """The rows of each group in which the candidate's error is the smaller, and the larger."""

    key = "signs"
    record_type = SignsRecord

    won: Ints
    lost: Ints

    @classmethod
    def add(cls, grouped: GroupedRows) -> Self | None:
        if DIFFERENCE not in grouped.moments:  # no baseline, or a ranking
            return None
        difference = grouped.rows.losses.values(DIFFERENCE)
        return cls(
            won=grouped.count_where(difference < 0), lost=grouped.count_where(difference > 0)
        )

    @classmethod
    def merge(cls, parts: Sequence[Self], regroupings: Sequence[Regrouping]) -> Self:
        won = added_up([part.won for part in parts], regroupings)
        return cls(won, added_up([part.lost for part in parts], regroupings))

    def to_record(self) -> Json:
        return {"won": self.won, "lost": self.lost}

    @classmethod
    def from_record(cls, record: SignsRecord, reading: Reading) -> Self:
        won, lost = np.array(record["won"], np.int64), np.array(record["lost"], np.int64)
        rows = reading.counts
        fits = len(won) == len(lost) == len(rows) and (won + lost <= rows).all()
        require(fits, "does not count the rows of each label", reading.pointer)
        return cls(won, lost)
