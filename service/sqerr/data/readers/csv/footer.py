"""Hold a file's last rows back until it is known whether they are data, and look for subtotals."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from sqerr.core.arrays import Floats
from sqerr.data.floats import to_floats
from sqerr.data.readers.csv.layout import Layout
from sqerr.data.readers.csv.rows import Rows
from sqerr.data.readers.csv.subtotals import find_subtotal
from sqerr.data.readers.csv.totals import Row, Sums, find_footer
from sqerr.data.source import Piece
from sqerr.errors import SqerrError

_FOOTER_ROWS = 4  # the totals may be followed by a mean, a count or a remark
_SUBTOTAL_WITHIN_ROWS = 10_000


@dataclass(frozen=True)
class ReadRows:
    rows: Rows
    columns: list[Any]
    mark: str

    def __len__(self) -> int:
        return len(self.columns[0])

    def first(self, count: int) -> "ReadRows":
        return ReadRows(self.rows, [values[:count] for values in self.columns], self.mark)

    def numbers(self, layout: Layout, rows: slice = slice(None)) -> list[Floats]:
        pairs = zip(self.columns, layout.wanted, strict=True)
        return [to_floats(values[rows], of)[0] for values, of in pairs if not of.is_label]

    def row(self, index: int, layout: Layout) -> Row:
        cells = self.rows.cells(index, layout.delimiter) + [""] * layout.has_spare_cell
        values = np.concatenate(self.numbers(layout, slice(index, index + 1)))
        return Row.of(cells, values, self.rows.lines[index], layout, self.mark)


def without_totals(body: Iterator[ReadRows], layout: Layout, choice: str) -> Iterator[Piece]:
    is_checked = choice != "keep" and bool(layout.numeric_positions)
    for index, read in enumerate(_without_footer(body, layout, choice) if is_checked else body):
        if is_checked and index == 0:
            _refuse_subtotals(read, layout)
        yield Piece(read.columns, read.rows.lines[: len(read)])


def _refuse_subtotals(read: ReadRows, layout: Layout) -> None:
    values = np.column_stack(read.numbers(layout, slice(_SUBTOTAL_WITHIN_ROWS)))
    if row := find_subtotal(values, lambda index: read.row(index, layout), layout):
        raise _refusal(row, layout, can_drop=False)


def _without_footer(body: Iterator[ReadRows], layout: Layout, choice: str) -> Iterator[ReadRows]:
    sums = Sums(len(layout.numeric_positions))
    first: Row | None = None
    held: list[ReadRows] = []
    for read in body:
        first = first or read.row(0, layout)
        held.append(read)
        while sum(map(len, held[1:])) >= _FOOTER_ROWS:
            sums.add(held[0].numbers(layout))
            yield held.pop(0)
    if first is None:
        return

    count = sum(map(len, held))
    above = max(count - _FOOTER_ROWS, 0)  # these are all in the first that is held
    if above:
        sums.add(held[0].numbers(layout, slice(above)))
    last = [held[0].row(index, layout) for index in range(above, len(held[0]))]
    last += [read.row(index, layout) for read in held[1:] for index in range(len(read))]
    if found := find_footer(first, last, sums, layout):
        if choice == "refuse" or not found.can_drop:
            raise _refusal(found.row, layout, can_drop=found.can_drop)
        count -= sum(row.line >= found.row.line for row in last)
    for read in held:
        if count > 0:
            yield read.first(count)
        count -= len(read)


def _refusal(row: Row, layout: Layout, *, can_drop: bool) -> SqerrError:
    options = '"drop" or "keep"' if can_drop else '"keep"'
    detail = f"this row seems to hold totals. Remove all such rows, or set `totals` to {options}."
    return layout.refusal("ambiguous-table", detail, row.line, layout.numeric_positions[0])
