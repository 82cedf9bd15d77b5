"""A Newton basis for polynomials: each column is the one before it times (x − a node).

The nodes are data points in Leja order, so the columns stay far from dependent wherever x lies and
however it is spread. Powers of x, even shifted, do not.
"""

from collections.abc import Iterator
from decimal import MAX_EMAX, MIN_EMIN, Decimal, localcontext
from itertools import pairwise

import numpy as np

from sqerr.numerics import double_double
from sqerr.numerics.arrays import (
    EPSILON,
    Floats,
    Ints,
    exponent_of,
    representable,
    with_checkpoints,
)
from sqerr.numerics.double_double import DoubleDouble


class NewtonBasis:
    """The basis holds the nodes and the scales of the polynomials, up to a degree."""

    def __init__(self, x: Floats, weights: Floats | None, degree: int, intercept: bool) -> None:
        self.first, self.unit = int(intercept), int(exponent_of(np.abs(x).max()))
        self.nodes: list[float] = []
        self.exponents: list[int] = []  # each factor is scaled so that its column stays below 1
        self.rank = self.first
        emphasis = 1.0 if weights is None else np.sqrt(weights)
        column = np.ones(len(x))
        for k in with_checkpoints(range(degree)):
            # Without an intercept, every column has the factor x.
            node = float(x[(np.abs(column) * emphasis).argmax()]) if k or intercept else 0.0
            gap = x - node
            # Values that differ by their own rounding alone are one level of x.
            gap[np.abs(gap) <= 2 * EPSILON * abs(node)] = 0.0
            column *= gap
            peak = representable(float(np.abs(column).max()), nonzero=False)
            self.rank += peak > 0
            self.nodes.append(node)
            self.exponents.append(int(exponent_of(peak)) if peak else self.unit)
            column *= 2.0 ** -self.exponents[-1]

    def exact(self, x: Floats) -> Iterator[DoubleDouble]:
        """Yield each polynomial's values at x, in double-double."""
        column: DoubleDouble = np.ones(1), np.zeros(1)
        for node, exponent in zip(self.nodes, self.exponents, strict=True):
            high, low = double_double.two_sum(x, -node)
            column = double_double.multiply(column, (high * 2.0**-exponent, low * 2.0**-exponent))
            yield column

    def write_rounded(self, x: Floats, transposed: Floats) -> None:
        """Write the values at x in float64, with a row for each polynomial."""
        np.subtract(x, np.array(self.nodes)[:, None], out=transposed)
        transposed *= np.ldexp(1.0, -np.array(self.exponents))[:, None]
        for before, column in pairwise(transposed):
            column *= before

    def to_powers(self) -> tuple[DoubleDouble, Ints]:
        """Return each polynomial's coefficients of (x / 2**unit)**j as a column, and j · unit."""
        size = len(self.nodes) + 1
        high, low = np.eye(size), np.zeros((size, size))
        for k, (node, exponent) in enumerate(zip(self.nodes, self.exponents, strict=True)):
            raised = np.roll(high[:, k], 1), np.roll(low[:, k], 1)
            kept = double_double.multiply(
                (high[:, k], low[:, k]), (-np.ldexp(node, -self.unit), 0.0)
            )
            high[:, k + 1], low[:, k + 1] = np.ldexp(
                double_double.add(raised, kept), self.unit - exponent
            )
        used = slice(1 - self.first, None)
        return (high[used, used], low[used, used]), np.arange(size)[used] * self.unit

    def least_norm(
        self, working: DoubleDouble, y_unit: int, y_centre: float
    ) -> tuple[DoubleDouble, Floats]:
        """Return the polynomial of least norm among equally good ones, in this basis and by power.

        Over timestamps, hundreds of digits cancel here. The system is tiny, so they are cheap.
        """
        size, two = len(self.nodes) + 1, Decimal(2)
        digits = 60 + size * (40 + abs(self.unit))
        with localcontext(prec=digits, Emax=MAX_EMAX, Emin=MIN_EMIN):
            # A row holds a polynomial's coefficients by power, then its coordinates in the basis.
            rows = np.tile(np.eye(size, dtype=int), 2).astype(object) * Decimal(1)
            for k, (node, exponent) in enumerate(zip(self.nodes, self.exponents, strict=True)):
                before = rows[k, :size]
                rows[k + 1, :size] = (np.roll(before, 1) - before * Decimal(node)) / two**exponent
            rows = rows[1 - self.first :]
            fit = np.array([Decimal(a) + Decimal(b) for a, b in zip(*working, strict=True)]) @ rows
            spare = [*rows[self.rank :], fit]
            for at, direction in enumerate(with_checkpoints(spare[:-1]), 1):
                slopes = direction[1:size]
                for other in spare[at:]:
                    other -= direction * (other[1:size] @ slopes / (slopes @ slopes))
            coordinates, by_power = fit[size + 1 - self.first :], fit[:size] * two**y_unit
            by_power[0] += Decimal(y_centre)
            high = coordinates.astype(np.float64)
            low = (coordinates - [Decimal(value) for value in high]).astype(np.float64)
            return (high, low), by_power[1 - self.first :].astype(np.float64)
