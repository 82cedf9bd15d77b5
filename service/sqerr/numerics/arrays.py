"""Array types, and scaling by powers of two, which is exact and keeps squares in range."""

import math
import sys
from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from sqerr.numerics.checkpoints import checkpoint

# Always float64. NumPy's stubs lose the precision in linalg, so the type cannot say so.
Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]
Item = TypeVar("Item")

EPSILON = sys.float_info.epsilon
SMALLEST = sys.float_info.min
# Small enough to stay in the processor's cache, and large enough to hide the cost of a call.
BLOCK = 65_536
SMALL_BLOCK = BLOCK // 4  # for loops that make few calls on many arrays

# Until it has seen one large array freed, glibc returns each block's temporaries to the system and
# faults them in again, which takes four times as long as the arithmetic. This one is never touched.
np.empty(32 * BLOCK)


def blocks(length: int, size: int = BLOCK) -> Iterator[slice]:
    """Yield slices that cover `length` rows. The work can be stopped before each."""
    for start in range(0, length, size):
        checkpoint()
        yield slice(start, min(start + size, length))


def with_checkpoints(items: Iterable[Item]) -> Iterator[Item]:
    """Yield the items of a long loop. The work can be stopped before each."""
    for item in items:
        checkpoint()
        yield item


def all_or_none(items: Iterable[Item | None]) -> list[Item] | None:
    """Return the items as a list, or None if any of them is None."""
    listed = list(items)
    present = [item for item in listed if item is not None]
    return present if len(present) == len(listed) else None


def exponent_of(magnitude: Any) -> Ints:
    """Return the power of two that brings `magnitude` below 1. Its inverse is always finite."""
    exponent: Ints = np.frexp(np.maximum(magnitude, SMALLEST))[1]
    return exponent


def exponent_of_number(magnitude: float) -> int:
    """Return `exponent_of` a single number, in a tenth of the time."""
    return math.frexp(max(magnitude, SMALLEST))[1]


def weight_exponent(weights: Floats | None) -> int:
    """Return the power of two that brings all the weights below 1."""
    return 0 if weights is None else exponent_of_number(weights.max())


def unit_scale(largest: float) -> float:
    """Return the power of two that, as a factor, puts this magnitude just below 1."""
    return 2.0 ** -exponent_of_number(largest)


def unit_scaled(values: Floats) -> Floats:
    """Return the values times the power of two that puts the largest just below 1."""
    return values * unit_scale(max(values.max(), -values.min()))


def norms(matrix: Floats) -> Floats:
    """Return the length of each row, also where its squares would overflow."""
    lengths: Floats = np.hypot.reduce(matrix, axis=-1, initial=0.0)
    return lengths


def representable(value: float, *, nonzero: bool) -> float:
    """Refuse a figure that overflowed, or that underflowed although it is not zero."""
    if not math.isfinite(value) or (nonzero and abs(value) < SMALLEST):
        raise OverflowError("outside the range of float64")
    return value
