"""Sums by cell. A cell is the rows of one group in one cluster, or in one stretch of time.

With m a group's weighted mean, z = w (value − m) / Σw is a row's part in the error of m.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from typing_extensions import TypedDict

from sqerr.evaluation.accumulators.base import GroupedRows, Reading, Regrouping
from sqerr.evaluation.accumulators.records import (
    KEYS,
    SLACK,
    Count,
    Entries,
    Json,
    NotNegative,
    require,
)
from sqerr.evaluation.losses import Statistic, counted
from sqerr.numerics.arrays import BLOCK, Floats, Ints, blocks
from sqerr.numerics.runs import Runs


class CellsRecord(TypedDict):
    """`sizes` counts the cells of each label. The other lists have an entry for each cell."""

    sizes: Entries[Count]
    place: Entries[float]
    share: Entries[NotNegative]
    z: dict[str, Entries[float]]


@dataclass(frozen=True)
class Cells:
    """The sums of z in each cell, in order of group and then of place."""

    group: Ints
    place: NDArray[Any]  # the cluster's hash, or the first time or position
    share: Floats  # of the group's weight
    z: Mapping[Statistic, Floats]

    @classmethod
    def of(cls, grouped: GroupedRows, cell: Ints, group: Ints, place: NDArray[Any]) -> "Cells":
        """Sum the rows. `cell` has an entry for each row, `group` and `place` for each cell."""
        rows = grouped.rows.losses
        total = counted(grouped.moments)
        stretches = list(blocks(len(rows), max(BLOCK, len(group))))
        cell = cell.astype(np.intp, copy=False)
        shrink = np.ldexp(1.0, -total.weight_exponent)
        weights = [
            None if rows.weights is None else rows.weights[at] * grouped.for_rows(shrink, at)
            for at in stretches
        ]
        divisor = (total.count if rows.weights is None else total.weight)[group]

        share = np.zeros(len(group))
        for at, weight in zip(stretches, weights, strict=True):
            share += np.bincount(cell[at], weight, len(group))
        z = {}
        for statistic in grouped.tested:
            values = rows.values(statistic)
            sums = np.zeros(len(group))
            for at, weight in zip(stretches, weights, strict=True):
                deviations = values[at] - grouped.for_rows(grouped.moments[statistic].mean, at)
                if weight is not None:
                    deviations *= weight
                sums += np.bincount(cell[at], deviations, len(group))
            z[statistic] = sums / divisor
        return cls(group, place, share / divisor, z)

    @classmethod
    def at_places(cls, grouped: GroupedRows, codes: Ints, places: NDArray[Any]) -> "Cells":
        """Sum the rows by group and place. `codes` point into `places`, which rise."""
        keys = codes.astype(np.intp, copy=False)
        if grouped.codes is not None:
            keys = grouped.codes.astype(np.intp) * len(places) + keys
        if len(grouped.labels) * len(places) <= max(len(keys), BLOCK):
            is_used = np.bincount(keys) > 0
            used = np.flatnonzero(is_used)
            cell = keys if is_used.all() else (np.cumsum(is_used) - 1)[keys]
        else:
            used, cell = np.unique(keys, return_inverse=True)
        group, place = used // len(places), places[used % len(places)]
        del keys, used  # each can be as long as the rows
        return cls.of(grouped, cell, group, place)

    @cached_property
    def runs(self) -> Runs:
        """Return the cells of each group, as runs."""
        return Runs.of_sorted(self.group)

    def regrouped(self, regrouping: Regrouping) -> "Cells":
        """Return the same cells with the weights and the means of the merged groups."""
        own, numbers, merged = regrouping
        portion = counted(own).weight_over(counted(merged)[numbers])[self.group]
        z = {}
        for statistic in filter(merged.__contains__, self.z):
            shift = own[statistic].mean - merged[statistic].mean[numbers]
            z[statistic] = portion * (self.z[statistic] + self.share * shift[self.group])
        return replace(self, group=numbers[self.group], share=portion * self.share, z=z)

    def runs_of(self, bins: NDArray[Any]) -> Runs:
        """Return the runs of neighbouring cells that have one group and one bin."""
        is_first = np.ones(len(bins), dtype=bool)
        is_first[1:] = (bins[1:] != bins[:-1]) | (self.group[1:] != self.group[:-1])
        return Runs(np.flatnonzero(is_first), len(bins))

    def joined(self, bins: NDArray[Any]) -> "Cells":
        """Add up the neighbouring cells that have one group and one bin."""
        runs = self.runs_of(bins)
        if len(runs) == len(bins):
            return self
        z = {statistic: runs.sum(sums) for statistic, sums in self.z.items()}
        return Cells(self.group[runs.starts], self.place[runs.starts], runs.sum(self.share), z)

    def at_most(self, most: int) -> "Cells":
        """Join neighbours in twos, until no group has more than `most` cells."""
        runs = self.runs
        return self.joined(runs.ranks() >> runs.spread(halvings(runs.sizes, most)))

    def in_order(self) -> "Cells":
        """Sort the cells, and add up those of one group and place."""
        order = np.lexsort((self.place, self.group))
        z = {statistic: sums[order] for statistic, sums in self.z.items()}
        place = self.place[order]
        return Cells(self.group[order], place, self.share[order], z).joined(place)

    @classmethod
    def merge(cls, parts: Sequence["Cells"], regroupings: Sequence[Regrouping]) -> "Cells":
        """Return the cells of all parts' rows. Only the sums that every part has are kept."""
        parts = [part.regrouped(each) for part, each in zip(parts, regroupings, strict=True)]
        z = {
            statistic: np.concatenate([part.z[statistic] for part in parts])
            for statistic in parts[0].z
            if all(statistic in part.z for part in parts)
        }
        group = np.concatenate([part.group for part in parts])
        place = np.concatenate([part.place for part in parts])
        return cls(group, place, np.concatenate([part.share for part in parts]), z).in_order()

    def to_record(self) -> Json:
        """Return the cells as a `CellsRecord`."""
        z = {KEYS[statistic]: sums for statistic, sums in self.z.items()}
        return {"sizes": self.runs.sizes, "place": self.place, "share": self.share, "z": z}

    @classmethod
    def from_record(cls, record: CellsRecord, reading: Reading) -> "Cells":
        """Read stored cells, and refuse those that no rows could have made."""
        pointer = reading.pointer
        sizes = record["sizes"]
        known = {KEYS[statistic]: statistic for statistic in reading.moments}
        require(record["z"].keys() <= known.keys(), "has sums without moments", f"{pointer}/z")
        lengths = {len(each) for each in (record["place"], record["share"], *record["z"].values())}
        is_whole = len(sizes) == len(reading.labels) and all(sizes) and lengths == {sum(sizes)}
        require(is_whole, "does not count the cells of each label", f"{pointer}/sizes")

        group = np.repeat(np.arange(len(sizes)), np.array(sizes, np.intp))
        place = np.array(record["place"], np.float64)
        is_rising = (place[:-1] < place[1:]) | (group[:-1] < group[1:])
        require(is_rising.all(), "is not in order", f"{pointer}/place")
        z = {known[key]: np.array(sums, np.float64) for key, sums in record["z"].items()}
        cells = cls(group, place, np.array(record["share"], np.float64), z)

        is_whole = (np.abs(cells.runs.sum(cells.share) - 1) <= SLACK).all()
        require(is_whole, "does not add up to 1", f"{pointer}/share")
        for statistic, sums in z.items():
            is_centred = np.abs(cells.runs.sum(sums)) <= SLACK * reading.moments[statistic].largest
            require(is_centred.all(), "does not add up to 0", f"{pointer}/z/{KEYS[statistic]}")
        return cells

    def numbered(self, bounds: Ints, pointer: str) -> "Cells":
        """Return stored cells whose places must be whole numbers below each group's bound."""
        place = self.place
        is_known = (place >= 0) & (place < bounds[self.group]) & (place == np.floor(place))
        require(is_known.all(), "points nowhere", f"{pointer}/place")
        return replace(self, place=place.astype(np.int64))


def halvings(count: Ints, most: int) -> Ints:
    """Return how often neighbours must be joined in twos until at most `most` are left."""
    bit_length: Ints = np.frexp((count - 1) // most)[1]
    return bit_length
