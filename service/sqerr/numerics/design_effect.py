"""The test for dependence: is the variance by group wider than independent rows would make it?

With S a group's sum of centred values and Q its sum of their squares, the design effect ΣS² / ΣQ is
near 1 for independent rows. It is set against a chi-square, with fewer degrees of freedom where a
few groups hold most of the squares. Weights play no part, since they make no row depend on another.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np

from sqerr.numerics.arrays import SMALL_BLOCK, Floats, Ints, blocks, exponent_of, unit_scaled

# Centred squares this small beside the raw ones are rounding.
_ROUNDING = 1e-11


class DesignEffects(NamedTuple):
    """The outcome for each series of K models: K errors, K squared errors, and K − 1 contrasts.

    A contrast is the difference of two neighbours' squared errors, each over its mean. So a gap
    between their MSEs is no effect of the groups.
    """

    value: Floats
    degrees_of_freedom: Floats  # 0 where a series cannot be tested

    @property
    def models(self) -> int:
        """Return the number of models."""
        return (len(self.value) + 1) // 3

    @property
    def squared_errors(self) -> slice:
        """Return the series that the MSEs' intervals rest on."""
        return slice(self.models, 2 * self.models)

    @property
    def compared(self) -> slice:
        """Return the series that a verdict rests on: the contrasts, or the one squared error."""
        return slice(2 * self.models, None) if self.models > 1 else self.squared_errors

    def p_values(self) -> Floats:
        """Return the p-values of the errors and of the series that a verdict rests on.

        The errors are tested too because they show dependence soonest.
        """
        from scipy.special import chdtrc

        freedom = self.degrees_of_freedom
        found = np.where(freedom > 0, chdtrc(freedom, freedom * self.value), 1.0)
        return np.concatenate([found[: self.models], found[self.compared]])


@dataclass(frozen=True)
class PowerSums:
    """Sums by group from which the design effects follow. They merge by addition.

    The table has a row for each group. Its columns are the count, each model's e, e² and e⁴, and
    the product of each two neighbours' e². Each model's errors are in units of 2**exponent.
    """

    table: Floats
    exponents: Ints

    @classmethod
    def by_each(
        cls, errors: Sequence[Floats], groupings: Sequence[tuple[Ints, int]], width: int = 0
    ) -> list["PowerSums"]:
        """Return the sums of each grouping, given as each row's code and the number of codes.

        With `width`, those of stretches of so many neighbouring rows follow as one more.
        """
        exponents = exponent_of([max(each.max(), -each.min()) for each in errors])
        models, length = len(errors), len(errors[0])
        starts = [0, *accumulate(size for _, size in groupings)]
        table = np.zeros((starts[-1], 4 * models))
        stretches = np.zeros((-(-length // width) if width else 0, 4 * models))
        size = min(max(SMALL_BLOCK, starts[-1]), length)
        powers = np.ones((4 * models, size))
        for rows in blocks(length, size):
            own = powers[:, : rows.stop - rows.start]
            scaled, squared, fourth, products = _by_power(own)
            for each, factor, out in zip(errors, np.ldexp(1.0, -exponents), scaled, strict=True):
                np.multiply(each[rows], factor, out)
            np.square(np.square(scaled, squared), fourth)
            np.multiply(squared[:-1], squared[1:], products)
            if groupings:
                table += _membership([codes[rows] for codes, _ in groupings], starts) @ own.T
            if width:
                first, before = divmod(rows.start, width)
                cuts = np.arange(-before, own.shape[1], width).clip(0)
                stretches[first : first + len(cuts)] += np.add.reduceat(own, cuts, axis=1).T
        tables = [table[start:stop] for start, stop in pairwise(starts)]
        return [cls(each, exponents) for each in ([*tables, stretches] if width else tables)]

    @classmethod
    def concatenate(cls, parts: Sequence["PowerSums"]) -> "PowerSums":
        """Return the groups of all parts, in one unit."""
        exponents = np.max([part.exponents for part in parts], axis=0)
        tables = []
        for part in parts:
            shift = part.exponents - exponents
            shifts = [[0], shift, 2 * shift, 4 * shift, 2 * (shift[:-1] + shift[1:])]
            tables.append(np.ldexp(part.table, np.concatenate(shifts).astype(np.int32)))
        return cls(np.vstack(tables), exponents)

    @property
    def counts(self) -> Floats:
        """Return the rows of each group."""
        return self.table[:, 0]

    def __getitem__(self, groups: Ints) -> "PowerSums":
        return PowerSums(self.table[groups], self.exponents)

    def joined(self, starts: Ints) -> "PowerSums":
        """Add up the runs of neighbouring groups that begin at `starts`."""
        return PowerSums(np.add.reduceat(self.table, starts), self.exponents)

    def design_effects(self, centred_in: int | None = None) -> DesignEffects:
        """Test each series, centred on its mean, or on that of so many neighbouring groups."""
        counts = self.table[:, :1]
        sums, squares, magnitude = self._series
        starts = np.arange(0, len(counts), centred_in or len(counts))
        means = np.add.reduceat(sums, starts) / np.maximum(np.add.reduceat(counts, starts), 1)
        if centred_in:
            means = np.repeat(means, centred_in, axis=0)[: len(counts)]
        sums, squares = _centred(sums, squares, counts, means)
        # A group of one row says nothing, and would only water the others down.
        if len(shared := (self.counts > 1).nonzero()[0]) < len(counts):
            counts, sums, squares = (x.take(shared, axis=0) for x in (counts, sums, squares))
        total = _totals(squares)
        total[total <= _ROUNDING * magnitude] = np.inf
        noise = _totals((squares / total) ** 2 * (counts - 1) / (counts + 2))
        freedom = 1 / np.where(is_testable := noise > 0, noise, np.inf)
        return DesignEffects(np.where(is_testable, _totals(sums * sums) / total, 1.0), freedom)

    @cached_property
    def correlations(self) -> Floats:
        """Return the correlation between two rows of one group, for each series."""
        counts = self.table[:, :1]
        sums, squares, magnitude = self._series
        sums, squares = _centred(sums, squares, counts, _totals(sums) / counts.sum())
        most = np.maximum(self.counts - 1, 0) @ squares
        # A series that is constant, as a perfect model's errors are, speaks against no grouping.
        is_varied = _totals(squares) > _ROUNDING * magnitude
        products = _totals(sums * sums - squares)
        return np.where(is_varied, products / np.where(most > 0, most, np.inf), 1.0)

    @cached_property
    def _series(self) -> tuple[Floats, Floats, Floats]:
        """Return each series' sums and sums of squares by group, and the size of their terms."""
        models = len(self.exponents)
        totals = _totals(self.table)[:, np.newaxis]
        means = _by_power(totals)[1] / totals[0]
        means[means == 0] = np.inf
        columns = np.ascontiguousarray(self.table.T)  # NumPy is slow on short rows
        _, losses, fourth, products = _by_power(columns)
        shares, squared_shares = losses / means, fourth / means**2
        both = squared_shares[:-1] + squared_shares[1:]
        sums, squares = np.empty((2, len(self.table), 3 * models - 1))
        np.concatenate([columns[1 : 2 * models + 1], shares[:-1] - shares[1:]], out=sums.T)
        contrasts = both - 2 * products / (means[:-1] * means[1:])
        np.concatenate([losses, fourth, contrasts], out=squares.T)
        return sums, squares, np.concatenate([totals[models + 1 : 3 * models + 1, 0], both.sum(1)])


def _centred(sums: Floats, squares: Floats, counts: Floats, means: Floats) -> tuple[Floats, Floats]:
    expected = counts * means
    return sums - expected, np.maximum(squares - means * (2 * sums - expected), 0)


def _totals(table: Floats) -> Floats:
    """The sum of each column, in a third of the time that `sum` takes on short rows."""
    return np.asarray(np.einsum("ij->j", table))


def design_effect(errors: Sequence[Floats], series: int, codes: Ints) -> float:
    """Return one series' design effect from the rows, for groups too many to sum every power of."""
    kind, model = divmod(series, len(errors))
    values = unit_scaled(errors[model]) ** (2 if kind else 1)
    magnitude = values @ values
    if kind == 2:
        squares = values, unit_scaled(errors[model + 1]) ** 2
        own, other = (each / (each.mean() or np.inf) for each in squares)
        values, magnitude = own - other, own @ own + other @ other
    values -= values.mean()
    values *= (np.bincount(codes) > 1).take(codes)
    sums, total = np.bincount(codes, values), values @ values
    return float(sums @ sums / total) if total > _ROUNDING * magnitude else 1.0


def _by_power(columns: Floats) -> list[Floats]:
    """Split a table's columns into errors, squares, fourth powers and products."""
    models = len(columns) // 4
    return [columns[start : start + models] for start in range(1, 4 * models + 1, models)]


def _membership(codes: Sequence[Ints], starts: Sequence[int]) -> Any:
    """Return a matrix whose product sums the rows by group, far faster than bincount does."""
    from scipy.sparse import csc_array

    groups = np.empty((len(codes[0]), len(codes)), np.int32)
    for own, start, out in zip(codes, starts, groups.T, strict=False):
        np.add(own, np.int32(start), out, casting="unsafe")
    firsts = np.arange(0, groups.size + 1, len(codes), dtype=np.int32)
    matrix = np.ones(groups.size), groups.ravel(), firsts
    return csc_array(matrix, shape=(starts[-1], len(groups)))


def likeliest_period(errors: Sequence[Floats], shortest: int) -> int:
    """Return the period whose multiples hold the most autocorrelation for their number of pairs.

    It is at most half the number of rows, which must be at least twice `shortest`.
    """
    length = len(errors[0])
    size = 1 << (2 * length - 1).bit_length()
    power = np.zeros(size // 2 + 1)
    for each in errors:
        centred = np.ldexp(each, -exponent_of(np.abs(each).max()))
        centred -= centred.mean()
        power += np.abs(np.fft.rfft(centred, size)) ** 2 / (centred @ centred or 1.0)
    lagged = np.fft.irfft(power)
    periods = np.arange(shortest, length // 2 + 1)
    multiples = (length - 1) // periods
    starts = np.cumsum(multiples) - multiples
    factors = np.arange(1, multiples.sum() + 1) - np.repeat(starts, multiples)
    sums = np.add.reduceat(lagged[factors * np.repeat(periods, multiples)], starts)
    return int(periods[np.argmax(sums / np.sqrt(length / periods - 1))])
