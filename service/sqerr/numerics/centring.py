"""The weighted mean of each run of one block, and the central moments about it.

Values are measured from the run's heaviest row. So an offset costs no digits, equal values have a
variance of exactly 0, and rounding in the mean cannot drown what far lighter rows contribute.
"""

from typing import Any, NamedTuple

import numpy as np

from sqerr.numerics import double_double
from sqerr.numerics.arrays import Floats, Ints, exponent_of, exponent_of_number
from sqerr.numerics.double_double import DoubleDouble
from sqerr.numerics.runs import Runs


class Scaled(NamedTuple):
    """Values are held as high + low, in units of 2**exponent, which leaves each run's below 1."""

    high: Floats
    low: Floats | None
    largest: Floats  # each run's greatest magnitude, before scaling
    exponent: Any  # a number for a single run

    @classmethod
    def of_rows(cls, runs: Runs, values: Floats, minus: Floats | None) -> "Scaled":
        """Scale `values − minus`, which is taken without rounding."""
        high, low = (values, None) if minus is None else double_double.two_difference(values, minus)
        return cls.of(runs, high, low, runs.max(np.abs(high)))

    @classmethod
    def of(cls, runs: Runs, high: Floats, low: Floats | None, largest: Floats) -> "Scaled":
        """Scale `high + low` by the largest magnitude of each run."""
        if not largest[largest.argmax()] < np.inf:
            raise OverflowError("outside the range of float64")
        exponent, shrink = _scaling(runs, largest)
        return cls(high * shrink, None if low is None else low * shrink, largest, exponent)


class WeightedRuns(NamedTuple):
    """Runs hold their rows' weights in units of 2**exponent, which leaves each at most 1.

    For a single run, its figures are numbers, which NumPy handles far faster than arrays of one.
    """

    runs: Runs
    weights: Floats | None
    weights_low: Floats | None
    exponent: Ints
    total: DoubleDouble
    heaviest: Any  # a row of each run

    @classmethod
    def of_rows(cls, runs: Runs, weights: Floats | None) -> "WeightedRuns":
        """Return the runs with a weight for each row, or with equal ones."""
        if weights is None:
            sizes = _unwrapped(runs.sizes) * 1.0
            exponent = np.zeros(len(runs), np.int32)
            return cls(runs, None, None, exponent, (sizes, sizes * 0), _unwrapped(runs.starts))
        heaviest = _heaviest(runs, weights)
        exponent, shrink = _scaling(runs, weights[heaviest])
        scaled = weights * shrink
        total = _double_double_sum(runs, scaled, None)
        return cls(runs, scaled, None, np.array(exponent, np.int32, ndmin=1), total, heaviest)

    @classmethod
    def of_totals(cls, runs: Runs, totals: DoubleDouble, exponents: Ints) -> "WeightedRuns":
        """Return the runs in which each row has the weight totals · 2**exponents."""
        exponent = runs.max(exponents + exponent_of(totals[0]))
        shift = exponents - runs.spread(exponent)
        high, low = np.ldexp(totals[0], shift), np.ldexp(totals[1], shift)
        return cls(
            runs, high, low, exponent, _double_double_sum(runs, high, low), _heaviest(runs, high)
        )

    def to_power(self, power: int) -> "WeightedRuns":
        """Raise the weights to a power. That rounds them, so their total needs no low part."""
        if self.weights is None or power == 1:
            return self
        powered = self.weights
        for _ in range(power - 1):
            powered = powered * self.weights
        total = _unwrapped(self.runs.sum(powered))
        return self._replace(
            weights=powered, exponent=self.exponent * power, total=(total, total * 0)
        )

    def mean(self, values: Floats) -> Any:
        """Return each run's mean by a pairwise sum, to about 1e-16 of the mean magnitude."""
        terms = values if self.weights is None else values * self.weights
        return _unwrapped(self.runs.sum(terms)) / self.total[0]

    def centre(self, values: Floats) -> tuple[DoubleDouble, Floats]:
        """Return each run's mean, to about 1e-16 of its spread, and the deviations from it."""
        spread = self.runs.spread
        pivot = values[self.heaviest]
        deviations = values - spread(pivot)
        rough = pivot + self.mean(deviations)
        np.subtract(values, spread(rough), deviations)
        shift = self.mean(deviations)
        deviations -= spread(shift)
        return double_double.two_sum(rough, shift), deviations

    def centre_exactly(
        self, values: Floats, low: Floats | None, *, with_deviations: bool
    ) -> tuple[DoubleDouble, Floats | None]:
        """Centre `Scaled` values. The mean keeps its digits also where they cancel."""
        spread = self.runs.spread
        if self._vary_plainly(values):
            mean = double_double.divide(self._exact_sum(values, low), self.total)
            if not with_deviations:
                return mean, None
            deviations = values - spread(mean[0])
            deviations -= spread(mean[1])
            if low is not None:
                deviations += low
            return mean, deviations
        pivot = values[self.heaviest]
        pivot_low = 0.0 if low is None else low[self.heaviest]
        deviations, rest = double_double.two_difference(values, spread(pivot))
        if low is not None:
            rest += low - spread(pivot_low)
        shift = double_double.divide(self._exact_sum(deviations, rest), self.total)
        if with_deviations:
            deviations -= spread(shift[0])
            rest -= spread(shift[1])
            deviations += rest
        mean = double_double.add((pivot, pivot_low), shift)
        return mean, deviations if with_deviations else None

    def _vary_plainly(self, values: Floats) -> bool:
        """Whether each run's ends alone give it a spread that dwarfs an exact sum's error, 2**-88.

        Such values can be summed as they are, which saves subtracting a row from them exactly.
        """
        first = _unwrapped(self.runs.starts)
        last = first + (_unwrapped(self.runs.sizes) - 1)
        squares = (values[first] - values[last]) ** 2
        if self.weights is not None:
            squares *= self.weights[first] * self.weights[last]
        return bool((squares if len(self.runs) == 1 else squares[squares.argmin()]) >= 2.0**-40)

    def _exact_sum(self, values: Floats, low: Floats | None) -> DoubleDouble:
        if self.weights is None:
            return _double_double_sum(self.runs, values, low)
        product, lost = double_double.two_product(self.weights, values)
        if low is not None:
            lost += self.weights * low
        if self.weights_low is not None:
            lost += self.weights_low * values
        return _double_double_sum(self.runs, product, lost)


def _unwrapped(per_run: Any) -> Any:
    return per_run[0] if len(per_run) == 1 else per_run


def _scaling(runs: Runs, largest: Floats) -> tuple[Any, Any]:
    """The exponent of each run's magnitude, and the factor that takes it out of each row."""
    if len(runs) == 1:
        number = exponent_of_number(largest.item())
        return number, 2.0**-number
    exponent = exponent_of(largest)
    return exponent, runs.spread(np.ldexp(1.0, -exponent))


def _heaviest(runs: Runs, weights: Floats) -> Any:
    if len(runs) == 1:
        return weights.argmax()
    candidates = np.flatnonzero(weights == runs.spread(runs.max(weights)))
    return candidates[candidates.searchsorted(runs.starts)]


def _double_double_sum(runs: Runs, values: Floats, low: Floats | None) -> DoubleDouble:
    """Each run's sum of `values + low`, which are at most 2 in magnitude."""
    coarse = double_double.round_to_grid(values, 52 - runs.length.bit_length())
    rest = values - coarse
    if low is not None:
        rest += low
    return double_double.two_sum(_unwrapped(runs.sum(coarse)), _unwrapped(runs.sum(rest)))
