"""Columns of text to numbers: those with thousands marks, booleans, or an unknown decimal mark.

A cell's shape is the cell with its digits made alike: 1,203.5 and 7,450.2 are both 1,111.1. A
column has few shapes, so Python judges each of them once, and pyarrow converts the cells.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from sqerr.errors import SqerrError, quoted
from sqerr.numerics.arrays import Floats, Ints, blocks
from sqerr.schema.missing_words import WORD_CURE, blank_words
from sqerr.tables.arrow_types import as_numpy, to_arrow
from sqerr.tables.query import TableQuery
from sqerr.tables.readers.csv import numbers
from sqerr.tables.readers.csv.layout import CsvLayout

# Their columns are read as text, since they may hold dates or labels. Their numbers have an order.
_ORDERED_ROLES = ("time", "condition", "slice")


class _Shapes(NamedTuple):
    distinct: list[str]  # in the order in which they first appear
    codes: Ints  # for each cell, which of them it has

    def first_row(self, code: int) -> int:
        return int(np.argmax(self.codes == code))


class Converter:
    """A converter remembers what a file's cells have shown about its marks so far."""

    def __init__(self, layout: CsvLayout, query: TableQuery) -> None:
        self._layout = layout
        self._query = query
        given_mark = query.dialect.decimal
        self._with_thousands: set[int] = set()  # the positions of columns that have proved it
        sample = [[cells[at] for cells in layout.sample] for at in layout.numeric_positions]
        self.mark = given_mark or numbers.evident_mark(sample, layout.sample, layout.delimiter)
        # A cell with both marks, such as 1,207.5, shows them for all columns.
        self._shown = shown = numbers.marks_beside_thousands(layout.sample)
        self.mark = self.mark or (shown[0] if len(shown) == 1 else None)
        self._knows_both_marks = bool(given_mark) or shown == [self.mark]
        self._ordered = [
            index
            for index, (column, at) in enumerate(zip(layout.wanted, layout.positions, strict=True))
            if column.is_label and _follows_marks(column.role, [row[at] for row in layout.sample])
        ]

    def convert(self, columns: list[Any], lines: Sequence[int]) -> list[Any]:
        """Return the wanted columns, with numbers in place of the text of numeric ones."""
        wanted = self._layout.wanted
        texts = [
            index
            for index, values in enumerate(columns)
            if values.type == pa.string() and not wanted[index].is_label
        ]
        columns = list(columns)
        for index in [*texts, *self._ordered] if self._layout.missing_words else ():
            words = self._query.missing_words_in(wanted[index])
            columns[index] = blank_words(columns[index], words).fill_null("")
        shapes = {index: _shapes(columns[index]) for index in texts}
        if not self.mark and any(map(_has_marks, shapes.values())):
            examples = [columns[index].to_pylist() for index in shapes]
            self.mark = numbers.evident_mark(examples, self._layout.sample, self._layout.delimiter)
        if not (self._knows_both_marks or self._shown):
            shown = numbers.marks_beside_thousands(each.distinct for each in shapes.values())
            self._knows_both_marks = shown == [self.mark]
        for index, found in shapes.items():
            values = self._numbers(columns[index], found, lines, self._layout.positions[index])
            columns[index] = to_arrow(values)
        for index in self._ordered:
            columns[index] = self._plain_text(columns[index], lines, self._layout.positions[index])
        return columns

    def _plain_text(self, cells: Any, lines: Sequence[int], position: int) -> Any:
        """Return numbers without their thousands marks, and any other text as it is."""
        shapes = _shapes(cells)
        if not any(numbers.may_be_grouped(numbers.tidy(shape)) for shape in shapes.distinct):
            return cells
        layout = self._layout
        self.mark = self.mark or numbers.evident_mark(
            [cells.to_pylist()], layout.sample, layout.delimiter
        )
        if not _are_numbers(shapes.distinct, self.mark or "."):
            return cells
        values = self._numbers(cells, shapes, lines, position)
        return pa.array(values, mask=np.isnan(values)).cast(pa.string()).fill_null("")

    def _numbers(self, cells: Any, shapes: _Shapes, lines: Sequence[int], position: int) -> Floats:
        mark = self.mark or "."
        tidy = [numbers.tidy(shape) for shape in shapes.distinct]
        if self._knows_both_marks or any(numbers.proves_thousands(shape, mark) for shape in tidy):
            self._with_thousands.add(position)
        meanings = np.empty(len(tidy))
        for block in blocks(len(tidy)):
            for code, shape in enumerate(tidy[block], block.start):
                meaning = numbers.parse(shape, mark)
                if meaning is None or self._is_unclear(shape, position):
                    row = shapes.first_row(code)
                    raise self._refusal(numbers.tidy(cells[row].as_py()), lines[row], position)
                meanings[code] = meaning

        # A word is its own shape, so it has its value already.
        has_digits = np.array([not numbers.is_word(shape) and bool(shape) for shape in tidy])
        signs = set("".join(np.array(shapes.distinct, object)[has_digits]))
        if has_digits.all():
            return _plain_numbers(cells, signs, mark)
        values: Floats = meanings[shapes.codes]
        if len(rows := np.flatnonzero(has_digits[shapes.codes])):
            values[rows] = _plain_numbers(cells.take(to_arrow(rows)), signs, mark)
        return values

    def _is_unclear(self, cell: str, position: int) -> bool:
        if position in self._with_thousands or (self.mark and self.mark in cell):
            return False
        return numbers.reads_either_way(cell)

    def _refusal(self, cell: str, line: int, position: int) -> SqerrError:
        if self._is_unclear(cell, position):
            detail = (
                f"the mark in {quoted(cell)} may be a decimal mark or a thousands mark. "
                'Set `decimal` to "." or ",".'
            )
            return self._layout.refusal("ambiguous-table", detail, line, position)
        mark = self.mark or "."
        cure = f"Write a plain number, or leave the cell empty. {WORD_CURE}"
        if numbers.parse(cell, numbers.OTHER_MARK[mark]) is not None:
            cure = f"The decimal mark is {mark!r} here. Use one mark throughout, or set `decimal`."
        detail = f"{quoted(cell)} is not a number. {cure}"
        return self._layout.refusal("invalid-value", detail, line, position)


def _shapes(cells: Any) -> _Shapes:
    _, offsets, data = cells.buffers()
    starts = np.frombuffer(offsets, np.int32, len(cells) + 1)
    codes = np.frombuffer(data or b"", np.uint8, starts[-1])
    digits = codes - np.uint8(ord("0"))
    is_digit = digits < 10
    # A leading zero stays, because it shows that 0,125 has no thousands mark.
    follows_digit = np.concatenate([[False], is_digit])
    follows_digit[starts] = False
    is_changed = is_digit & (follows_digit[:-1] | (digits != 0))
    shaped = codes - (digits - np.uint8(1)) * is_changed
    buffers = [None, offsets, pa.py_buffer(shaped)]
    encoded = pa.Array.from_buffers(pa.string(), len(cells), buffers).dictionary_encode()
    indices = np.frombuffer(encoded.indices.buffers()[1], np.int32, len(cells))
    return _Shapes(encoded.dictionary.to_pylist(), indices)


def _follows_marks(role: str | None, sample: list[str]) -> bool:
    """Return whether a column of labels is read as numbers with the file's marks.

    A segment's 1.200 or 123 456 may be a code, so it needs a sure amount, such as 1,200.25.
    """
    if role == "segment":
        is_wanted = any(numbers.is_grouped_fraction(numbers.tidy(cell)) for cell in sample)
    else:
        is_wanted = role in _ORDERED_ROLES
    return is_wanted and any(_are_numbers(sample, mark) for mark in numbers.OTHER_MARK)


def _are_numbers(cells: Sequence[str], mark: str) -> bool:
    return all(numbers.parse(numbers.tidy(cell), mark) is not None for cell in cells)


def _has_marks(shapes: _Shapes) -> bool:
    return any(mark in shape for shape in shapes.distinct for mark in numbers.OTHER_MARK)


def _plain_numbers(cells: Any, signs: set[str], mark: str) -> Floats:
    """Convert cells that are known to be numbers. `signs` has the characters that they use."""
    import pyarrow.compute as pc

    for sign in signs - set(f"0123456789eE+-−{mark}"):
        cells = pc.replace_substring(cells, sign, "")
    for sign, plain in (("−", "-"), (",", ".")):
        if sign in signs & {"−", mark}:
            cells = pc.replace_substring(cells, sign, plain)
    return as_numpy(cells.cast(pa.float64()))
