"""How uncertain an estimate is, and how two kinds of dependence add up."""

from typing import NamedTuple

import numpy as np

from sqerr.numerics.arrays import Bools, Floats, Ints


class StandardError(NamedTuple):
    """A standard error, with what Student's t and Hall's correction need beside it."""

    value: Floats
    degrees_of_freedom: Floats
    units: Ints  # the rows, clusters or stretches of time. Fewer than two cannot be tested.
    skewness: Floats  # of the estimate: Σz³ / (Σz²)^1.5 over the units, or 0 where it is not kept

    @classmethod
    def unknown(cls, size: int) -> "StandardError":
        """Return that of estimates whose sums a summary lacks."""
        return cls(np.zeros(size), np.ones(size), np.zeros(size, np.int64), np.zeros(size))

    def where(self, is_kept: Bools, other: "StandardError") -> "StandardError":
        """Return these entries where `is_kept` holds, and the other's elsewhere."""
        return StandardError(*(np.where(is_kept, *pair) for pair in zip(self, other, strict=True)))


def two_way(first: StandardError, second: StandardError, by_row: StandardError) -> StandardError:
    """Add the variances by two groupings, less that of independent rows, which both count."""
    errors = np.array([first.value, second.value, by_row.value])
    largest = errors.max(axis=0)
    one, other, row = quotient(errors, largest) ** 2
    one, other = np.maximum(one, row), np.maximum(other, row)
    variance = one + other - row
    # Welch and Satterthwaite's degrees of freedom.
    noise = quotient(one**2, first.degrees_of_freedom)
    noise += quotient(other**2, second.degrees_of_freedom)
    fewest = np.minimum(first.degrees_of_freedom, second.degrees_of_freedom)
    return StandardError(
        value=largest * np.sqrt(variance),
        degrees_of_freedom=np.maximum(quotient(variance**2, noise), fewest),
        units=np.minimum(first.units, second.units),
        skewness=np.where(one > other, first.skewness, second.skewness),
    )


def quotient(top: Floats, bottom: Floats) -> Floats:
    """Return `top / bottom`, or 0 where `bottom` is 0."""
    return top / np.where(bottom > 0, bottom, np.inf)


def skewness_of(cubes: Floats, squares: Floats) -> Floats:
    """Return the skewness of a mean, from Σz³ and Σz²."""
    return np.minimum(np.maximum(quotient(cubes, squares**1.5), -1.0), 1.0)
