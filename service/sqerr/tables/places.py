"""Where a batch's rows came from, so that errors and answers can speak of the caller's files."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from sqerr.errors import Fault, rewording
from sqerr.tables.columns import Column


class Place(NamedTuple):
    """A place says where a row or a cell is in the caller's data."""

    source: str | None
    row: int  # in that source, from 0
    line: int | None = None  # in a text file
    cause: str | None = None  # why the cell has no place of its own, as in a join without a match


# Takes a row, and the name of a column or None for the row as a whole.
Locate = Callable[[int, str | None], Place]


def shifted(locate: Locate, rows: int) -> Locate:
    """Return `locate` for a block that starts this many rows later."""
    return lambda row, column: locate(row + rows, column)


@dataclass
class Places:
    """These are the places of several blocks of rows, one after the other."""

    rows: int = 0
    _starts: list[int] = field(default_factory=list)
    _locates: list[Locate] = field(default_factory=list)

    def add(self, rows: int, locate: Locate) -> None:
        """Append a block of this many rows."""
        self._starts.append(self.rows)
        self._locates.append(locate)
        self.rows += rows

    def locate(self, row: int, column: str | None) -> Place:
        """Return the place of a cell, or without a column, of its row."""
        block = bisect_right(self._starts, row) - 1
        return self._locates[block](row - self._starts[block], column)

    def place(self, fault: Fault, columns: Sequence[Column]) -> Fault:
        """Return the fault with the file, line and column that its pointer stands for."""
        for pointer in dict.fromkeys(column.pointer for column in columns):
            names = [column.name for column in columns if column.pointer == pointer]
            if fault.pointer == pointer and len(names) == 1:
                return replace(fault, column=names[0])
            if fault.pointer.startswith(f"{pointer}/"):
                row, *position = map(int, fault.pointer.removeprefix(f"{pointer}/").split("/"))
                name = names[position[0] if position else 0]
                return at_place(replace(fault, column=name), self.locate(row, name))
        return fault

    def naming_faults(self, columns: Sequence[Column]) -> rewording:
        """Return a context in which every fault gets its place."""
        return rewording(lambda fault: self.place(fault, columns))


def at_place(fault: Fault, place: Place) -> Fault:
    """Return the fault with this place in it."""
    if place.cause:
        return replace(fault, source=place.source, detail=f"{place.cause}, so {fault.detail}")
    row = place.row if place.line is None else None
    return replace(fault, source=place.source, line=place.line, row=row)


def locate_in(
    name: str | None, first_row: int, lines: Sequence[int] | None, row: int, column: str | None
) -> Place:
    """Return the place of a row in a block that starts at `first_row` of a file or a frame."""
    return Place(name, first_row + row, None if lines is None else lines[row])
