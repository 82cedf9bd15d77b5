"""Figures as text, for the gate and the presenters."""

import math
from collections.abc import Sequence

from sqerr.errors import clipped
from sqerr.evaluation.results import Comparison, SliceSearch, is_negligible


def percent(fraction: float) -> str:
    """Return a relative change in per cent. Only the change to an MSE of 0 reads −100%."""
    value = 100 * fraction
    if -100 < value < -99.9:
        return f"{max(value, -99.9999):.{min(2 - int(math.log10(100 + value)), 4)}f}%"
    return f"{value:+,.1f}%" if 1 <= abs(value) < 1e6 else f"{value:+.2g}%"


def level(confidence: float) -> str:
    """Return a confidence in per cent."""
    return f"{100 * confidence:.10g}%"


def time(value: float | str) -> str:
    """Return a date or timestamp as it is, and a number as a time."""
    return value if isinstance(value, str) else f"time {value:.15g}"


def apart(first: float, second: float, least: int = 4) -> tuple[str, str]:
    """Return both numbers, with as many digits as it takes to tell them apart."""
    differing = (d for d in range(least, 18) if f"{first:.{d}g}" != f"{second:.{d}g}")
    digits = next(differing, least)
    # A large number keeps its whole part, which reads better than an exponent.
    digits = max(digits, min(len(f"{max(abs(first), abs(second)):.0f}"), 12))
    return f"{first:.{digits}g}", f"{second:.{digits}g}"


def p_text(p_value: float) -> str:
    """Return a p-value with its sign of relation."""
    return "p < 0.0001" if p_value < 1e-4 else f"p = {p_value:.3g}"


def is_rounding(comparison: Comparison) -> bool:
    """Return whether the two losses differ by no more than rounding."""
    return is_negligible(comparison.difference, comparison.baseline_mean_loss)


def change(comparison: Comparison) -> str:
    """Return the change of the loss in per cent, or in its own units from a baseline of 0."""
    if comparison.relative_change is None:
        return f"{comparison.difference:+.4g}"
    return percent(comparison.relative_change)


def conditions(texts: Sequence[str]) -> str:
    """Return a slice's conditions as one phrase."""
    return " and ".join(clipped(text, 100) for text in texts)


def why_unsearched(search: SliceSearch) -> str:
    """Return why no slice could have been found."""
    if search.features:
        return "The rows, clusters or times are too few to search for slices."
    return "There is no feature to search for slices."
