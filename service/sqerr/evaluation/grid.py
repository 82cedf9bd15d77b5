"""Times on a fixed grid, so that shards coarsen them alike, in whatever order they merge.

At level L, the times from k · 2^L up to (k + 1) · 2^L share a bin.
"""

from bisect import bisect_left
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from sqerr.numerics.arrays import Floats, Ints, exponent_of
from sqerr.numerics.runs import Runs, rising_order

EXACT = -2000  # the level at which each time is a bin
MOST_TIMES = 4096


def bins_at(level: int, times: Floats) -> Floats:
    """Return the bin of each time."""
    return times if level == EXACT else np.floor(np.ldexp(times, -level))


def starts_at(level: int, times: Floats) -> Floats:
    """Return where the bin of each time starts."""
    return times if level == EXACT else np.ldexp(bins_at(level, times), level)


def finest_level(times: Floats, at_least: int, fits: Callable[[Floats], bool]) -> int:
    """Return the lowest level whose bins fit. More rows never lower it."""
    if fits(bins_at(at_least, times)):
        return at_least
    top = int(exponent_of(np.abs(times).max()))
    levels = range(max(at_least + 1, top - 64), top)
    return levels.start + bisect_left(levels, True, key=lambda at: fits(bins_at(at, times)))


def at_most(count: int) -> Callable[[Floats], bool]:
    """Return a test that bins, which come in rising order, are at most so many."""
    return lambda bins: len(Runs.of_sorted(bins)) <= count


def _numbered(times: Floats) -> tuple[Floats, Ints]:
    """The distinct times in rising order, and each row's number among them."""
    order, ordered = rising_order(times)
    equal = Runs.of_sorted(ordered)
    codes = np.empty(len(times), np.intp)
    codes[order] = np.arange(len(equal)).repeat(equal.sizes)
    return ordered[equal.starts], codes


class TimeGrid(NamedTuple):
    """The bins that some rows' times fall into."""

    level: int
    codes: Ints  # each row's bin
    first: Floats  # each bin's earliest time
    last: Floats
    distinct: Floats  # the times themselves

    @classmethod
    def of(cls, times: Floats) -> "TimeGrid":
        """Return the finest bins of which these times fill at most `MOST_TIMES`."""
        distinct, codes = _numbered(times)
        level = finest_level(distinct, EXACT, at_most(MOST_TIMES))
        runs = Runs.of_sorted(bins_at(level, distinct))
        if level != EXACT:
            codes = np.repeat(np.arange(len(runs)), runs.sizes)[codes]
        return cls(level, codes, runs.min(distinct), runs.max(distinct), distinct)
