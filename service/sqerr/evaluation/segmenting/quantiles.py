"""Edges that part a column into bands of equal size, in flat memory."""

import math

import numpy as np

from sqerr.numerics.arrays import Floats, Ints
from sqerr.numerics.runs import Runs
from sqerr.numerics.splits import roundest

_MOST_CELLS = 2**16
# An edge may be off by one row in this many, if that makes it a rounder number.
_ROWS_FOR_EACH_OF_SLACK = 5_000


class Histogram:
    """Counts each distinct value, until there are too many. Then it ignores their last bits.

    It ignores the fewest that it can, so the outcome depends neither on the order of the rows nor
    on their batches.
    """

    def __init__(self) -> None:
        self._cells: Ints = np.empty(0, np.int64)
        self._counts: Ints = np.empty(0, np.int64)
        self._ignored_bits = 0
        self.has_fractions = False

    def __len__(self) -> int:
        return len(self._cells)

    @property
    def singles(self) -> int:
        """The count of the values that occur once."""
        return int(np.count_nonzero(self._counts == 1))

    def add(self, values: Floats) -> None:
        """Count the finite values."""
        ordered = np.sort(values)
        finite = slice(ordered.searchsorted(-np.inf, "right"), ordered.searchsorted(np.inf))
        if not len(equal := Runs.of_sorted(ordered := ordered[finite])):
            return
        ordered = ordered[equal.starts] + 0.0  # -0.0 is 0.0
        self.has_fractions |= bool((np.floor(ordered) < ordered).any())
        cells = _flip_negatives(ordered.view(np.int64)) >> self._ignored_bits
        runs = Runs.of_sorted(cells)
        cells = np.concatenate([self._cells, cells[runs.starts]])
        counts = np.concatenate([self._counts, runs.sum(equal.sizes)])
        order = np.argsort(cells, kind="stable")
        cells = cells[order]

        # Two neighbours stay apart until the highest bit in which they differ is ignored.
        differences = (cells[1:] ^ cells[:-1]).view(np.uint64)
        bits = 0
        if len(differences) >= _MOST_CELLS:
            bits = int(np.partition(differences, -_MOST_CELLS)[-_MOST_CELLS]).bit_length()
        runs = Runs.of_sorted(cells >> bits)
        self._cells = cells[runs.starts] >> bits
        self._counts = runs.sum(counts[order])
        self._ignored_bits += bits

    def edges(self, bands: int) -> list[float]:
        """Equal values stay in one band, so there can be fewer bands than were asked for."""
        if len(self) < 2:
            return []
        tops = _flip_negatives(((self._cells + 1) << self._ignored_bits) - 1).view(np.float64)
        rows = int(self._counts.sum())
        # Gap i lies between cells i and i + 1.
        rows_below = np.cumsum(self._counts[:-1])
        slack = min(rows // _ROWS_FOR_EACH_OF_SLACK, rows // (100 * bands))
        edges = set()
        for band in range(1, bands):
            nearest = rows_below[np.abs(rows_below - rows * band / bands).argmin()]
            first_gap = rows_below.searchsorted(nearest - slack)
            last_gap = rows_below.searchsorted(nearest + slack, side="right") - 1
            edges.add(
                roundest(
                    math.nextafter(float(tops[first_gap]), math.inf), float(tops[last_gap + 1])
                )
            )
        return sorted(edges)


def _flip_negatives(bits: Ints) -> Ints:
    """Between a float's bits and an integer that sorts as the float does, in either direction."""
    return bits ^ ((bits >> 63) & np.iinfo(np.int64).max)
