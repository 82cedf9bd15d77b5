"""The conditions that a slice may put on a feature: a round edge, one value, or a blank."""

import math
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np

from sqerr.numerics.arrays import Bools, Floats, Ints

FEWEST_ROWS = 20
_MOST_VALUES = 256
# One edge lies between each two of these quantiles.
_WINDOWS = np.r_[0.005, 0.015, np.arange(0.025, 0.98, 0.05), 0.985, 0.995]


class Feature(NamedTuple):
    """A number for each row, or NaN for a blank. Labels are numbered, and have no order."""

    values: Floats
    is_ordered: bool = True


class Split(NamedTuple):
    """A condition on the feature at some position. Only a blank is equal to NaN."""

    feature: int
    sign: Literal["=", "<=", ">"]
    value: float

    def holds(self, values: Floats) -> Bools:
        """Return which of the feature's values meet the condition."""
        if self.sign == "=":
            return np.isnan(values) if math.isnan(self.value) else np.equal(values, self.value)
        return values <= self.value if self.sign == "<=" else values > self.value


class Bins(NamedTuple):
    """A feature's splits, and bins so narrow that no split divides one."""

    splits: list[Split]
    members: Bools  # for each split, the bins that meet it
    codes: Ints  # each row's bin

    @classmethod
    def of(cls, position: int, feature: Feature, rows: Ints, others: Ints) -> "Bins":
        """Return the bins of these rows of the feature at that position. `others` will test."""
        values = feature.values[rows]
        known = np.sort(values[np.isfinite(values)])
        distinct, counts = np.unique(known, return_counts=True)
        common, edges = [], []
        if len(distinct) <= _MOST_VALUES or not feature.is_ordered:
            commonest = np.argsort(-counts, kind="stable")[:_MOST_VALUES]
            offered = distinct[commonest[counts[commonest] >= FEWEST_ROWS]]
            # A value that only one cluster has could not be tested, and would crowd out the rest.
            common = np.intersect1d(offered, feature.values[others]).tolist()
        if feature.is_ordered and len(distinct) < len(_WINDOWS):
            edges = distinct.tolist()
        elif feature.is_ordered:
            quantiles = known[(_WINDOWS * len(known)).astype(np.intp)].tolist()
            edges = sorted({roundest(low, high) for low, high in pairwise(quantiles)})
        splits = [Split(position, "=", value) for value in (*common, math.nan)]
        splits += [Split(position, "<=", edge) for edge in edges]
        splits += [Split(position, ">", edge) for edge in edges]
        # A bin ends at each of these, and NaN sorts last.
        ends = np.unique([*edges, *common, *np.nextafter(common, -math.inf), math.inf, math.nan])
        members = np.array([each.holds(ends) for each in splits])
        return cls(splits, members, ends.searchsorted(values).astype(np.uint16))

    def sums(self, rows: Ints, values: Floats) -> tuple[Floats, Floats]:
        """Return, for each split, how many of these rows meet it, and the sum of their values."""
        codes, size = self.codes[rows].astype(np.intp), self.members.shape[1]
        count, total = (self.members @ np.bincount(codes, each, size) for each in (None, values))
        return count * 1.0, total * 1.0


def roundest(low: float, high: float) -> float:
    """Return a number with the fewest digits from `low` to `high`. A last digit of 5 is rounder."""
    if low <= 0 <= high:
        return 0.0
    middle = low / 2 + high / 2
    first = math.floor(math.log10(max(abs(low), abs(high)))) + 1
    for power in range(min(first, 307), max(first - 17, -307), -1):
        for step in (5, 1):
            edge = float(f"{round(middle / 10.0**power / step) * step}e{power}")
            if low <= edge <= high:
                return edge
    return low
