"""Rows arranged so that each group is one run. The cost never grows as rows × groups."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

import numpy as np

from sqerr.numerics.arrays import BLOCK, Floats, Ints, blocks

Values = TypeVar("Values", Floats, Ints)


class Groups(NamedTuple):
    """Each row's code is its number in `names`. Every name has at least one row."""

    codes: Ints
    names: list[str | None]


@dataclass(eq=False)
class Runs:
    """Runs are consecutive, are never empty, and cover `length` rows."""

    starts: Ints
    length: int
    _sizes: Ints | None = None

    @classmethod
    def whole(cls, length: int) -> "Runs":
        """Return one run of all the rows, or none if there are no rows."""
        count = min(length, 1)
        return cls(np.zeros(count, np.intp), length, np.array([length] * count, np.intp))

    @classmethod
    def equal(cls, count: int, size: int) -> "Runs":
        """Return `count` runs of `size` rows each."""
        return cls(np.arange(count) * size, count * size)

    @classmethod
    def of_sorted(cls, keys: Ints | Floats) -> "Runs":
        """Return the runs of equal keys."""
        is_first = np.empty(len(keys), dtype=bool)
        is_first[:1] = True
        np.not_equal(keys[1:], keys[:-1], out=is_first[1:])
        return cls(is_first.nonzero()[0], len(keys))

    def __len__(self) -> int:
        return len(self.starts)

    @property
    def sizes(self) -> Ints:
        """Return the number of rows in each run."""
        if self._sizes is None:
            self._sizes = self.length - self.starts
            self._sizes[:-1] = self.starts[1:] - self.starts[:-1]
        return self._sizes

    def spread(self, per_run: Any) -> Any:
        """Repeat each run's value, so that it broadcasts against the rows."""
        return per_run if len(self.starts) == 1 else per_run.repeat(self.sizes)

    def ranks(self) -> Ints:
        """Return each row's position in its own run."""
        ranks: Ints = np.arange(self.length) - self.spread(self.starts)
        return ranks

    def sum(self, values: Any) -> Any:
        """Return the sum of each run."""
        # reduceat adds pairwise. bincount adds in sequence, and loses three digits on 1e6 rows.
        return np.add.reduceat(values, self.starts)

    def max(self, values: Any) -> Any:
        """Return the greatest value of each run."""
        return np.maximum.reduceat(values, self.starts)

    def min(self, values: Any) -> Any:
        """Return the least value of each run."""
        return np.minimum.reduceat(values, self.starts)

    def in_batches(self) -> Iterator[tuple[slice, "Runs"]]:
        """Yield the rows of some whole runs at a time, and those runs."""
        for batch in blocks(len(self)):
            first = int(self.starts[batch.start])
            end = int(self.starts[batch.stop]) if batch.stop < len(self) else self.length
            yield slice(first, end), Runs(self.starts[batch] - first, end - first)

    def in_blocks(self) -> Iterator[tuple[slice, "Runs", Ints]]:
        """Yield each block's rows, its own runs, and the number of the run that each continues."""
        if 0 < self.length <= BLOCK:
            yield slice(0, self.length), self, np.arange(len(self))
            return
        for rows in blocks(self.length):
            after_first, end = self.starts.searchsorted([rows.start + 1, rows.stop])
            starts = np.maximum(self.starts[after_first - 1 : end] - rows.start, 0)
            yield rows, Runs(starts, rows.stop - rows.start), np.arange(after_first - 1, end)


def group_rows(codes: Ints) -> tuple[Ints, Runs]:
    """Return the stable order that brings equal codes together, and their runs in that order."""
    order = stable_order(codes)
    return order, Runs.of_sorted(codes.take(order))


def stable_order(codes: Ints) -> Ints:
    """Return the stable order in which the codes rise. No code may be negative."""
    greatest = int(codes.max(initial=0))
    row_bits = len(codes).bit_length()
    bits = greatest.bit_length() + row_bits
    if greatest < 256 or bits >= 64:
        # NumPy sorts bytes by radix, in one pass.
        return codes.astype(np.min_scalar_type(greatest), copy=False).argsort(kind="stable")
    # NumPy sorts values several times faster than it finds their order.
    keys: Ints = codes.astype(np.uint32 if bits <= 32 else np.int64)
    return _sort_with_rows(keys, row_bits).astype(np.intp, copy=False)


def _sort_with_rows(keys: Ints, row_bits: int) -> Ints:
    """Sort keys in place, each with its row's number in its lowest bits, and return those rows."""
    rows: Ints = np.arange(len(keys), dtype=keys.dtype)
    keys <<= row_bits
    keys |= rows
    keys.sort()
    return np.asarray(np.bitwise_and(keys, (1 << row_bits) - 1, rows))


def rising_order(values: Values) -> tuple[Ints, Values]:
    """Return the order in which the values rise, and the values in that order."""
    if values.dtype == np.int64 and len(values) > BLOCK:
        row_bits, lowest = len(values).bit_length(), int(values.min())
        if (int(values.max()) - lowest).bit_length() + row_bits < 64:  # true of most ids
            keys: Any = values - lowest
            rows = _sort_with_rows(keys, row_bits)
            keys >>= row_bits
            keys += lowest
            return rows, keys
    order = _nearly_rising(values) if len(values) > BLOCK else None
    if order is not None:
        ordered = values.take(order)
        misplaced = np.count_nonzero(ordered[1:] < ordered[:-1])
        if not misplaced:
            return order, ordered
        if misplaced < len(values) // 64:
            repair = ordered.argsort(kind="stable")  # quick where nearly all are in order
            return order.take(repair), ordered.take(repair)
    order = values.argsort()
    return order, values.take(order)


def _nearly_rising(values: Floats | Ints) -> Ints | None:
    """Return an order in which the values nearly rise, or None if their range is extreme.

    They are rounded to a fine grid of integers, which sort in half the time.
    """
    if (values[:-1] <= values[1:]).all():
        return np.arange(len(values))
    lowest = float(values.min())
    span = float(values.max()) - lowest
    if not 1e-200 < span < 1e200:
        return None
    steps_per_unit = 2.0 ** (62 - len(values).bit_length()) / span
    return stable_order(((values - lowest) * steps_per_unit).astype(np.int64))


def reordered(values: Floats, order: Ints) -> Floats:
    """Return a block in this order. Copying it first brings it into the cache, which is faster."""
    return values.copy().take(order)


def distinct(keys: Ints) -> Ints:
    """Return the distinct keys, rising. np.unique hashes integers, which is far slower."""
    ordered = np.sort(keys)
    return np.asarray(ordered[Runs.of_sorted(ordered).starts])


def take(values: Floats | None, rows: Ints | slice) -> Floats | None:
    """Return these rows of an array that may be absent."""
    return None if values is None else values[rows]


def by_first_appearance(keys: Ints | Floats) -> Ints:
    """Return each row's group, numbered from 0 in the order in which the groups first appear."""
    _, firsts, codes = np.unique(keys, return_index=True, return_inverse=True)
    return np.asarray(firsts.argsort().argsort()[codes])
