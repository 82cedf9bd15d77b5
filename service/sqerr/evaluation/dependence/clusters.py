"""Rows that depend on the others of their cluster: the jackknife, in closed form.

With s a cluster's share of the weight and o = s / (1 − s):

    variance = Σ(m without that cluster − m)² / Σo
    freedom = (Σo)² / (Σo² + (Σo²)² − Σo⁴)

For G equal clusters, those are the usual (G − 1)/G · Σ(…)² and G − 1.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from sqerr.evaluation.dependence.cells import Cells, GroupedRows, Regrouping
from sqerr.evaluation.dependence.spread import Pairs, Spread, Subject, ratio, skewness
from sqerr.evaluation.figures import Figure
from sqerr.numerics.arrays import Floats, Ints
from sqerr.numerics.runs import Groups


@dataclass(frozen=True)
class ClusterSums:
    cells: Cells

    @classmethod
    def of(cls, grouped: GroupedRows, clusters: Groups) -> "ClusterSums":
        return cls(Cells.at_places(grouped, clusters.codes, np.arange(len(clusters.names))))

    @classmethod
    def merge(
        cls,
        parts: Sequence["ClusterSums"],
        regroupings: Sequence[Regrouping],
        cluster_numbers: Sequence[Ints],
    ) -> "ClusterSums":
        """`cluster_numbers` has, for each part, the numbers of its clusters among the merged."""
        renumbered = [
            replace(part.cells.regrouped(regrouping), place=numbers[part.cells.place])
            for part, regrouping, numbers in zip(parts, regroupings, cluster_numbers, strict=True)
        ]
        return cls(Cells.merge(renumbered))

    def spread(self, subject: Subject) -> Spread:
        runs = self.cells.runs
        odds = self.cells.share / self._rest
        total = runs.sum(odds)
        freedom = ratio(total**2, runs.sum(odds**2 * (1 + self._sum_of_others(odds**2))))
        if isinstance(subject, Pairs):
            lengths = subject.lengths(np.column_stack([self._moved(f) for f in subject.figures]))
            skew: Floats = np.zeros(len(lengths))
        else:
            moved = self._moved(subject)
            peak = runs.max(np.abs(moved))
            moved = ratio(moved, runs.spread(peak))
            squares = runs.sum(moved**2)
            lengths = peak * np.sqrt(squares)
            skew = skewness(runs.sum(moved**2 * moved), squares)
            if subject.quantity == "difference":
                # A large cluster looks like skew, and the lost freedom allows for it already.
                skew *= ratio(freedom, runs.sizes - 1.0)
        return Spread(*np.broadcast_arrays(lengths / np.sqrt(total), freedom, runs.sizes, skew))

    def _moved(self, figure: Figure) -> Floats:
        """m less its value without each cluster."""
        z = self.cells.z[figure]
        # A group's z add up to 0, and the small clusters give that of a dominant one more exactly.
        return np.where(self.cells.share > 0.75, -self._sum_of_others(z), z) / self._rest

    @cached_property
    def _rest(self) -> Floats:
        """1 − s, kept far enough above 0 for the fourth powers of the odds."""
        return np.maximum(self._sum_of_others(self.cells.share), 1e-70)

    def _sum_of_others(self, values: Floats) -> Floats:
        """For each cell, over the others of its group. A dominant one would cancel in the total."""
        runs = self.cells.runs
        is_dominant = self.cells.share > 0.75
        minor: Floats = runs.spread(runs.sum(np.where(is_dominant, 0.0, values)))
        total: Floats = runs.spread(runs.sum(values))
        return np.where(is_dominant, minor, total - values)
