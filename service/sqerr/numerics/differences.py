"""Differences of values: after log1p, and within series whose times may have gaps."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from sqerr.numerics.arrays import Floats, Ints, blocks
from sqerr.numerics.runs import Runs


def log1p_difference(first: Floats, second: Floats) -> Floats:
    """Return log1p(first) − log1p(second), with all its digits also where the two are close."""
    gap = first - second
    return np.asarray(np.copysign(np.log1p(np.abs(gap) / (1 + np.minimum(first, second))), gap))


def series_order(series: Ints, times: Floats) -> Ints | None:
    """Return the order of rows by series and then by time, or None if they are in it."""

    def is_sorted(codes: Ints, own: Floats) -> bool:
        before, after = codes[:-1], codes[1:]
        return bool(((before < after) | ((before == after) & (own[:-1] <= own[1:]))).all())

    if is_sorted(series, times):
        return None
    narrow = series.astype(np.min_scalar_type(series.max()))  # 16 bits sort by radix
    order = np.argsort(narrow, kind="stable")
    return order if is_sorted(narrow[order], times[order]) else np.lexsort((times, narrow))


class Steps(NamedTuple):
    """The steps between rows that are sorted by series and time, with no time twice in a series.

    A step is the shortest spacing within a series. Those up to half as long again are one step
    too, as months are, and days on which the clocks change.
    """

    series: Ints
    runs: Runs  # of each series
    shortest: int  # a row from which the shortest step leads
    gaps: Ints  # the rows from which several steps lead to the next of their series
    lengths: Floats  # of those gaps, in steps

    @classmethod
    def of(cls, series: Ints, times: Floats) -> "Steps":
        """Return the steps of two rows or more."""
        runs = Runs.of_sorted(series)
        spacing = np.diff(times)
        spacing[runs.starts[1:] - 1] = np.inf
        shortest = int(spacing.argmin())
        is_single = spacing < 1.5 * spacing[shortest]
        gaps = np.flatnonzero(~is_single & (spacing < np.inf))
        step = spacing.mean(where=is_single) if len(gaps) else 1
        return cls(series, runs, shortest, gaps, np.maximum(np.rint(spacing[gaps] / step), 2))

    def mean_squares(
        self, values: Floats, lag: int, minus: Callable[[Floats, Floats], Floats]
    ) -> Floats:
        """Return each run's mean squared difference over `lag` steps, or NaN if it has none."""
        size = len(values)
        if len(self.gaps):
            moves = np.ones(size)
            moves[self.gaps + 1] = np.minimum(self.lengths, lag + 1)
            moves[self.runs.starts] = lag + 1
            places = moves.cumsum()
            later = np.minimum(places.searchsorted(places + lag), size - 1)
            is_pair = places[later] == places + lag
            squares = minus(values[later], values)
        else:
            is_pair = np.zeros(size, bool)
            is_pair[:-lag] = self.series[lag:] == self.series[:-lag]
            squares = np.zeros(size)
            for rows in blocks(max(size - lag, 0)):
                squares[rows] = minus(values[lag:][rows], values[rows])
        squares *= squares
        squares[~is_pair] = 0
        unpaired = np.bincount(self.runs.starts.searchsorted(np.flatnonzero(~is_pair), "right") - 1)
        return np.asarray(self.runs.sum(squares) / (self.runs.sizes - unpaired))
