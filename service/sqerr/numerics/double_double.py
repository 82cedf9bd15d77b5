"""Double-double arithmetic: a value is the unevaluated sum of a high and a low float64.

The sum is Knuth's and the product is Dekker's. Operands of a product must be below 2**996.
"""

from typing import Any, NamedTuple

import numpy as np

from sqerr.numerics.arrays import SMALL_BLOCK, Floats, blocks, exponent_of

DoubleDouble = tuple[Floats, Floats]
_SPLITTER = 2.0**27 + 1


def two_sum(a: Any, b: Any) -> DoubleDouble:
    """Return a + b, and what rounding lost."""
    total = a + b
    shifted = total - a
    return total, (a - (total - shifted)) + (b - shifted)


def two_difference(a: Any, b: Any) -> DoubleDouble:
    """Return a − b, and what rounding lost."""
    total = a - b
    shifted = a - total
    lost = a - (total + shifted)
    shifted -= b
    lost += shifted
    return total, lost


def _halves(a: Any) -> DoubleDouble:
    high = a * _SPLITTER
    high -= high - a
    return high, a - high


def two_product(a: Any, b: Any) -> DoubleDouble:
    """Return a · b, and what rounding lost."""
    product = a * b
    a1, a2 = _halves(a)
    b1, b2 = _halves(b)
    lost = a1 * b1
    lost -= product
    lost += a1 * b2
    lost += a2 * b1
    lost += a2 * b2
    return product, lost


def add(a: tuple[Any, Any], b: tuple[Any, Any]) -> DoubleDouble:
    """Return a + b."""
    high, low = two_sum(a[0], b[0])
    return two_sum(high, low + (a[1] + b[1]))


def multiply(a: tuple[Any, Any], b: tuple[Any, Any]) -> DoubleDouble:
    """Return a · b."""
    high, low = two_product(a[0], b[0])
    return two_sum(high, low + (a[0] * b[1] + a[1] * b[0]))


def divide(a: DoubleDouble, b: DoubleDouble) -> DoubleDouble:
    """Return a / b."""
    quotient = a[0] / b[0]
    product, lost = two_product(quotient, b[0])
    return two_sum(quotient, ((a[0] - product) - lost + a[1] - quotient * b[1]) / b[0])


def round_to_grid(values: Floats, bits: int) -> Floats:
    """Round values of magnitude at most 1 to multiples of 2**-bits, so that they add exactly."""
    pivot = 1.5 * 2.0 ** (52 - bits)
    rounded: Floats = values + pivot
    rounded -= pivot
    return rounded


class SplitMatrix(NamedTuple):
    """A matrix of magnitude at most 1 is split into two layers with few bits, and a rest.

    This is Ozaki's scheme: BLAS multiplies the short layers without rounding.
    """

    first: Floats
    second: Floats
    rest: Floats

    @classmethod
    def of(cls, value: tuple[Floats, Any], bits: int) -> "SplitMatrix":
        """Split a double-double matrix into layers of this many bits."""
        first = round_to_grid(value[0], bits)
        rest = value[0] - first
        second = round_to_grid(rest, 2 * bits)
        rest -= second
        rest += value[1]
        return cls(first, second, rest)

    def transposed(self) -> "SplitMatrix":
        """Return the transpose."""
        return SplitMatrix(self.first.T, self.second.T, self.rest.T)

    def times(self, other: tuple[Floats, Any], bits: int) -> DoubleDouble:
        """Return the product, to about 2**-(53 + 2·bits) of each column's largest in `other`."""
        scale = np.ldexp(1.0, exponent_of(np.abs(other[0]).max(axis=0)))
        a1, a2, a3 = self
        b1, b2, b3 = SplitMatrix.of((other[0] / scale, other[1] / scale), bits)
        high, low = two_sum(a1 @ b1, a1 @ b2 + a2 @ b1)
        high, low = two_sum(high, low + (a1 @ b3 + a2 @ (b2 + b3) + a3 @ (b1 + b2 + b3)))
        return high * scale, low * scale

    def roughly_times(self, other: Floats, bits: int) -> Floats:
        """Return the product in float64, right although as many as `bits` bits cancel in it."""
        scale = np.ldexp(1.0, exponent_of(np.abs(other).max(axis=0)))
        short = round_to_grid(other / scale, bits) * scale
        product: Floats = self.first @ (other - short) + (self.second + self.rest) @ other
        product += self.first @ short
        return product


def layer_bits(terms: int) -> int:
    """Return the bits in a layer, such that this many products of two add up exactly."""
    return (52 - terms.bit_length()) // 2


def matmul(a: DoubleDouble, b: tuple[Floats, Any]) -> DoubleDouble:
    """Return a @ b, to about 2**-95 of (a row's largest entry) · (a column's largest entry)."""
    scale = np.ldexp(1.0, exponent_of(np.abs(a[0]).max(axis=1, keepdims=True)))
    bits = layer_bits(a[0].shape[1])
    high, low = SplitMatrix.of((a[0] / scale, a[1] / scale), bits).times(b, bits)
    return high * scale, low * scale


def matmul_termwise(a: DoubleDouble, b: DoubleDouble) -> DoubleDouble:
    """Return a @ b, to about 2**-104 of each entry's terms. This suits small, ill-scaled input."""
    total: DoubleDouble = (np.zeros(()), np.zeros(()))
    step = 1 + SMALL_BLOCK // (1 + len(a[0]) * b[0].shape[1])  # terms that are multiplied at once
    for some in blocks(a[0].shape[1], step):
        columns = a[0].T[some, :, None], a[1].T[some, :, None]
        for term in zip(*multiply(columns, (b[0][some, None], b[1][some, None])), strict=True):
            total = add(total, term)
    return total
