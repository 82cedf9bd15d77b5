"""Rows that depend on those near them: in time, or else in the order that they came in."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from sqerr.evaluation.dependence.cells import Cells, GroupedRows, Regrouping
from sqerr.evaluation.dependence.grid import MOST_TIMES, TimeGrid, bins_at, finest_level
from sqerr.evaluation.dependence.serial import MOST_BUCKETS, halvings, serial_spread
from sqerr.evaluation.dependence.spread import Spread, Subject
from sqerr.evaluation.dependence.stretches import sum_stretches
from sqerr.evaluation.figures import counted
from sqerr.numerics.arrays import Floats, Ints

_MOST_CELLS = 65_536  # in one segment column
_MOST_TIMES_IN_SEGMENT = 512
_MOST_STRETCHES = 1024
_FEWEST_STRETCHES = 8


@dataclass(frozen=True)
class TimeSums:
    """Sums by time. They are the same however the rows were ordered and split."""

    cells: Cells
    level: int

    @classmethod
    def of(cls, grouped: GroupedRows, grid: TimeGrid) -> "TimeSums":
        return cls._fitted(Cells.at_places(grouped, grid.codes, grid.first), grid.level)

    @classmethod
    def merge(
        cls, parts: Sequence["TimeSums"], regroupings: Sequence[Regrouping], at_least: int
    ) -> "TimeSums":
        regrouped = [p.cells.regrouped(r) for p, r in zip(parts, regroupings, strict=True)]
        return cls._fitted(Cells.merge(regrouped), max(at_least, *(part.level for part in parts)))

    @classmethod
    def _fitted(cls, cells: Cells, at_least: int) -> "TimeSums":
        most = MOST_TIMES if len(cells.runs) == 1 else _MOST_TIMES_IN_SEGMENT

        def fits(bins: Floats) -> bool:
            groups = cells.group[cells.runs_of(bins).starts]
            return len(groups) <= _MOST_CELLS and np.bincount(groups).max(initial=0) <= most

        level = finest_level(cells.place, at_least, fits)
        return cls(cells.joined(bins_at(level, cells.place)), level)

    def spread(self, subject: Subject, rows: Ints, times: float, lags: int | None) -> Spread:
        """`rows` counts those of each group, and `times` the distinct times of all groups."""
        times_in_a_bin = times / len(np.unique(bins_at(self.level, self.cells.place)))
        own_times = np.minimum(rows, self.cells.runs.sizes * times_in_a_bin)
        return serial_spread(self.cells, subject, own_times, lags)


class PositionSums:
    """Sums over stretches of neighbouring rows. A row's position counts within its own group."""

    def __init__(self, cells: Cells) -> None:
        self.cells = cells

    @classmethod
    def of(cls, grouped: GroupedRows) -> "PositionSums":
        rows = counted(grouped.figures).count
        width = 1 << halvings(rows, _stretches(len(rows))).astype(np.int64)
        return cls(sum_stretches(grouped, width))

    @classmethod
    def merge(
        cls, parts: Sequence["PositionSums"], regroupings: Sequence[Regrouping]
    ) -> "PositionSums":
        """Each part's rows follow those of the part before it."""
        rows = np.zeros_like(counted(regroupings[0].merged).count)
        moved = []
        for part, regrouping in zip(parts, regroupings, strict=True):
            cells = part.cells.regrouped(regrouping)
            moved.append(replace(cells, place=cells.place + rows[cells.group]))
            rows[regrouping.numbers] += counted(regrouping.own).count
        return cls(Cells.merge(moved)).coarsened(rows, _stretches(len(rows)))

    def coarsened(self, rows: Ints, most: int) -> "PositionSums":
        """With at most `most` stretches in each group. `rows` counts those of each group."""
        cells = self.cells
        if len(rows) == 1 and rows[0] <= most:
            return self
        return PositionSums(cells.joined(cells.place >> halvings(rows, most)[cells.group]))

    def compacted(self, rows: Ints) -> "PositionSums":
        """As few stretches as a test can use, for a summary that will be stored."""
        return self.coarsened(rows, min(_stretches(len(rows), _MOST_STRETCHES), MOST_BUCKETS))

    def spread(self, subject: Subject, rows: Ints, lags: int | None) -> Spread:
        buckets = self.coarsened(rows, MOST_BUCKETS).cells
        return serial_spread(buckets, subject, rows.astype(np.float64), lags)


class DeferredPositionSums(PositionSums):
    """Summed when first needed. Those of segments are needed only if the order shows dependence."""

    def __init__(self, grouped: GroupedRows) -> None:
        self._grouped = grouped

    @cached_property
    def cells(self) -> Cells:  # type: ignore[override]
        return PositionSums.of(self._grouped).cells


def _stretches(groups: int, in_all: int = _MOST_CELLS) -> int:
    return min(max(in_all // max(groups, 1), _FEWEST_STRETCHES), _MOST_STRETCHES)
