"""Sums by the columns that may turn out to be clusters or times, though none was declared."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Self

import numpy as np
from typing_extensions import TypedDict

from sqerr.evaluation.accumulators.base import Accumulator, GroupedRows, Reading, Regrouping
from sqerr.evaluation.accumulators.cells import Cells
from sqerr.evaluation.accumulators.records import Entries, Json
from sqerr.evaluation.accumulators.times import GridRecord, GridSums
from sqerr.evaluation.grid import EXACT, starts_at
from sqerr.evaluation.losses import counted
from sqerr.evaluation.rows import Grouping, GroupingKind, Placement
from sqerr.schema.buckets import BUCKETS, bucket_of
from sqerr.schema.labels import Labels

# More segments would each have under 8 buckets. They get the design effect of all rows instead.
_MOST_SEGMENTS = 1024


class BucketSums(GridSums):
    """Cells by bucket, as a stream holds them."""

    most_places = most_in_a_segment = BUCKETS
    most_cells = BUCKETS * _MOST_SEGMENTS

    def on_grid(self, level: int) -> "BucketSums":
        """Return the cells at the starts of this level's bins, or of their own wider ones."""
        level = max(level, self.level)
        cells = replace(self.cells, place=starts_at(level, self.cells.place))
        return BucketSums(cells.joined(cells.place), level)


class _Stored(BucketSums):
    """A stored summary has fewer buckets. Neighbours are joined, and remain valid clusters."""

    most_in_a_segment = 64
    most_cells = 8 * _MOST_SEGMENTS


def most_bucket_sums(segments: int, rows: int) -> int:
    """Return how many cells a segment column can have for one grouping."""
    most = min(rows, segments * _Stored.most_in_a_segment, _Stored.most_cells)
    return most if segments <= _MOST_SEGMENTS else 0


class _Record(GridRecord):
    kind: GroupingKind
    name: str


class GroupingSumsRecord(TypedDict):
    """There is an entry for each column."""

    groupings: Entries[_Record]


@dataclass(frozen=True)
class GroupingSums(Accumulator):
    """The sums of each group in each bucket of each such column.

    Few are ever needed, so rows that merge with no others are summed only on demand.
    """

    key = "by_grouping"
    record_type = GroupingSumsRecord

    sums: Mapping[Grouping, BucketSums]
    on_demand: Callable[[Grouping], BucketSums | None] | None = None

    def cells(self, grouping: Grouping) -> Cells | None:
        """Return the cells of this grouping, or None if some of the rows came without it."""
        sums = self.on_demand(grouping) if self.on_demand else self.sums.get(grouping)
        return sums.cells if sums else None

    @classmethod
    def add(cls, grouped: GroupedRows) -> Self | None:
        rows = grouped.rows
        if not (grouped.tested and rows.groupings):
            return None
        if not rows.is_batch:
            return cls({}, cache(partial(_summed, grouped)))
        return cls({each: sums for each in rows.groupings if (sums := _summed(grouped, each))})

    @classmethod
    def merge(cls, parts: Sequence[Self], regroupings: Sequence[Regrouping]) -> Self:
        if len(counted(regroupings[0].merged)) > _MOST_SEGMENTS:
            return cls({})
        shared = [each for each in parts[0].sums if all(each in part.sums for part in parts)]
        return cls({g: BucketSums.merge([p.sums[g] for p in parts], regroupings) for g in shared})

    def to_record(self) -> Json:
        stored = {each: _Stored.fitted(sums.cells, sums.level) for each, sums in self.sums.items()}
        return {"groupings": [each._asdict() | sums.to_record() for each, sums in stored.items()]}

    @classmethod
    def from_record(cls, record: GroupingSumsRecord, reading: Reading) -> Self:
        sums = {}
        for index, each in enumerate(record["groupings"]):
            found = BucketSums.from_record(each, reading.at(f"groupings/{index}"))
            sums[Grouping(each["kind"], each["name"])] = found
        return cls(sums)


def _summed(grouped: GroupedRows, grouping: Grouping) -> BucketSums | None:
    places = grouped.rows.groupings.get(grouping)
    if places is None or grouping == Grouping("labels", grouped.column or ""):
        return None
    if grouping.kind == "row_id" and not grouped.rows.is_batch:
        return BucketSums(Cells.at_places(grouped, *places[:2]), EXACT)  # a cell for each id
    if len(grouped.labels) > _MOST_SEGMENTS:
        return None
    cells = _from_cross(grouped, grouping, places) or Cells.at_places(grouped, *places[:2])
    return BucketSums.fitted(cells, places.level)


def _from_cross(grouped: GroupedRows, grouping: Grouping, places: Placement) -> Cells | None:
    """Derive a segment column's cells from its cross, if that saves a pass over the rows."""
    rows, name = grouped.rows, grouping.name
    cross = grouped.crosses.get(name)
    if cross is None or grouping.kind != "labels" or name in (rows.data.buckets or {}):
        return None
    if grouped.column not in (None, *cross.groups) or not cross.moments.keys() >= {*grouped.tested}:
        return None
    buckets = bucket_of(Labels.of(rows.segments[name].names, "").hashes())
    place = places.places[buckets[cross.groups[name]]]
    zeros = np.zeros(len(place))
    own = Cells(np.arange(len(place)), place, zeros + 1, dict.fromkeys(grouped.tested, zeros))
    groups = zeros.astype(np.intp) if grouped.column is None else cross.groups[grouped.column]
    return Cells.merge([own], [Regrouping(cross.moments, groups, grouped.moments)])
