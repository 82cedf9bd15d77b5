"""How many rows the candidate won and lost against the baseline, for the sign test."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from typing_extensions import TypedDict

from sqerr.evaluation.accumulators.base import Accumulator, GroupedRows, Reading, Regrouping
from sqerr.evaluation.accumulators.records import Column, Count, Json, require
from sqerr.evaluation.losses import DIFFERENCE, counted
from sqerr.numerics.arrays import Ints


class SignsRecord(TypedDict):
    """Each list has an entry for each group."""

    won: Column[Count]
    lost: Column[Count]


@dataclass(frozen=True)
class Signs(Accumulator):
    """The rows of each group in which the candidate's error is the smaller, and the larger."""

    key = "signs"
    record_type = SignsRecord

    won: Ints
    lost: Ints

    @classmethod
    def add(cls, grouped: GroupedRows) -> Self | None:
        if DIFFERENCE not in grouped.moments:
            return None
        difference = grouped.rows.losses.values(DIFFERENCE)
        if grouped.codes is None:
            return cls(*(np.array([np.count_nonzero(s)]) for s in (difference < 0, difference > 0)))
        outcomes = 3 * grouped.codes.astype(np.intp) + (difference >= 0) + (difference > 0)
        won, _, lost = np.bincount(outcomes, minlength=3 * len(grouped.labels)).reshape(-1, 3).T
        return cls(won, lost)

    @classmethod
    def merge(cls, parts: Sequence[Self], regroupings: Sequence[Regrouping]) -> Self:
        won, lost = np.zeros((2, len(counted(regroupings[0].merged))), np.int64)
        for part, regrouping in zip(parts, regroupings, strict=True):
            np.add.at(won, regrouping.numbers, part.won)
            np.add.at(lost, regrouping.numbers, part.lost)
        return cls(won, lost)

    def to_record(self) -> Json:
        return {"won": self.won, "lost": self.lost}

    @classmethod
    def from_record(cls, record: SignsRecord, reading: Reading) -> Self:
        won, lost = np.array(record["won"], np.int64), np.array(record["lost"], np.int64)
        rows = counted(reading.moments).count
        fits = len(won) == len(lost) == len(rows) and (won + lost <= rows).all()
        require(fits, "does not count the rows of each label", reading.pointer)
        return cls(won, lost)
