"""The order of bands and periods, which holds across shards."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from typing_extensions import TypedDict

from sqerr.evaluation.accumulators.base import Accumulator, GroupedRows, Reading, Regrouping
from sqerr.evaluation.accumulators.records import Entries, Json, require


class SortKeysRecord(TypedDict):
    """There is a key for each label."""

    keys: Entries[str]


@dataclass(frozen=True)
class SortKeys(Accumulator):
    """A key for each label of a segment column. Answers list the labels by rising key."""

    key = "sort_keys"
    record_type = SortKeysRecord

    keys: list[str]

    @classmethod
    def add(cls, grouped: GroupedRows) -> Self | None:
        order = None if grouped.column is None else grouped.rows.columns[grouped.column].order
        return None if order is None else cls([order[label] for label in grouped.labels])

    @classmethod
    def merge(cls, parts: Sequence[Self], regroupings: Sequence[Regrouping]) -> Self:
        keys: dict[int, str] = {}
        for part, regrouping in zip(parts, regroupings, strict=True):
            keys |= zip(regrouping.numbers.tolist(), part.keys, strict=True)
        return cls([keys[number] for number in range(len(keys))])

    def to_record(self) -> Json:
        return {"keys": self.keys}

    @classmethod
    def from_record(cls, record: SortKeysRecord, reading: Reading) -> Self:
        fits = len(record["keys"]) == len(reading.labels)
        require(fits, "does not have a key for each label", reading.pointer)
        return cls(record["keys"])
