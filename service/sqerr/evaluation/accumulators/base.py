"""What every accumulator does, and what it is given to do it."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from sqerr.evaluation.accumulators.records import Json
from sqerr.evaluation.layout import Layout
from sqerr.evaluation.losses import Cross, MomentsByStatistic, Statistic, counted
from sqerr.evaluation.rows import Rows
from sqerr.numerics.arrays import Bools, Floats, Ints


class GroupedRows(NamedTuple):
    """At least one row, in the groups of a segment column or as one whole."""

    rows: Rows
    column: str | None  # None for the whole
    labels: list[str | None]  # of the groups
    codes: Ints | None  # each row's group, or None for the whole
    moments: MomentsByStatistic  # with an entry for each group
    crosses: Mapping[str, Cross]  # that each segment column is in

    @property
    def is_whole(self) -> bool:
        """Return whether all the rows are one group."""
        return self.column is None

    @property
    def tested(self) -> list[Statistic]:
        """Return the statistics that get a standard error in these groups."""
        tested = self.rows.layout.tested(is_whole=self.is_whole)
        return [statistic for statistic in tested if statistic in self.moments]

    def count_where(self, is_counted: Bools) -> Ints:
        """Return in how many rows of each group a condition holds."""
        if self.codes is None:
            return np.array([np.count_nonzero(is_counted)])
        return np.bincount(self.codes.compress(is_counted), minlength=len(self.labels))

    def for_rows(self, per_group: Floats, rows: slice) -> Floats:
        """Return the value of each of these rows' group."""
        return per_group if self.codes is None else per_group.take(self.codes[rows])


class Regrouping(NamedTuple):
    """How the groups of one part go into those of the merged whole."""

    own: MomentsByStatistic
    numbers: Ints  # of each of its groups among the merged ones
    merged: MomentsByStatistic


def added_up(counts: Sequence[Ints], regroupings: Sequence[Regrouping]) -> Ints:
    """Return the counts of the merged groups, from those of each part's own groups."""
    total = np.zeros(len(counted(regroupings[0].merged)), np.int64)
    for own, regrouping in zip(counts, regroupings, strict=True):
        np.add.at(total, regrouping.numbers, own)
    return total


class Reading(NamedTuple):
    """The groups that a stored record must fit, and where it lies in the request."""

    layout: Layout
    labels: list[str | None]
    moments: MomentsByStatistic
    pointer: str

    @property
    def counts(self) -> Ints:
        """Return the number of rows of each label."""
        return counted(self.moments).count

    def at(self, step: str) -> "Reading":
        """Return the same for a field of the record."""
        return self._replace(pointer=f"{self.pointer}/{step}")


class Accumulator(ABC):
    """What is kept of some rows beside their moments. Its size does not grow with the rows.

    A summary has one for all its rows, and one for each segment column, unless `add` declines.
    A merged summary has it only if every part that has rows does.
    """

    key: ClassVar[str]  # its name in a stored summary, which never changes once released
    record_type: ClassVar[Any]  # pydantic holds a stored record to this type

    @classmethod
    @abstractmethod
    def add(cls, grouped: GroupedRows) -> Self | None:
        """Return the accumulator of these rows, or None if they need none."""

    @classmethod
    @abstractmethod
    def merge(cls, parts: Sequence[Self], regroupings: Sequence[Regrouping]) -> Self:
        """Return the accumulator of all the parts' rows, which follow each other in that order."""

    @abstractmethod
    def to_record(self) -> Json:
        """Return what to store: a dict of JSON values and NumPy arrays."""

    @classmethod
    @abstractmethod
    def from_record(cls, record: Any, reading: Reading) -> Self:
        """Return the accumulator of a `record_type`. `require` refuses impossible contents."""
