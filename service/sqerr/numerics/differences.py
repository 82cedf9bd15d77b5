"""Differences of values: after log1p, and within series whose times may have gaps."""

from typing import NamedTuple

import numpy as np

from sqerr.numerics.arrays import Floats, Ints


def log1p_difference(first: Floats, second: Floats) -> Floats:
    """Return log1p(first) − log1p(second), with all its digits also where the two are close."""
    gap = first - second
    return np.asarray(np.copysign(np.log1p(np.abs(gap) / (1 + np.minimum(first, second))), gap))


def series_order(series: Ints, times: Floats) -> Ints | slice:
    """Return the order of rows by series and then by time. Most tables need little sorting."""

    def is_sorted(codes: Ints, own: Floats) -> bool:
        before, after = codes[:-1], codes[1:]
        return bool(((before < after) | ((before == after) & (own[:-1] <= own[1:]))).all())

    if is_sorted(series, times):
        return slice(None)
    narrow = series.astype(np.min_scalar_type(series.max()))  # 16 bits sort by radix
    order = np.argsort(narrow, kind="stable")
    return order if is_sorted(narrow[order], times[order]) else np.lexsort((times, narrow))


class Steps(NamedTuple):
    """How many steps lead from each row to the next, in rows that are sorted by series and time.

    A step is the shortest spacing within a series. Those up to half as long again are one step
    too, as months are, and days on which the clocks change.
    """

    counts: Floats  # 0 from one series to the next
    shortest: int  # a row from which the shortest step leads

    @classmethod
    def of(cls, series: Ints, times: Floats) -> "Steps":
        """Return the steps of rows of which no two have one series and one time."""
        spacing = np.diff(times)
        is_within = series[1:] == series[:-1]
        if not is_within.any():
            return cls(np.zeros(len(spacing)), 0)
        spacing[~is_within] = np.inf
        shortest = int(spacing.argmin())
        is_single = spacing < 1.5 * spacing[shortest]
        counts = is_single.astype(np.float64)
        if len(gaps := np.flatnonzero(is_within & ~is_single)):
            counts[gaps] = np.maximum(np.rint(spacing[gaps] / spacing[is_single].mean()), 2)
        return cls(counts, shortest)

    @property
    def gaps(self) -> int:
        """Return how often a series skips steps."""
        return int(np.count_nonzero(self.counts > 1))

    def pairs(self, series: Ints, lag: int) -> tuple[Ints, Ints]:
        """Return the earlier and the later row of each pair that is `lag` steps apart."""
        if not self.gaps:
            earlier = np.flatnonzero(series[lag:] == series[:-lag])
            return earlier, earlier + lag
        moves = np.where(self.counts, np.minimum(self.counts, lag + 1), lag + 1)
        places = np.append(0, moves.cumsum())
        later = np.minimum(places.searchsorted(places + lag), len(places) - 1)
        earlier = np.flatnonzero(places[later] == places + lag)
        return earlier, later[earlier]
