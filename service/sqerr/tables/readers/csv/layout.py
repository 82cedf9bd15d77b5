"""The shape of a file's rows, as its header and its first rows show it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from sqerr.errors import Fault, SqerrError, problems, rewording
from sqerr.schema.missing_words import Words
from sqerr.tables.columns import Column, find_columns
from sqerr.tables.query import TableQuery
from sqerr.tables.readers.csv.cells import ambiguous, records, unaligned
from sqerr.tables.readers.csv.header import HEADER_WITHIN_LINES, Header, find_header
from sqerr.tables.readers.csv.numbers import MISSING, is_number_like, is_plain, is_word

_SAMPLE_ROWS = 200
_LINE = re.compile(rb"[^\r\n]*+(?:\r\n?|\n)|[^\r\n]++")
_NO_HEADER = "the file has no header. Add a first line that names the columns."


@dataclass(frozen=True)
class CsvLayout:
    """A layout says how a file's rows split into cells, and where the wanted columns are."""

    delimiter: str
    names: list[str]  # one for each cell of a row
    wanted: Sequence[Column]
    positions: list[int]  # of the wanted columns
    header: bytes  # as it is written, to know it when it comes again
    body_start: int  # in bytes
    body_line: int
    sample: list[list[str]]  # the first rows
    is_aligned: bool  # any run of spaces and tabs is one delimiter
    has_spare_cell: bool  # the rows end with a delimiter that the header lacks
    missing_words: Words  # of `na_values`. In the sample, their cells are empty.

    @cached_property
    def numeric_positions(self) -> list[int]:
        """Return the positions of the wanted columns of numbers."""
        pairs = zip(self.wanted, self.positions, strict=True)
        return [position for column, position in pairs if not column.is_label]

    @cached_property
    def plain_positions(self) -> list[int]:
        """Return the numeric columns that start with plain numbers, and are no labels too."""
        pairs = zip(self.wanted, self.positions, strict=True)
        labels = {position for column, position in pairs if column.is_label}
        return [
            at
            for at in self.numeric_positions
            if at not in labels and all(is_plain(cells[at]) for cells in self.sample[:20])
        ]

    @cached_property
    def _label_positions(self) -> list[int]:
        return sorted(set(range(len(self.names) - self.has_spare_cell)) - {*self.numeric_positions})

    def labels(self, cells: Sequence[str]) -> list[str]:
        """Return a row's cells outside the wanted numeric columns."""
        return [cells[at].strip() for at in self._label_positions]

    def could_be_a_row(self, cells: Sequence[str]) -> bool:
        """Return whether there are as many cells as names, with numbers where they belong."""
        figures = (cells[at].strip('"') for at in self.numeric_positions)
        is_whole = len(cells) == len(self.names)
        return is_whole and bool(self.numeric_positions) and all(map(is_number_like, figures))

    def refusal(self, code: str, detail: str, line: int, position: int) -> SqerrError:
        """Return the error for a cell, with its line and column."""
        pairs = zip(self.wanted, self.positions, strict=True)
        pointer = next((f"/{column.field}" for column, at in pairs if at == position), "")
        name = self.names[position] or str(position + 1)
        return problems(code, [Fault(pointer, detail, line=line, column=name)])


class _SampleRow(NamedTuple):
    line: int
    text: str
    cells: list[str]


def header_names(head: bytes, query: TableQuery, usual_delimiter: str) -> list[str]:
    """Return the names in the header of a file that starts with `head`."""
    lines = [line.decode() for line in _first_lines(head)]
    return [name for name in _header(lines, query, usual_delimiter).names if name]


def find_layout(head: bytes, query: TableQuery, usual_delimiter: str) -> CsvLayout:
    """Return the layout of a file that starts with `head`, or refuse an ambiguous one."""
    written = _first_lines(head)
    lines = [line.decode() for line in written]
    header = _header(lines, query, usual_delimiter)
    names = header.names
    is_aligned = header.delimiter == " " and _is_aligned(header, lines)
    if is_aligned:
        lines = [unaligned(line).decode() for line in written]
    elif header.delimiter == " " and lines[header.start].startswith(" "):
        names = ["", *names]

    rows = _rows_below(header, lines)
    has_spare_cell = False
    if rows and _has_mark(header):
        names = _without_mark(names, rows, header)
    elif rows and all(len(row.cells) == len(names) + 1 for row in rows):
        if _has_row_names(lines[header.start], rows, header.delimiter):
            names = ["", *names]
        elif _all_end_blank(rows):
            names = [*names, ""]
            has_spare_cell = True
    rows = [row for row in rows if len(row.cells) == len(names)]

    with rewording(lambda fault: replace(fault, line=header.start + 1)):
        positions = find_columns(query.columns, names)
    words = query.missing_words
    layout = CsvLayout(
        delimiter=header.delimiter,
        names=names,
        wanted=query.columns,
        positions=positions,
        header=lines[header.start].rstrip("\r\n").encode(),
        body_start=sum(map(len, written[: header.end])),
        body_line=header.end + 1,
        sample=[["" if cell.strip() in words else cell for cell in row.cells] for row in rows],
        is_aligned=is_aligned,
        has_spare_cell=has_spare_cell,
        missing_words=words,
    )
    above = list(records(lines[: header.start], header.delimiter))
    for record in above:
        if layout.could_be_a_row(record.cells):
            detail = "this line looks like data, but is above the header. Move or remove it."
            raise ambiguous(detail, record.start + 1)
    if rows and _continues_header(layout, above[-1].cells if above else []):
        detail = (
            "this line seems to belong to the header, as when pandas writes columns of two levels. "
            "Write all names on one line."
        )
        raise ambiguous(detail, rows[0].line)
    return layout


def is_comment(cells: Sequence[str], width: int, delimiter: str) -> bool:
    """Return whether a line cannot be a row with a # in its first cell."""
    if not cells[0].startswith("#"):
        return False
    if delimiter == " " and cells[0] == "#":
        return True
    has_figures = any(is_number_like(cell) or (cell and cell in MISSING) for cell in cells[1:])
    return not has_figures and (len(cells) != width or cells[0].startswith("# "))


def _first_lines(head: bytes) -> list[bytes]:
    return [line[0] for line in islice(_LINE.finditer(head), HEADER_WITHIN_LINES + _SAMPLE_ROWS)]


def _header(lines: list[str], query: TableQuery, usual_delimiter: str) -> Header:
    header = find_header(lines, query, usual_delimiter)
    if header.looks_like_data and query.columns:
        pointer = f"/{query.columns[0].field}"
        raise problems("unknown-column", [Fault(pointer, _NO_HEADER, line=header.start + 1)])
    return header


def _rows_below(header: Header, lines: list[str]) -> list[_SampleRow]:
    body = lines[header.end :]
    return [
        _SampleRow(header.end + start + 1, body[start], cells)
        for start, _, cells in records(body, header.delimiter)
        if "".join(cells).strip()
        and not is_comment(cells, len(header.names), header.delimiter)
        and body[start] != lines[header.start]
    ]


def _is_aligned(header: Header, lines: list[str]) -> bool:
    """Return whether runs of spaces part the cells. If not, two spaces enclose an empty cell."""
    names = next(records(lines[header.start :], " ")).cells
    rows = _rows_below(header, lines)
    return (
        _has_mark(header)
        or not all(names[1:])
        or any("\t" in line for line in lines[header.start :])
        or any(len(row.cells) != len(names) and not all(row.cells) for row in rows)
        or (not names[0] and not all(len(row.cells) == len(names) and row.cells[0] for row in rows))
    )


def _has_mark(header: Header) -> bool:
    """Return whether the first name may only announce the header, as `#` and `Data:` do."""
    if header.names[0] == "#":
        return header.delimiter in " \t"
    return header.delimiter == " " and header.names[0].endswith(":")


def _without_mark(names: list[str], rows: list[_SampleRow], header: Header) -> list[str]:
    if len(rows[0].cells) < len(names):
        return names[1:]
    if _all_end_blank(rows):
        detail = f"{names[0]!r} may or may not name a column. Remove it, or give it another name."
        raise ambiguous(detail, header.start + 1)
    return names


def _all_end_blank(rows: list[_SampleRow]) -> bool:
    return not any(row.cells[-1].strip() for row in rows)


def _has_row_names(header: str, rows: list[_SampleRow], delimiter: str) -> bool:
    """Return whether the first cells are row names with no heading, as R and pandas write them."""
    names = [row.cells[0] for row in rows]
    if len(set(names)) < len(names) or _all_end_blank(rows):
        return False
    if not header.startswith('"'):
        counts = [[str(row + first) for row in range(len(rows))] for first in (0, 1)]
        return delimiter in "\t " and names in counts
    # R quotes no number. Between commas, the extra cell could also be a decimal part.
    quotes_numbers = all(
        row.text.rstrip().endswith('"') and is_number_like(row.cells[-1]) for row in rows
    )
    is_clear = delimiter != "," or all(name.isdecimal() for name in names)
    return is_clear and not quotes_numbers and all(row.text.startswith('"') for row in rows)


def _continues_header(layout: CsvLayout, above: list[str]) -> bool:
    """pandas writes a line for each level of the columns, then one with only the index's names."""
    if not layout.numeric_positions or 0 in layout.numeric_positions or len(layout.sample) < 2:
        return False
    first, *others = layout.sample
    index = [cells[0] for cells in others if not _names_index(cells, layout)]
    is_unnamed = not layout.names[0]
    is_word_above_numbers = is_word(first[0]) and all(cell[:1].isdigit() for cell in index or [""])
    if _names_index(first, layout):
        return (
            len(above) == len(first) and bool(above[-1]) and (is_unnamed or is_word_above_numbers)
        )
    if is_unnamed and not first[0] and all(index):
        return True
    # A level such as the year is the same under each name.
    figures = [first[at] for at in layout.numeric_positions]
    is_uniform = len(figures) > 1 and len(set(figures) - {""}) == 1
    if any(_names_index(cells, layout) for cells in others[:2]):
        return is_word_above_numbers or (is_unnamed and is_uniform)
    signs = [is_unnamed, is_uniform, index[0] == "0"]
    return is_word_above_numbers and sum(signs) >= 2


def _names_index(cells: list[str], layout: CsvLayout) -> bool:
    is_empty_after = not cells[-1] and not any(cells[at] for at in layout.numeric_positions)
    return is_empty_after and is_word(cells[0])
