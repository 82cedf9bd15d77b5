"""Gather batches into the fields of a request, and put errors back into the table's terms."""

import sys
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pyarrow as pa

from sqerr.core.arrays import Floats
from sqerr.data.columns import Column
from sqerr.data.floats import float_pieces, is_numeric
from sqerr.data.query import TableQuery
from sqerr.data.readers import read_pieces
from sqerr.data.source import Piece, Source
from sqerr.errors import Fault, pointer_to, problem, quoted, rewording
from sqerr.schema.limits import BYTES_PER_VALUE, Budget


@dataclass
class Places:
    """Where the rows and fields of a request were in its table."""

    columns: list[Column]
    first_row: int = 0
    starts: list[int] = field(default_factory=list)
    lines: list[Sequence[int]] = field(default_factory=list)

    def naming_faults(self) -> AbstractContextManager[None]:
        return rewording(self._placed)

    def _placed(self, fault: Fault) -> Fault:
        by_pointer: dict[str, list[str]] = {}
        for column in self.columns:
            by_pointer.setdefault(_pointer(column), []).append(column.name)
        for pointer, names in by_pointer.items():
            if fault.pointer == pointer and len(names) == 1:
                return replace(fault, column=names[0])
            if fault.pointer.startswith(f"{pointer}/"):
                row, *index = map(int, fault.pointer.removeprefix(f"{pointer}/").split("/"))
                fault = replace(fault, column=names[index[0] if index else 0], row=None)
                if not self.lines:
                    return replace(fault, row=self.first_row + row)
                batch = bisect_right(self.starts, row) - 1
                return replace(fault, line=self.lines[batch][row - self.starts[batch]])
        return fault


@dataclass(frozen=True)
class Table:
    fields: dict[str, Any]  # data and options, ready for a request model
    rows: int
    places: Places


def read_table(source: Source, query: TableQuery, budget: Budget) -> Table:
    return next(read_tables(source, query, budget, sys.maxsize))


def read_tables(
    source: Source, query: TableQuery, budget: Budget, rows: int, first_row: int = 0
) -> Iterator[Table]:
    """The table in parts of at least `rows` rows, but for the last. There is always one."""
    part, is_first = _Gatherer(query, budget, first_row), True
    for batch in read_pieces(source, query, budget):
        part.add(batch)
        if part.rows >= rows:
            table, is_first = part.finish(), False
            part = _Gatherer(query, budget, part.places.first_row + part.rows)
            yield table
    if part.rows or is_first:
        yield part.finish()


def _pointer(column: Column) -> str:
    return pointer_to(column.field, *([column.name] if column.field == "segments" else []))


class _Gatherer:
    def __init__(self, query: TableQuery, budget: Budget, first_row: int) -> None:
        self.query, self.budget, self.rows = query, budget, 0
        self.places = Places(query.columns, first_row)
        self.labels: dict[int, list[Any]] = {}
        self.numeric: dict[str, list[int]] = {}
        for index, column in enumerate(query.columns):
            if column.is_label:
                self.labels[index] = []
            else:
                self.numeric.setdefault(column.field, []).append(index)
        self.arrays: dict[str, Floats] = {
            name: np.empty((0, len(at))) for name, at in self.numeric.items()
        }

    def add(self, batch: Piece) -> None:
        for column, values in zip(self.query.columns, batch.columns, strict=True):
            if values.type.num_fields or not (column.is_label or is_numeric(values.type)):
                kind = "labels" if column.is_label else "numbers"
                detail = f"column {quoted(column.name)} holds {quoted(str(values.type))}."
                raise problem("invalid-value", f"{detail} Store it as {kind}.", _pointer(column))
        if not (rows := len(batch.columns[0])):
            return
        self.budget.spend(rows * len(batch.columns))
        for index, pieces in self.labels.items():
            for piece in getattr(batch.columns[index], "chunks", [batch.columns[index]]):
                pieces.append(self._charged(piece, pieces))
        for name, indexes in self.numeric.items():
            self._append(name, [float_pieces(batch.columns[index]) for index in indexes], rows)
        if batch.lines is not None:
            self.places.starts.append(self.rows)
            self.places.lines.append(batch.lines)
        self.rows += rows

    def finish(self) -> Table:
        fields = dict(self.query.options)
        for name, array in self.arrays.items():
            fields[name] = array[: self.rows, 0] if array.shape[1] == 1 else array[: self.rows]
        for index, pieces in self.labels.items():
            column = self.query.columns[index]
            labels = pa.chunked_array(pieces, None if pieces else pa.string())
            if column.field == "segments":
                fields.setdefault("segments", {})[column.name] = labels
            else:
                fields[column.field] = labels
        return Table(fields, self.rows, self.places)

    def _charged(self, piece: Any, earlier: list[Any]) -> Any:
        """Count a piece's bytes beyond one value a row, and a shared dictionary only once."""
        size = piece.nbytes - BYTES_PER_VALUE * len(piece)
        if earlier and pa.types.is_dictionary(piece.type):
            before, now = (p.dictionary.buffers()[-1] for p in (earlier[-1], piece))
            size = 0 if before and now and before.address == now.address else size
        self.budget.spend(max(size, 0) // BYTES_PER_VALUE)
        return piece

    def _append(self, name: str, columns: list[list[Floats]], rows: int) -> None:
        array = self.arrays[name]
        if not self.rows and len(columns) == len(columns[0]) == 1:
            self.arrays[name] = columns[0][0][:, None]  # a table of one batch is never copied
            return
        if (needed := self.rows + rows) > len(array):
            # Pages that are never written cost nothing. Under a limit, a large table takes all
            # the room that it may need at once, so that it is never held twice.
            most = needed + self.budget.left // len(self.query.columns)
            is_large = self.budget.is_limited and needed * len(columns) > 2**19
            grown = np.empty((most if is_large else min(8 * needed, most), len(columns)))
            grown[: self.rows] = array[: self.rows]
            array = self.arrays[name] = grown
        for index, pieces in enumerate(columns):
            np.concatenate(pieces, out=array[self.rows : needed, index])
