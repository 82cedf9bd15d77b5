"""One format for all the numbers of a table's column."""

import math
from collections.abc import Iterable, Sequence
from statistics import median_low
from typing import Any

_MOST_DECIMALS = 8
_LARGEST_PLAIN = 1e16


def format_for(values: Iterable[float], digits: int = 4) -> str:
    """Return a format that gives the middle value this many digits, and the least at least three.

    If plain decimals would grow too long for that, every value gets an exponent.
    """
    sizes = [abs(value) for value in values if value and math.isfinite(value)] or [1.0]
    middle, least = (math.floor(math.log10(size)) for size in (median_low(sizes), min(sizes)))
    decimals = max(digits - 1 - middle, 2 - least, 0)
    is_plain = decimals <= _MOST_DECIMALS and max(sizes) < _LARGEST_PLAIN
    return f"z,.{decimals}f" if is_plain else f"z.{digits - 1}e"


def as_texts(column: Sequence[Any], beside: Sequence[Any] = ()) -> list[str]:
    """Return the cells as text. Each is text already, a number, a list of two ends, or None.

    Intervals take the format of the numbers `beside` them.
    """
    ends = [[cell] if isinstance(cell, int | float) else cell or [] for cell in column]
    spec = format_for(cell for cell in (*column, *beside) if isinstance(cell, int | float))
    return [
        each if isinstance(each, str) else " to ".join(format(end, spec) for end in each)
        for each in ends
    ]


def apart(observed: Sequence[float], *predicted: Sequence[float | None]) -> list[list[str]]:
    """Return these columns as text, with enough digits to tell a prediction from its target."""
    pairs = (pair for column in predicted for pair in zip(observed, column, strict=True))
    nearness = [abs(a / (a - b)) for a, b in pairs if b is not None and a != b]
    digits = min(max(math.ceil(math.log10(max([1.0, *nearness]))) + 1, 5), 17)
    texts = []
    for column in (observed, *predicted):
        known = list(filter(None, column))
        is_whole = all(value % 1 == 0 and abs(value) < _LARGEST_PLAIN for value in known)
        spec = "z,.0f" if is_whole else format_for(known, digits)
        texts.append(["" if value is None else format(value, spec) for value in column])
    return texts
