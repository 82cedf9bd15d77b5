"""Sums over stretches of neighbouring rows, which stand in for time where none is given."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Self

import numpy as np

from sqerr.evaluation.accumulators.base import Accumulator, GroupedRows, Reading, Regrouping
from sqerr.evaluation.accumulators.cells import Cells, CellsRecord, halvings
from sqerr.evaluation.accumulators.records import Json
from sqerr.evaluation.accumulators.stretches import sum_stretches
from sqerr.evaluation.losses import counted
from sqerr.numerics.arrays import Ints

_MOST_STORED = 64  # twice the stretches of a test
_MOST_CELLS = 65_536  # in one segment column
_MOST_KEPT = 1024  # until then, so that parts join near where the whole would
_FEWEST_KEPT = 8


class PositionSums(Accumulator):
    """The sums of each group by stretch. A row's position counts within its own group.

    They are seldom needed, so rows that merge with no others are summed only on demand.
    """

    key = "by_position"
    record_type = CellsRecord

    def __init__(self, cells: Cells | Callable[[], Cells], rows: Ints, *, is_declared: bool):
        self._cells = cells
        self._rows = rows  # of each group
        self._is_declared = is_declared

    @cached_property
    def cells(self) -> Cells:
        """Return the cells, each at the position of its first row."""
        return self._cells if isinstance(self._cells, Cells) else self._cells()

    def with_cells(self, cells: Cells) -> "PositionSums":
        """Return the same stretches with other sums."""
        return PositionSums(cells, self._rows, is_declared=self._is_declared)

    def at_most(self, most: int) -> Cells:
        """Return at most so many stretches for each group, of equal length but for the last."""
        cells = self.cells
        return cells.joined(cells.place >> halvings(self._rows, most)[cells.group])

    @classmethod
    def add(cls, grouped: GroupedRows) -> Self | None:
        layout = grouped.rows.layout
        is_declared = layout.is_serial and not layout.has_time
        if not (grouped.tested and (is_declared or layout.is_undeclared)):
            return None
        rows = counted(grouped.moments).count
        width = 1 << halvings(rows, _stretches(len(rows))).astype(np.int64)
        summed = partial(sum_stretches, grouped, width)
        return cls(summed() if grouped.rows.is_batch else summed, rows, is_declared=is_declared)

    @classmethod
    def merge(cls, parts: Sequence[Self], regroupings: Sequence[Regrouping]) -> Self:
        rows = np.zeros_like(counted(regroupings[0].merged).count)
        moved = []
        for part, (_, numbers, _) in zip(parts, regroupings, strict=True):
            cells = part.cells
            moved.append(replace(cells, place=cells.place + rows[numbers][cells.group]))
            np.add.at(rows, numbers, part._rows)
        is_declared = any(part._is_declared for part in parts)
        merged = cls(Cells.merge(moved, regroupings), rows, is_declared=is_declared)
        return cls(merged.at_most(_stretches(len(rows))), rows, is_declared=is_declared)

    def to_record(self) -> Json:
        if self._is_declared:
            return self.cells.to_record()
        return self.at_most(min(_stretches(len(self._rows), _MOST_KEPT), _MOST_STORED)).to_record()

    @classmethod
    def from_record(cls, record: CellsRecord, reading: Reading) -> Self:
        rows = reading.counts
        cells = Cells.from_record(record, reading).numbered(rows, reading.pointer)
        return cls(cells, rows, is_declared=reading.layout.lags is not None)


def _stretches(groups: int, in_all: int = _MOST_CELLS) -> int:
    return min(max(in_all // groups, _FEWEST_KEPT), _MOST_KEPT)
