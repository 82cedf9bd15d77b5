"""The smallest hashes of some values: a sample that is the same however the values were split."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Self

import numpy as np
from typing_extensions import TypedDict

from sqerr.evaluation.accumulators.base import Accumulator, GroupedRows, Reading, Regrouping
from sqerr.evaluation.accumulators.records import Count, Entries, Json, require
from sqerr.numerics.arrays import Ints
from sqerr.numerics.fingerprints import Hashes, hash_rows
from sqerr.numerics.runs import distinct
from sqerr.schema.times import TimeKind, TimeScale

SIZE = 256
_BITS = 53  # JSON's numbers hold no more
_NUMBERS = TimeScale("number")


class HashSampleRecord(TypedDict):
    """The hashes rise."""

    smallest: Entries[Count]
    has_repeats: bool


class TimesRecord(HashSampleRecord):
    """`kind` and `zone` say what the times mean."""

    kind: TimeKind
    zone: str | None


@dataclass(frozen=True)
class HashSample:
    """A k-minimum-values sketch, which counts distinct values and sees some of their repeats."""

    smallest: Ints
    has_repeats: bool  # any within one part, or one of the sample in two parts

    @classmethod
    def of(cls, hashes: Hashes) -> Self:
        """Return the sample of these hashes."""
        ordered = distinct(hashes)
        smallest = ordered[:SIZE] >> np.uint64(64 - _BITS)
        return cls(smallest.astype(np.int64), has_repeats=len(ordered) < len(hashes))

    @classmethod
    def merge(cls, parts: Sequence[Self], regroupings: Sequence[Regrouping]) -> Self:
        """Return the sample of all the parts' values."""
        hashes = np.concatenate([part.smallest for part in parts])
        ordered, counts = np.unique(hashes, return_counts=True)
        has_repeats = any(part.has_repeats for part in parts) or (counts[:SIZE] > 1).any()
        return cls(ordered[:SIZE], bool(has_repeats))

    def to_record(self) -> Json:
        """Return the sample as a `HashSampleRecord`."""
        return {"smallest": self.smallest, "has_repeats": self.has_repeats}

    @classmethod
    def from_record(cls, record: HashSampleRecord, reading: Reading) -> Self:
        """Read a stored sample."""
        return cls(np.array(record["smallest"], np.int64), record["has_repeats"])

    @property
    def distinct(self) -> float:
        """Return the number of distinct values: exact below `SIZE`, and within 6% or so beyond."""
        if len(self.smallest) < SIZE:
            return len(self.smallest)
        return (SIZE - 1) * 2.0**_BITS / max(int(self.smallest[-1]), 1)


class DistinctIds(HashSample, Accumulator):
    """A sample of the rows' ids. Where those repeat, they are clusters."""

    key = "ids"
    record_type = HashSampleRecord

    @classmethod
    def add(cls, grouped: GroupedRows) -> Self | None:
        rows = grouped.rows
        if not grouped.is_whole or rows.is_overlap or rows.given_ids is None:
            return None
        return cls.of(rows.given_ids)


@dataclass(frozen=True)
class DistinctTimes(HashSample, Accumulator):
    """A sample of the distinct times, to count them, and what kind of times they are."""

    key = "times"
    record_type = TimesRecord

    scale: TimeScale = _NUMBERS

    @classmethod
    def add(cls, grouped: GroupedRows) -> Self | None:
        time, grid = grouped.rows.data.time, grouped.rows.time_grid
        if time is None or grid is None or not grouped.is_whole:
            return None
        return replace(cls.of(hash_rows([grid.distinct])), scale=time.scale)

    @classmethod
    def merge(cls, parts: Sequence[Self], regroupings: Sequence[Regrouping]) -> Self:
        scale = reduce(TimeScale.merged, (part.scale for part in parts))
        return replace(super().merge(parts, regroupings), scale=scale)

    def to_record(self) -> Json:
        return super().to_record() | self.scale._asdict()

    @classmethod
    def from_record(cls, record: TimesRecord, reading: Reading) -> Self:  # type: ignore[override]
        scale = TimeScale(record["kind"], record["zone"])
        try:
            scale.spell(0)
        except (LookupError, ValueError, OSError):
            require(False, "is no time zone", f"{reading.pointer}/zone")
        return replace(super().from_record(record, reading), scale=scale)
