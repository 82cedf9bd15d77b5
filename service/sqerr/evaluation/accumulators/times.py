"""Sums by time, which are the same however the rows were ordered and split."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from sqerr.evaluation.accumulators.base import Accumulator, GroupedRows, Reading, Regrouping
from sqerr.evaluation.accumulators.cells import Cells, CellsRecord
from sqerr.evaluation.accumulators.records import GridLevel, Json
from sqerr.evaluation.grid import MOST_TIMES, bins_at, finest_level
from sqerr.numerics.arrays import Floats


class GridRecord(CellsRecord):
    """The cells lie on the grid of this level."""

    level: GridLevel


@dataclass(frozen=True)
class GridSums:
    """Cells on the finest level of the grid at which they are few enough."""

    most_places: ClassVar[int] = MOST_TIMES
    most_in_a_segment: ClassVar[int] = 512
    most_cells: ClassVar[int] = 65_536  # in one segment column

    cells: Cells
    level: int

    @classmethod
    def fitted(cls, cells: Cells, at_least: int) -> Self:
        """Join the cells on a level of the grid that is no finer than `at_least`."""
        most = cls.most_places if len(cells.runs) == 1 else cls.most_in_a_segment

        def fits(bins: Floats) -> bool:
            starts = cells.runs_of(bins).starts
            return (
                len(starts) <= cls.most_cells
                and np.bincount(cells.group[starts]).max() <= most
                and len(np.unique(bins[starts])) <= cls.most_places
            )

        level = finest_level(cells.place, at_least, fits)
        return cls(cells.joined(bins_at(level, cells.place)), level)

    @classmethod
    def merge(cls, parts: Sequence[Self], regroupings: Sequence[Regrouping]) -> Self:
        """Return the cells of all the parts' rows."""
        cells = Cells.merge([part.cells for part in parts], regroupings)
        return cls.fitted(cells, max(part.level for part in parts))

    def to_record(self) -> Json:
        """Return the cells as a `GridRecord`."""
        return self.cells.to_record() | {"level": self.level}

    @classmethod
    def from_record(cls, record: GridRecord, reading: Reading) -> Self:
        """Read stored cells."""
        return cls(Cells.from_record(record, reading), record["level"])

    @property
    def bins(self) -> int:
        """Return how many bins of the grid have rows."""
        return len(np.unique(bins_at(self.level, self.cells.place)))


class TimeSums(GridSums, Accumulator):
    """The sums of each group at each declared time."""

    key = "by_time"
    record_type = GridRecord

    @classmethod
    def add(cls, grouped: GroupedRows) -> Self | None:
        grid = grouped.rows.time_grid
        if grid is None or not (grouped.rows.layout.is_serial and grouped.tested):
            return None
        return cls.fitted(Cells.at_places(grouped, grid.codes, grid.first), grid.level)
