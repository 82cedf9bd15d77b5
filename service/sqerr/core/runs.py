"""Rows arranged so that each group is one run. The cost never grows as rows × groups."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from sqerr.core.arrays import BLOCK, Floats, Ints, blocks


class Groups(NamedTuple):
    """Each row's number in `names`. Every name has at least one row."""

    codes: Ints
    names: list[str | None]


class Runs:
    """Consecutive, non-empty runs that cover `length` rows."""

    __slots__ = ("_sizes", "length", "starts")

    def __init__(self, starts: Ints, length: int, sizes: Ints | None = None) -> None:
        self.starts = starts
        self.length = length
        self._sizes = sizes

    @classmethod
    def whole(cls, length: int) -> "Runs":
        count = min(length, 1)
        return cls(np.zeros(count, np.intp), length, np.array([length] * count, np.intp))

    @classmethod
    def equal(cls, count: int, size: int) -> "Runs":
        return cls(np.arange(count) * size, count * size)

    @classmethod
    def of_sorted(cls, keys: Ints | Floats) -> "Runs":
        is_first = np.empty(len(keys), dtype=bool)
        is_first[:1] = True
        np.not_equal(keys[1:], keys[:-1], out=is_first[1:])
        return cls(is_first.nonzero()[0], len(keys))

    def __len__(self) -> int:
        return len(self.starts)

    @property
    def sizes(self) -> Ints:
        if self._sizes is None:
            self._sizes = self.length - self.starts
            self._sizes[:-1] = self.starts[1:] - self.starts[:-1]
        return self._sizes

    def spread(self, per_run: Any) -> Any:
        """One value for each run, as something that broadcasts against the rows."""
        return per_run if len(self.starts) == 1 else per_run.repeat(self.sizes)

    def sum(self, values: Any) -> Any:
        # reduceat adds pairwise. bincount adds in sequence, and loses three digits on 1e6 rows.
        return np.add.reduceat(values, self.starts)

    def max(self, values: Any) -> Any:
        return np.maximum.reduceat(values, self.starts)

    def min(self, values: Any) -> Any:
        return np.minimum.reduceat(values, self.starts)

    def in_batches(self) -> Iterator[tuple[slice, "Runs"]]:
        """The rows of some whole runs at a time, and those runs."""
        if 0 < len(self) <= BLOCK:
            yield slice(0, self.length), self
            return
        for batch in blocks(len(self)):
            first = int(self.starts[batch.start])
            end = int(self.starts[batch.stop]) if batch.stop < len(self) else self.length
            yield slice(first, end), Runs(self.starts[batch] - first, end - first)

    def in_blocks(self) -> Iterator[tuple[slice, "Runs", Ints]]:
        """Each block's rows, its own runs, and the number of the run that each one continues."""
        if 0 < self.length <= BLOCK:
            yield slice(0, self.length), self, np.arange(len(self))
            return
        for rows in blocks(self.length):
            after_first, end = self.starts.searchsorted([rows.start + 1, rows.stop])
            starts = np.maximum(self.starts[after_first - 1 : end] - rows.start, 0)
            yield rows, Runs(starts, rows.stop - rows.start), np.arange(after_first - 1, end)


def group_rows(codes: Ints) -> tuple[Ints, Runs]:
    """The stable order that brings equal codes together, and their runs in that order."""
    greatest = int(codes.max(initial=0))
    row_bits = len(codes).bit_length()
    if greatest >= 256 and greatest.bit_length() + row_bits < 64:
        # NumPy sorts values several times faster than it finds their order.
        keys = codes.astype(np.int64) << row_bits
        keys |= np.arange(len(codes))
        keys.sort()
        return keys & ((1 << row_bits) - 1), Runs.of_sorted(keys >> row_bits)
    # NumPy sorts bytes by radix, in one pass.
    narrow = codes.astype(np.min_scalar_type(greatest), copy=False)
    order = np.argsort(narrow, kind="stable")
    return order, Runs.of_sorted(narrow[order])


def distinct(keys: Ints) -> Ints:
    """In rising order. np.unique hashes integers, which is far slower than sorting them."""
    ordered = np.sort(keys)
    return np.asarray(ordered[Runs.of_sorted(ordered).starts])


def take(values: Floats | None, rows: Ints | slice) -> Floats | None:
    return None if values is None else values[rows]
