"""Sums of z by cell. A cell is the rows of one group in one cluster, or in one stretch of time."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sqerr.evaluation.figures import Figure, Figures, Predictions, counted
from sqerr.numerics.arrays import BLOCK, Floats, Ints, blocks
from sqerr.numerics.runs import Runs


class GroupedRows(NamedTuple):
    """Rows, with the moments of the groups that they fall into."""

    rows: Predictions
    codes: Ints | None  # None where all rows are one group
    figures: Figures
    tested: list[Figure]

    def for_rows(self, per_group: Floats, rows: slice) -> Floats:
        return per_group if self.codes is None else per_group.take(self.codes[rows])


class Regrouping(NamedTuple):
    """How the groups of one part go into those of the merged whole."""

    own: Figures
    numbers: Ints  # of each of its groups among the merged ones
    merged: Figures


@dataclass(frozen=True)
class Cells:
    """In order of group, then of place. z is taken about the mean of the cell's group."""

    group: Ints
    place: NDArray[Any]  # the cluster's number, or the first time or position
    share: Floats  # of the group's weight
    z: Mapping[Figure, Floats]

    @classmethod
    def of(cls, grouped: GroupedRows, cell: Ints, group: Ints, place: NDArray[Any]) -> "Cells":
        """`cell` has each row's cell. `group` and `place` have an entry for each cell."""
        rows = grouped.rows
        total = counted(grouped.figures)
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
        for figure in grouped.tested:
            values = rows.values(figure)
            sums = np.zeros(len(group))
            for at, weight in zip(stretches, weights, strict=True):
                deviations = values[at] - grouped.for_rows(grouped.figures[figure].mean, at)
                if weight is not None:
                    deviations *= weight
                sums += np.bincount(cell[at], deviations, len(group))
            z[figure] = sums / divisor
        return cls(group, place, share / divisor, z)

    @classmethod
    def at_places(cls, grouped: GroupedRows, codes: Ints, places: NDArray[Any]) -> "Cells":
        """A cell for each group and place that share a row. `codes` point into `places`."""
        if grouped.codes is None:
            return cls.of(grouped, codes, np.zeros(len(places), np.intp), places)
        keys = grouped.codes.astype(np.int64) * len(places) + codes
        if len(counted(grouped.figures)) * len(places) <= len(keys):
            is_used = np.bincount(keys) > 0
            used = np.flatnonzero(is_used)
            cell = (np.cumsum(is_used) - 1)[keys]
        else:
            used, cell = np.unique(keys, return_inverse=True)
        group, place = np.divmod(used, max(len(places), 1))
        return cls.of(grouped, cell, group, places[place])

    @cached_property
    def runs(self) -> Runs:
        """The cells of each group."""
        return Runs.of_sorted(self.group)

    def columns(self, figures: Sequence[Figure]) -> Floats:
        return np.column_stack([self.z[figure] for figure in figures])

    def regrouped(self, regrouping: Regrouping) -> "Cells":
        """The same cells, as parts of the merged groups: with their weights, about their means."""
        own, numbers, merged = regrouping
        portion = counted(own).weight_over(counted(merged)[numbers])[self.group]
        z = {}
        for figure in filter(merged.__contains__, self.z):
            shift = own[figure].mean - merged[figure].mean[numbers]
            z[figure] = portion * (self.z[figure] + self.share * shift[self.group])
        return replace(self, group=numbers[self.group], share=portion * self.share, z=z)

    def runs_of(self, bins: NDArray[Any]) -> Runs:
        """The neighbouring cells that have one group and one bin."""
        is_first = np.ones(len(bins), dtype=bool)
        is_first[1:] = (bins[1:] != bins[:-1]) | (self.group[1:] != self.group[:-1])
        return Runs(np.flatnonzero(is_first), len(bins))

    def joined(self, bins: NDArray[Any]) -> "Cells":
        """Add up the neighbouring cells that have one group and one bin."""
        runs = self.runs_of(bins)
        if len(runs) == len(bins):
            return self
        z = {figure: runs.sum(sums) for figure, sums in self.z.items()}
        return Cells(self.group[runs.starts], self.place[runs.starts], runs.sum(self.share), z)

    @classmethod
    def merge(cls, parts: Sequence["Cells"]) -> "Cells":
        """One set of cells from several that were regrouped. Only what every part has is kept."""
        group = np.concatenate([part.group for part in parts])
        place = np.concatenate([part.place for part in parts])
        order = np.lexsort((place, group))
        share = np.concatenate([part.share for part in parts])
        z = {
            figure: np.concatenate([part.z[figure] for part in parts])[order]
            for figure in parts[0].z
            if all(figure in part.z for part in parts)
        }
        return cls(group[order], place[order], share[order], z).joined(place[order])
