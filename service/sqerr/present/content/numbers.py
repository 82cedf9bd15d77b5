"""Figures as ASCII text. One that is unknown is the empty text."""

import math
from collections.abc import Sequence

from sqerr.evaluation import wording
from sqerr.evaluation.results import Comparison, Drift, RecentDrift


def number(value: float | None, digits: int = 4) -> str:
    """Return a number with this many digits. A large one keeps its whole part."""
    if value is None:
        return ""
    if 10**digits <= abs(value) + 0.5 < 1e9:
        return f"{value:,.0f}"
    return f"{value + 0.0:,.{digits}g}"  # the sum turns -0 into 0


def between(interval: Sequence[float] | None, digits: int = 4) -> str:
    """Return an interval as its two ends."""
    return " to ".join(number(end, digits) for end in interval or ())


def roots(interval: Sequence[float] | None) -> list[float] | None:
    """Return an RMSE's interval, from that of its MSE."""
    return None if interval is None else [math.sqrt(end) for end in interval]


def share(fraction: float | None) -> str:
    """Return a fraction in per cent."""
    return "" if fraction is None else f"{fraction:.1%}"


def p_text(p_value: float | None) -> str:
    """Return a p-value with its name, as in "p = 0.03"."""
    return "" if p_value is None else wording.p_text(p_value)


def p_figure(p_value: float) -> str:
    """Return a p-value without its name, for a column whose title has that."""
    return wording.p_text(p_value).removeprefix("p ").removeprefix("= ")


def change_interval(comparison: Comparison | Drift | RecentDrift) -> str:
    """Return the interval of the relative change, in per cent."""
    return percent_interval(comparison.relative_interval)


def percent_interval(ends: Sequence[float | None] | None) -> str:
    """Return an interval of relative changes in per cent, or nothing if there is none."""
    if ends is None:
        return ""
    low, high = ends[0] or 0.0, ends[1]
    if high is None:
        return "unbounded" if low == -1 else f"{wording.percent(low)} or more"
    return f"{wording.percent(low)} to {wording.percent(high)}"


def relative_ends(comparison: Comparison | Drift | RecentDrift) -> list[float]:
    """Return the ends of the relative change, which are that change where there is no interval."""
    ends = comparison.relative_interval or [comparison.relative_change] * 2
    return [math.inf if end is None else end for end in ends]


def counted(count: int, noun: str) -> str:
    """Return a count with its noun, in the plural unless it is 1."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
