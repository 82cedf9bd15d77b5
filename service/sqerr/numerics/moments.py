"""Weighted central moments by accumulate, merge, finish.

Blocks in cache, batches of a file and shards on a cluster all merge through `pool`. Means and
total weights have a high and a low part, so an offset costs no digits. Spreads are kept relative
to a power of two, so units cost no range.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, TypeVar

import numpy as np

from sqerr.numerics.arrays import BLOCK, Floats, Ints, blocks, exponent_of
from sqerr.numerics.centring import Scaled, WeightedRuns
from sqerr.numerics.double_double import DoubleDouble
from sqerr.numerics.runs import Runs, group_rows, reordered, take

Key = TypeVar("Key")


@dataclass(slots=True)
class Moments:
    """Each array has an entry for each group."""

    count: Ints
    weight: Floats  # with weight_low, in units of 2**weight_exponent
    weight_low: Floats
    weight_exponent: Ints
    mean: Floats
    mean_low: Floats
    largest: Floats  # the greatest magnitude; `unit` is the power of two above it
    second: Floats | None = None  # the mean squared deviation, in units of unit**2
    third: Floats | None = None  # the mean cubed deviation, in units of unit**3

    @classmethod
    def empty(cls, order: int) -> "Moments":
        """Return the moments of no groups."""
        floats, integers = np.empty(0), np.empty(0, dtype=np.int64)
        return cls(integers, floats, floats, integers, *[floats] * (2 + order))

    def __len__(self) -> int:
        return len(self.count)

    def __getitem__(self, groups: Ints | slice) -> "Moments":
        return Moments(*[column[groups] for column in self.columns().values()])

    def columns(self) -> dict[str, Any]:
        """Return the arrays that are present, by name."""
        named = ((name, getattr(self, name)) for name in self.__slots__)
        return {name: column for name, column in named if column is not None}

    @property
    def exponent(self) -> Ints:
        """Return the exponent of each group's unit."""
        return exponent_of(self.largest)

    @property
    def variance(self) -> Floats:
        """Return each group's variance, in the units of its values."""
        return self.variance_in(0)

    def variance_in(self, exponent: Ints | int) -> Floats:
        """Return the variance of the values divided by 2**exponent."""
        assert self.second is not None
        return np.ldexp(self.second, 2 * (self.exponent - exponent))

    def mean_minus(self, other: "Moments") -> Floats:
        """Return the difference of the means, which an offset costs no digits."""
        return (self.mean - other.mean) + (self.mean_low - other.mean_low)

    def weight_over(self, other: "Moments") -> Floats:
        """Return the ratio of the total weights."""
        return np.asarray(
            np.ldexp(self.weight / other.weight, self.weight_exponent - other.weight_exponent)
        )

    def without_spread(self) -> "Moments":
        """Return the moments of the groups' means, which pool to the variance between groups."""
        return replace(self, largest=np.abs(self.mean), second=np.zeros(len(self)), third=None)


class Quantity(NamedTuple):
    """A quantity has a value for each row, and says which of its moments are wanted."""

    values: Floats
    minus: Floats | None = None  # subtracted from `values` without rounding
    order: int = 2  # 1 for the mean, 2 for the variance too, 3 for the third moment too
    power: int = 1  # of the weights
    # Otherwise the mean is right to 1e-16 of the spread, or at order 1 of the values' magnitude, in
    # far less time. That is all its digits where they have one sign. With `minus`, it is exact.
    exact: bool = True


# The groups that have rows in a block, and each quantity's moments for those.
_Block = tuple[Ints, dict[Key, Moments]]


def accumulate(
    values: Floats,
    weights: Floats | None = None,
    runs: Runs | None = None,
    *,
    minus: Floats | None = None,
    order: int = 2,
    power: int = 1,
    exact: bool = True,
) -> Moments:
    """Return the moments of one `Quantity`, for each run."""
    quantities = {0: Quantity(values, minus, order, power, exact)}
    runs = runs or Runs.whole(len(values))
    return _pooled(_of_blocks(quantities, weights, runs), quantities)[0]


def accumulate_groups(
    quantities: Mapping[Key, Quantity],
    weights: Floats | None,
    codes: Ints | None = None,
    groups: int = 1,
) -> dict[Key, Moments]:
    """Return each quantity's moments, with an entry for each code that occurs, in rising order.

    `codes` has each row's group, below `groups` and in any order. Without them, all rows are one.
    """
    if codes is not None:
        return _pooled(_of_sorted_stretches(quantities, weights, codes, groups), quantities)
    rows = max((len(quantity.values) for quantity in quantities.values()), default=0)
    return _pooled(_of_blocks(quantities, weights, Runs.whole(rows)), quantities)


def mean(values: Floats, weights: Floats | None = None) -> float:
    """Return the weighted mean of values that have one sign."""
    return float(accumulate(values, weights, order=1, exact=False).mean[0])


def concatenate(parts: Sequence[Moments]) -> Moments:
    """Return the entries of all the parts, end to end."""
    columns = [[getattr(part, name) for part in parts] for name in parts[0].columns()]
    return Moments(*map(np.concatenate, columns))


def pool(parts: Moments, keys: Ints | None = None) -> Moments:
    """Merge the entries that share a key, in rising order of key. With no keys, merge them all."""
    if keys is None:
        if len(parts) > BLOCK:
            parts = concatenate([pool(parts[block]) for block in blocks(len(parts))])
        return _pool_runs(parts, Runs.whole(len(parts)))
    if (keys[:-1] <= keys[1:]).all():
        return _pool_runs(parts, Runs.of_sorted(keys))
    order, runs = group_rows(keys)
    return _pool_runs(parts[order], runs)


def _of_sorted_stretches(
    quantities: Mapping[Key, Quantity], weights: Floats | None, codes: Ints, groups: int
) -> Iterator[_Block[Key]]:
    """A stretch is short enough to be sorted in cache, and long enough for runs of some length."""
    given = [
        weights,
        *(array for each in quantities.values() for array in (each.values, each.minus)),
    ]
    arrays = {id(array): array for array in given if array is not None}
    for stretch in blocks(len(codes), max(BLOCK, 64 * groups)):
        order, runs = group_rows(codes[stretch])
        ordered = {identity: reordered(array[stretch], order) for identity, array in arrays.items()}
        own = {
            key: each._replace(values=ordered[id(each.values)], minus=ordered.get(id(each.minus)))
            for key, each in quantities.items()
        }
        run_codes = codes[stretch][order[runs.starts]]
        for numbers, moments in _of_blocks(own, ordered.get(id(weights)), runs):
            yield run_codes[numbers], moments


def _of_blocks(
    quantities: Mapping[Key, Quantity], weights: Floats | None, runs: Runs
) -> Iterator[_Block[Key]]:
    powers = {quantity.power for quantity in quantities.values()}
    for rows, local, numbers in runs.in_blocks():
        plain = WeightedRuns.of_rows(local, take(weights, rows))
        weighted = {power: plain.to_power(power) for power in powers}
        moments = {}
        last = None
        for key, quantity in quantities.items():
            # Neighbours often differ only in the power of their weights.
            if (
                last is None
                or last.values is not quantity.values
                or last.minus is not quantity.minus
            ):
                scaled = Scaled.of_rows(local, quantity.values[rows], take(quantity.minus, rows))
            last = quantity
            moments[key] = _of_rows(scaled, weighted[quantity.power], quantity)
        yield numbers, moments


def _pooled(found: Iterable[_Block[Key]], quantities: Mapping[Key, Quantity]) -> dict[Key, Moments]:
    parts = list(found)
    if not parts:
        return {key: Moments.empty(quantity.order) for key, quantity in quantities.items()}
    groups, moments = zip(*parts, strict=True)
    if len(parts) == 1:
        only: dict[Key, Moments] = moments[0]
        return only
    keys = np.concatenate(groups)
    return {key: pool(concatenate([each[key] for each in moments]), keys) for key in quantities}


def _of_rows(scaled: Scaled, weighted: WeightedRuns, quantity: Quantity) -> Moments:
    has_variance = quantity.order > 1
    if quantity.exact or scaled.low is not None:
        mean, deviations = weighted.centre_exactly(
            scaled.high, scaled.low, with_deviations=has_variance
        )
    elif has_variance:
        mean, deviations = weighted.centre(scaled.high)
    else:
        plain = weighted.mean(scaled.high)
        mean = (plain, plain * 0)
        deviations = None
    central = []
    if deviations is not None:
        squares = deviations * deviations
        central.append(weighted.mean(squares))
        if quantity.order > 2:
            squares *= deviations
            central.append(weighted.mean(squares))
    return _moments(weighted.runs.sizes, weighted, scaled, mean, central)


def _pool_runs(parts: Moments, runs: Runs) -> Moments:
    if len(runs) == len(parts):
        return parts
    shared = np.flatnonzero(runs.sizes > 1)
    if len(shared) == len(runs):
        return _of_parts(parts, runs)
    # Most groups lie in one part alone and need no arithmetic.
    sizes = runs.sizes[shared]
    rows = np.flatnonzero(runs.spread(runs.sizes > 1))
    pooled = _of_parts(parts[rows], Runs(np.cumsum(sizes) - sizes, len(rows)))
    result = parts[runs.starts]
    for name, column in result.columns().items():
        column[shared] = getattr(pooled, name)
    return result


def _of_parts(parts: Moments, runs: Runs) -> Moments:
    weighted = WeightedRuns.of_totals(runs, (parts.weight, parts.weight_low), parts.weight_exponent)
    scaled = Scaled.of(runs, parts.mean, parts.mean_low, runs.max(parts.largest))
    mean, deviations = weighted.centre_exactly(
        scaled.high, scaled.low, with_deviations=parts.second is not None
    )
    central = []
    if deviations is not None:
        exponent = runs.spread(scaled.exponent)
        within = parts.variance_in(exponent)
        squares = deviations * deviations
        central.append(weighted.mean(within + squares))
        if parts.third is not None:
            skew = np.ldexp(parts.third, 3 * (parts.exponent - exponent))
            central.append(weighted.mean(skew + deviations * (3 * within + squares)))
    return _moments(runs.sum(parts.count), weighted, scaled, mean, central)


def _moments(
    count: Ints, weighted: WeightedRuns, scaled: Scaled, mean: DoubleDouble, central: list[Floats]
) -> Moments:
    # A single run's figures come as numbers.
    table = np.array([*weighted.total, *mean, *central]).reshape(-1, len(count))
    weight, weight_low = table[:2]
    high, low = np.ldexp(table[2:4], scaled.exponent)
    return Moments(
        count, weight, weight_low, weighted.exponent, high, low, scaled.largest, *table[4:]
    )
