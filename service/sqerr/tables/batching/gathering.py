"""Gather blocks of Arrow columns into the arrays of a batch."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from sqerr.numerics.arrays import Floats
from sqerr.schema.labels import Labels
from sqerr.schema.limits import BYTES_PER_VALUE, Budget
from sqerr.tables.arrow_types import chunks_of, to_floats
from sqerr.tables.batches import Array, Batch, as_fields, positions_by_array
from sqerr.tables.columns import Column
from sqerr.tables.found import NOTHING
from sqerr.tables.places import Places
from sqerr.tables.table import Block


class Gatherer:
    """A gatherer makes one batch of blocks, and charges their values to the budget."""

    def __init__(self, columns: Sequence[Column], budget: Budget, keys: Sequence[str] = ()) -> None:
        # A join has counted its `keys`. The screen's buckets are small, and count by their bytes.
        self._joined = {c for c in columns if c.role == "key" and c.name in keys}
        self._buckets = {c for c in columns if c.role == "bucket"}
        self._budget = budget
        self._columns = columns
        self._places = Places()
        self._size = 0
        self._found = NOTHING
        self._positions = positions_by_array(columns)
        self._labels: dict[Column, list[Any]] = {c: [] for c in self._positions if c.is_label}
        self._numbers = {c: _Matrix(len(at)) for c, at in self._positions.items() if not c.is_label}

    @property
    def rows(self) -> int:
        """Return the number of rows so far."""
        return self._places.rows

    def add(self, block: Block) -> None:
        """Append a block's rows."""
        columns, budget = self._columns, self._budget
        budget.spend(block.rows * (len(columns) - len(self._joined) - len(self._buckets)))
        self._size += block.size
        self._found += block.found
        self._places.add(block.rows, block.locate)
        for first, pieces in self._labels.items():
            labels = block.columns[self._positions[first][0]]
            counted = 0 if first in self._buckets else BYTES_PER_VALUE
            for piece in chunks_of(labels):
                if first not in self._joined:
                    self._spend_on_text(piece, pieces, counted)
                pieces.append(piece)
        for first, matrix in self._numbers.items():
            numbers = [
                to_floats(block.columns[position], columns[position])
                for position in self._positions[first]
            ]
            matrix.append(numbers, budget.left // len(columns) if budget.is_limited else None)

    def finish(self) -> Batch:
        """Return the batch of all the rows."""
        with self._places.naming_faults(self._columns):
            arrays = {first: self._array(first) for first in self._positions}
        return Batch(
            as_fields(arrays), self._columns, self._places, size=self._size, found=self._found
        )

    def _array(self, column: Column) -> Array:
        if column.is_label:  # times too: how to read them can depend on other batches
            return Labels.concatenate(self._labels[column], column.pointer)
        return self._numbers[column].filled()

    def _spend_on_text(self, piece: Any, earlier: list[Any], counted: int) -> None:
        """Count a piece's bytes beyond those `counted` a row, and a shared dictionary only once."""
        if not self._budget.is_limited:
            return
        size = piece.nbytes - counted * len(piece)
        if earlier and _share_a_dictionary(earlier[-1], piece):
            size = 0
        self._budget.spend(max(size, 0) // BYTES_PER_VALUE)


def _share_a_dictionary(first: Any, second: Any) -> bool:
    if not (isinstance(first, pa.DictionaryArray) and isinstance(second, pa.DictionaryArray)):
        return False
    before, now = (piece.dictionary.buffers()[-1] for piece in (first, second))
    return bool(before and now and before.address == now.address)


class _Matrix:
    """This matrix grows as rows are appended."""

    def __init__(self, width: int) -> None:
        self._array: Floats = np.empty((0, width))
        self._rows = 0

    def append(self, columns: list[list[Floats]], room: int | None) -> None:
        """Add rows, whose columns come in pieces. `room` is how many more a limit allows."""
        start = self._rows
        self._rows += sum(map(len, columns[0]))
        if self._rows == start:
            return
        if not start and len(columns) == len(columns[0]) == 1:
            self._array = columns[0][0][:, None]  # a single piece is never copied
            return
        if self._rows > len(self._array):
            grown = np.empty((self._capacity(room), len(columns)))
            grown[:start] = self._array[:start]
            self._array = grown
        for position, pieces in enumerate(columns):
            np.concatenate(pieces, out=self._array[start : self._rows, position])

    def filled(self) -> Floats:
        rows = self._array[: self._rows]
        return rows[:, 0] if rows.shape[1] == 1 else rows

    def _capacity(self, room: int | None) -> int:
        """Return how many rows to allocate. It is generous, as unwritten pages cost no memory."""
        values = self._rows * self._array.shape[1]
        if room is None:
            return (8 if values < 2**24 else 2) * self._rows
        # Under a limit, a large table takes all its room at once, so it is never held twice.
        return self._rows + (room if values > 2**19 else min(7 * self._rows, room))
