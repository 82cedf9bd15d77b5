"""Gather blocks of Arrow columns into the arrays of a batch."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from sqerr.numerics.arrays import Floats
from sqerr.schema.labels import Labels
from sqerr.schema.limits import BYTES_PER_VALUE, Budget
from sqerr.tables.arrow_types import chunks_of, to_floats
from sqerr.tables.batches import Array, Batch, as_fields, first_of_each_array
from sqerr.tables.columns import Column
from sqerr.tables.places import Places
from sqerr.tables.table import Block


class Gatherer:
    def __init__(self, columns: Sequence[Column], budget: Budget) -> None:
        self._budget = budget
        self._columns = columns
        self._places = Places()
        self._size = 0
        self._labels: dict[Column, list[Any]] = {}
        self._numbers: dict[Column, _Matrix] = {}
        self._positions: dict[Column, list[int]] = {}
        for first in first_of_each_array(columns):
            self._positions[first] = [
                position
                for position, column in enumerate(columns)
                if column == first or (column.field == first.field and not column.is_named)
            ]
            if first.is_label:
                self._labels[first] = []
            else:
                self._numbers[first] = _Matrix(len(self._positions[first]))

    @property
    def rows(self) -> int:
        return self._places.rows

    def add(self, block: Block) -> None:
        columns = self._columns
        self._budget.spend(block.rows * len(columns))
        self._size += block.size
        self._places.add(block.rows, block.locate)
        for first, pieces in self._labels.items():
            labels = block.columns[self._positions[first][0]]
            for piece in chunks_of(labels):
                self._spend_on_text(piece, pieces)
                pieces.append(piece)
        for first, matrix in self._numbers.items():
            numbers = [
                to_floats(block.columns[position], columns[position])
                for position in self._positions[first]
            ]
            matrix.append(numbers, room=self._room())

    def finish(self) -> Batch:
        arrays: dict[Column, Array] = {}
        with self._places.naming_faults(self._columns):
            for first in self._positions:
                arrays[first] = self._array(first)
        return Batch(as_fields(arrays), self._columns, self._places, size=self._size)

    def _array(self, column: Column) -> Array:
        if column.is_label:  # times too: how to read them can depend on other batches
            return Labels.concatenate(self._labels[column], column.pointer)
        return self._numbers[column].filled()

    def _room(self) -> int | None:
        """The further rows that a limited budget allows."""
        if not self._budget.is_limited:
            return None
        return self._budget.left // len(self._columns)

    def _spend_on_text(self, piece: Any, earlier: list[Any]) -> None:
        """Count a piece's bytes beyond one value a row, and a shared dictionary only once."""
        if not self._budget.is_limited:
            return
        size = piece.nbytes - BYTES_PER_VALUE * len(piece)
        if earlier and _share_a_dictionary(earlier[-1], piece):
            size = 0
        self._budget.spend(max(size, 0) // BYTES_PER_VALUE)


def _share_a_dictionary(first: Any, second: Any) -> bool:
    if not (isinstance(first, pa.DictionaryArray) and isinstance(second, pa.DictionaryArray)):
        return False
    before, now = (piece.dictionary.buffers()[-1] for piece in (first, second))
    return bool(before and now and before.address == now.address)


class _Matrix:
    """Grows by rows."""

    def __init__(self, width: int) -> None:
        self._array: Floats = np.empty((0, width))
        self._rows = 0

    def append(self, columns: list[list[Floats]], room: int | None) -> None:
        """Each column comes in pieces."""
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
        """Pages that are never written cost nothing, so it grows in long steps."""
        values = self._rows * self._array.shape[1]
        if room is None:
            return (8 if values < 2**24 else 2) * self._rows
        # Under a limit, a large table takes all its room at once, so it is never held twice.
        return self._rows + (room if values > 2**19 else min(7 * self._rows, room))
