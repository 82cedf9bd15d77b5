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

    def mean_powers(
        self,
        values: Floats,
        lag: int,
        minus: Callable[[Floats, Floats], Floats],
        ends: Ints,
        power: int,
    ) -> Floats:
        """Return the mean squared or absolute difference over `lag` steps, up to each end.

        Each run counts from its own start. An end is the last row that counts, and the ends rise.
        The mean is NaN where there is no pair.
        """
        size = len(values)
        if len(self.gaps):
            moves = np.ones(size)
            moves[self.gaps + 1] = np.minimum(self.lengths, lag + 1)
            moves[self.runs.starts] = lag + 1
            places = moves.cumsum()
            earlier = places.searchsorted(places - lag)
            is_pair = places[earlier] == places - lag
            terms = minus(values, values[earlier])
        else:
            is_pair = np.zeros(size, bool)
            is_pair[lag:] = self.series[lag:] == self.series[:-lag]
            terms = np.zeros(size)
            for rows in blocks(max(size - lag, 0)):
                terms[lag:][rows] = minus(values[lag:][rows], values[rows])
        (np.square if power == 2 else np.abs)(terms, out=terms)
        terms[~is_pair] = 0
        # Each series is summed by itself, in pieces, since the series may be of unlike size.
        cuts = np.union1d(self.runs.starts, ends[ends < size - 1] + 1)
        pieces, of_series = Runs(cuts, size), Runs.of_sorted(self.series[cuts])
        unpaired = np.bincount(
            cuts.searchsorted(np.flatnonzero(~is_pair), "right") - 1, None, len(cuts)
        )
        sums = np.array([pieces.sum(terms), pieces.sizes - unpaired])
        ranks = of_series.ranks()
        for shift in 2 ** np.arange(int(ranks.max()).bit_length()):
            at = np.flatnonzero(ranks >= shift)
            sums[:, at] += sums[:, at - shift]
        total, pairs = sums[:, cuts.searchsorted(ends, "right") - 1]
        return np.asarray(total / pairs)


def last_rows(series: Ints, times: Floats, wanted: Ints, limits: Floats) -> Ints:
    """Return the last row of each wanted series up to its limit, or −1. The rows are in order."""
    first = low = series.searchsorted(wanted)
    high = series.searchsorted(wanted, "right")
    while (is_open := low < high).any():
        middle = (low + high) // 2
        is_within = times[np.minimum(middle, len(times) - 1)] <= limits
        low = np.where(is_open & is_within, middle + 1, low)
        high = np.where(is_open & ~is_within, middle, high)
    return np.where(low > first, low - 1, -1)
