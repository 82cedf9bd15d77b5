"""The weighted mean of each run of one block, and the central moments about it.

All is measured from the run's heaviest row. So an offset costs no digits, equal values have a
variance of exactly 0, and rounding in the mean cannot drown what far lighter rows contribute.
"""

from typing import NamedTuple

import numpy as np

from sqerr.core import twofold
from sqerr.core.arrays import Floats, Ints, exponent_of
from sqerr.core.runs import Runs
from sqerr.core.twofold import Twofold


class WeightedRuns(NamedTuple):
    """Runs with their rows' weights, in units of 2**exponent, which leaves each at most 1."""

    runs: Runs
    weights: Floats | None
    weights_low: Floats | None
    exponent: Ints
    total: Twofold
    heaviest: Ints  # a row of each run

    @classmethod
    def of_rows(cls, runs: Runs, weights: Floats | None, power: int = 1) -> "WeightedRuns":
        if weights is None:
            total = runs.sizes.astype(np.float64), np.zeros(len(runs))
            return cls(runs, None, None, np.zeros(len(runs), np.int32), total, runs.starts)
        heaviest = runs.argmax(weights)
        exponent = exponent_of(weights[heaviest])
        scaled = weights * runs.spread(np.ldexp(1.0, -exponent))
        powered = scaled
        for _ in range(power - 1):
            powered = powered * scaled
        return cls(runs, powered, None, exponent * power, runs.twofold_sum(powered), heaviest)

    @classmethod
    def of_totals(cls, runs: Runs, totals: Twofold, exponents: Ints) -> "WeightedRuns":
        """Each row has the weight totals · 2**exponents."""
        exponent = runs.max(exponents + exponent_of(totals[0]))
        shift = exponents - runs.spread(exponent)
        high, low = np.ldexp(totals[0], shift), np.ldexp(totals[1], shift)
        return cls(runs, high, low, exponent, runs.twofold_sum(high, low), runs.argmax(high))

    def mean(self, values: Floats) -> Floats:
        """By a plain pairwise sum: right to about 1e-16 of the values' mean magnitude."""
        terms = values if self.weights is None else values * self.weights
        mean: Floats = self.runs.sum(terms) / self.total[0]
        return mean

    def centred(self, values: Floats) -> tuple[Twofold, Floats]:
        """Each run's mean, to about 1e-16 of its spread, and the deviations from it."""
        spread = self.runs.spread
        pivot = values[self.heaviest]
        centre = pivot + self.mean(values - spread(pivot))
        deviations = values - spread(centre)
        shift = self.mean(deviations)
        deviations -= spread(shift)
        return twofold.two_sum(centre, shift), deviations

    def centred_exactly(self, values: Floats, low: Floats | None) -> tuple[Twofold, Floats]:
        """The same for `values + low`, with a mean that keeps its digits where the values cancel.

        The values must be of magnitude at most 1.
        """
        spread = self.runs.spread
        pivot = values[self.heaviest]
        pivot_low = 0.0 if low is None else low[self.heaviest]
        deviations, rest = twofold.two_difference(values, spread(pivot))
        if low is not None:
            rest += low - spread(pivot_low)
        shift = twofold.divide(self._exact_sum(deviations, rest), self.total)
        deviations -= spread(shift[0])
        rest -= spread(shift[1])
        deviations += rest
        return twofold.add((pivot, pivot_low), shift), deviations

    def _exact_sum(self, values: Floats, low: Floats) -> Twofold:
        if self.weights is None:
            return self.runs.twofold_sum(values, low)
        product, lost = twofold.two_product(self.weights, values)
        lost += self.weights * low
        if self.weights_low is not None:
            lost += self.weights_low * values
        return self.runs.twofold_sum(product, lost)
