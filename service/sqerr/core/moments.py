"""Weighted central moments by accumulate, merge, finish.

Blocks in cache, batches of a file and shards on a cluster all merge through `pool`. Means and
total weights have a high and a low part, so an offset costs no digits. Spreads are kept relative
to a power of two, so units cost no range.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, NamedTuple, TypeVar

import numpy as np

from sqerr.core import twofold
from sqerr.core.arrays import BLOCK, Floats, Ints, blocks, exponent_of
from sqerr.core.runs import Runs, group_rows, take

Key = TypeVar("Key")


@dataclass(frozen=True)
class Moments:
    """One entry for each group."""

    count: Ints
    weight: Floats  # with weight_low, in units of 2**weight_exponent
    weight_low: Floats
    weight_exponent: Ints
    mean: Floats
    mean_low: Floats
    largest: Floats  # the greatest magnitude; `unit` is the power of two above it
    second: Floats | None = None  # the mean squared deviation, in units of unit**2
    third: Floats | None = None  # the mean cubed deviation, in units of unit**3

    def __len__(self) -> int:
        return len(self.count)

    def __getitem__(self, groups: Ints | slice) -> "Moments":
        return Moments(**{name: column[groups] for name, column in self.columns().items()})

    def columns(self) -> dict[str, Any]:
        named = ((field.name, getattr(self, field.name)) for field in fields(self))
        return {name: column for name, column in named if column is not None}

    @property
    def exponent(self) -> Ints:
        return exponent_of(self.largest)

    @property
    def variance(self) -> Floats:
        return self.variance_in(0)

    def variance_in(self, exponent: Ints | int) -> Floats:
        """The variance of the values divided by 2**exponent."""
        assert self.second is not None
        return np.ldexp(self.second, 2 * (self.exponent - exponent))

    def mean_minus(self, other: "Moments") -> Floats:
        return (self.mean - other.mean) + (self.mean_low - other.mean_low)

    def weight_over(self, other: "Moments") -> Floats:
        return np.asarray(
            np.ldexp(self.weight / other.weight, self.weight_exponent - other.weight_exponent)
        )

    def without_spread(self) -> "Moments":
        """As if every row held its group's mean. Pooled, this gives the variance between groups."""
        return replace(self, largest=np.abs(self.mean), second=np.zeros(len(self)), third=None)


def accumulate(
    values: Floats,
    weights: Floats | None = None,
    runs: Runs | None = None,
    *,
    minus: Floats | None = None,
    order: int = 2,
    power: int = 1,
) -> Moments:
    """Moments of `values − minus` up to `order`, for each run, with weights `weights**power`."""
    if not len(values):
        none, no_counts = np.empty(0), np.empty(0, dtype=np.int64)
        return Moments(no_counts, none, none, no_counts, none, none, none, *[none] * (order - 1))
    parts, numbers = [], []
    for rows, local, number in (runs or Runs.whole(len(values))).in_blocks():
        block = (
            (values[rows], None) if minus is None else twofold.two_sum(values[rows], -minus[rows])
        )
        parts.append(_of_rows(block, take(weights, rows), local, order, power))
        numbers.append(number)
    return parts[0] if len(parts) == 1 else pool(concatenate(parts), np.concatenate(numbers))


class Quantity(NamedTuple):
    """A value for each row, and which of its moments are wanted."""

    values: Floats
    minus: Floats | None = None  # subtracted from `values` without rounding
    order: int = 2  # 1 for the mean, 2 for the variance too, 3 for the third moment too
    power: int = 1  # of the weights


def accumulate_groups(
    quantities: Mapping[Key, Quantity],
    weights: Floats | None,
    codes: Ints | None = None,
    groups: int = 1,
) -> dict[Key, Moments]:
    """Each quantity's moments, with an entry for each group.

    `codes` has each row's group, in any order. Each of `range(groups)` must occur. Without codes,
    all rows are one group.
    """
    rows, runs = (slice(None), None) if codes is None else group_rows(codes)
    weights = take(weights, rows)
    return {
        key: accumulate(
            each.values[rows],
            weights,
            runs,
            minus=take(each.minus, rows),
            order=each.order,
            power=each.power,
        )
        for key, each in quantities.items()
    }


def mean(values: Floats, weights: Floats | None = None) -> float:
    return float(accumulate(values, weights, order=1).mean[0])


def concatenate(parts: Sequence[Moments]) -> Moments:
    names = parts[0].columns()
    return Moments(**{name: np.concatenate([getattr(p, name) for p in parts]) for name in names})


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


def _of_rows(
    values: tuple[Floats, Floats | None], weights: Floats | None, runs: Runs, order: int, power: int
) -> Moments:
    if weights is None:
        return _reduce(values, None, runs, order)
    exponent = exponent_of(runs.max(weights))
    scaled = weights * runs.spread(np.ldexp(1.0, -exponent))
    powered = scaled
    for _ in range(power - 1):
        powered = powered * scaled
    return replace(_reduce(values, (powered, None), runs, order), weight_exponent=exponent * power)


def _pool_runs(parts: Moments, runs: Runs) -> Moments:
    if len(runs) == len(parts):
        return parts
    shared = np.flatnonzero(runs.sizes > 1)
    if len(shared) < len(runs):
        # Most groups lie in one part alone and need no arithmetic.
        sizes = runs.sizes[shared]
        rows = np.flatnonzero(runs.spread(runs.sizes > 1))
        pooled = _pool_runs(parts[rows], Runs(np.cumsum(sizes) - sizes, len(rows)))
        result = parts[runs.starts]
        for name, column in result.columns().items():
            column[shared] = getattr(pooled, name)
        return result
    exponent = runs.max(parts.weight_exponent + exponent_of(parts.weight))
    shift = parts.weight_exponent - runs.spread(exponent)
    weights = np.ldexp(parts.weight, shift), np.ldexp(parts.weight_low, shift)
    order = 1 + (parts.second is not None) + (parts.third is not None)
    pooled = _reduce((parts.mean, parts.mean_low), weights, runs, order, parts)
    return replace(pooled, count=runs.sum(parts.count), weight_exponent=exponent)


def _reduce(
    values: tuple[Floats, Floats | None],
    weights: tuple[Floats, Floats | None] | None,
    runs: Runs,
    order: int,
    parts: Moments | None = None,
) -> Moments:
    """Reduce each run of rows, or of `parts` with those means. Weights are at most 1."""
    high, low = values
    top, bottom = runs.max(high), runs.min(high)
    largest = np.maximum(np.abs(top), np.abs(bottom)) if parts is None else runs.max(parts.largest)
    if not np.isfinite(largest).all():
        raise OverflowError("outside the range of float64")
    exponent = exponent_of(largest)
    shrink = runs.spread(np.ldexp(1.0, -exponent))
    x, x_low = high * shrink, None if low is None else low * shrink
    total, (centre, centre_low) = _mean(x, x_low, weights, runs)

    # Equal values have exactly that mean, and so a variance of exactly 0.
    constant = top == bottom
    if constant.any():
        if x_low is not None:
            constant &= runs.max(x_low) == runs.min(x_low)
        centre = np.where(constant, x[runs.starts], centre)
        centre_low = np.where(constant, 0.0 if x_low is None else x_low[runs.starts], centre_low)

    spreads: list[Floats] = []
    if order > 1:
        x -= runs.spread(centre)
        x -= runs.spread(centre_low) if x_low is None else runs.spread(centre_low) - x_low
        terms = [x * x]
        if order > 2:
            terms.append(terms[0] * x)
        if parts is not None:
            inner = parts.variance_in(runs.spread(exponent))
            terms[0] += inner
            if parts.third is not None:
                shift = parts.exponent - runs.spread(exponent)
                terms[1] += 3 * x * inner + np.ldexp(parts.third, 3 * shift)
        spreads = [runs.sum(t if weights is None else t * weights[0]) / total[0] for t in terms]
    unscaled = np.ldexp(centre, exponent), np.ldexp(centre_low, exponent)
    return Moments(runs.sizes, *total, np.zeros_like(exponent), *unscaled, largest, *spreads)


def _mean(
    x: Floats, x_low: Floats | None, weights: tuple[Floats, Floats | None] | None, runs: Runs
) -> tuple[twofold.Twofold, twofold.Twofold]:
    """The total weight and the mean of each run."""
    if weights is None:
        total: twofold.Twofold = runs.sizes.astype(np.float64), np.zeros(len(runs))
        return total, twofold.divide(runs.twofold_sum(x, x_low), total)
    w, w_low = weights
    product, lost = twofold.two_product(w, x)
    if x_low is not None:
        lost += w * x_low
    if w_low is not None:
        lost += w_low * x
    total = runs.twofold_sum(w, w_low)
    return total, twofold.divide(runs.twofold_sum(product, lost), total)
