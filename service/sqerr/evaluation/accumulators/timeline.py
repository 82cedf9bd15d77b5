"""The error over time, in a few spans."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from typing_extensions import TypedDict

from sqerr.evaluation.accumulators.base import Accumulator, GroupedRows, Reading, Regrouping
from sqerr.evaluation.accumulators.records import (
    Entries,
    GridLevel,
    Json,
    MomentsRecord,
    check_losses_add_up,
    moments_from_record,
    moments_to_record,
    require,
)
from sqerr.evaluation.grid import at_most, bins_at, finest_level
from sqerr.evaluation.losses import (
    BASELINE_SQUARED,
    ERROR,
    SQUARED,
    MomentsByStatistic,
    merge_moments,
)
from sqerr.numerics.arrays import Floats
from sqerr.numerics.runs import Runs

MOST_SPANS = 128


class TimelineRecord(TypedDict):
    """Each list has an entry for each span."""

    level: GridLevel
    first: Entries[float]
    last: Entries[float]
    figures: dict[str, MomentsRecord]


@dataclass(frozen=True)
class Timeline(Accumulator):
    """The first time, last time and moments of each bin of the grid that has rows, in order."""

    key = "timeline"
    record_type = TimelineRecord

    level: int
    first: Floats
    last: Floats
    moments: MomentsByStatistic

    @classmethod
    def add(cls, grouped: GroupedRows) -> Self | None:
        grid = grouped.rows.time_grid
        if grid is None or not grouped.is_whole or grouped.rows.layout.is_ranking:
            return None
        level = finest_level(grid.first, grid.level, at_most(MOST_SPANS))
        spans = Runs.of_sorted(bins_at(level, grid.first))
        codes = np.repeat(np.arange(len(spans)), spans.sizes)[grid.codes]
        orders = {s: 1 for s in (ERROR, SQUARED, BASELINE_SQUARED) if s in grouped.moments}
        orders |= grouped.rows.layout.orders_up_to(SQUARED, 2)
        moments = grouped.rows.losses.moments(orders, codes, len(spans))
        return cls(level, spans.min(grid.first), spans.max(grid.last), moments)

    @classmethod
    def merge(cls, parts: Sequence[Self], regroupings: Sequence[Regrouping]) -> Self:
        first = np.concatenate([part.first for part in parts])
        last = np.concatenate([part.last for part in parts])
        order = np.argsort(first)
        level = finest_level(first[order], max(p.level for p in parts), at_most(MOST_SPANS))
        spans = Runs.of_sorted(bins_at(level, first[order]))
        keys = first[order][spans.starts].searchsorted(first, side="right") - 1
        moments = merge_moments([part.moments for part in parts], keys)
        return cls(level, spans.min(first[order]), spans.max(last[order]), moments)

    def to_record(self) -> Json:
        figures = moments_to_record(self.moments)
        return {"level": self.level, "first": self.first, "last": self.last, "figures": figures}

    @classmethod
    def from_record(cls, record: TimelineRecord, reading: Reading) -> Self:
        first, last = np.array(record["first"]), np.array(record["last"])
        is_in_order = len(first) == len(last) and (first <= last).all()
        require(is_in_order and (last[:-1] < first[1:]).all(), "is not in order", reading.pointer)
        place = f"{reading.pointer}/figures"
        moments = moments_from_record(record["figures"], ["error", "squared"], len(first), place)
        check_losses_add_up(moments, reading.moments, place)
        return cls(record["level"], first, last, moments)

    def baseline_mses(self, compared: "Timeline | None") -> list[float | None]:
        """Return the baseline's MSE in each span, from the timeline of the rows it predicted."""
        if compared is None or BASELINE_SQUARED not in compared.moments:
            return [None] * len(self.first)
        spans = self.first.searchsorted(compared.first, side="right") - 1
        means = merge_moments([compared.moments], spans)[BASELINE_SQUARED].mean
        found = dict(zip(np.unique(spans).tolist(), means.tolist(), strict=True))
        return [found.get(span) for span in range(len(self.first))]
