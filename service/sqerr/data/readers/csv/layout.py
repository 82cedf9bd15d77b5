"""Find the header, the delimiter and the shape of the rows."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import TYPE_CHECKING

from sqerr.data.columns import Column, find_columns, folded
from sqerr.data.query import Dialect
from sqerr.data.readers.chunks import LONGEST_LINE
from sqerr.data.readers.csv.numbers import MISSING
from sqerr.errors import Fault, SqerrError, problem, problems

if TYPE_CHECKING:
    from _csv import Reader

csv.field_size_limit(LONGEST_LINE)  # the default of 128 KB would refuse a long text in any column

HEADER_WITHIN_LINES = 200
_SAMPLE_ROWS = 200
_LINE = re.compile(rb"[^\r\n]*+(?:\r\n?|\n)|[^\r\n]++")
_NUMBER_LIKE = re.compile(r"\s*[-+−]?[\d.,]*\d([eE][-+]?\d+)?\s*")


@dataclass(frozen=True)
class Layout:
    delimiter: str
    names: list[str]  # one for each cell of a row
    positions: list[int]  # of the wanted columns
    header_lines: int
    header_bytes: int
    spare_cell: bool = False  # the rows end with a delimiter that the header lacks
    sample: Sequence[list[str]] = ()  # the first rows

    def is_commented_out(self, line: str) -> bool:
        """Whether a row's leading # is unlike the first cells of the other rows."""
        plain = [cells[0] for cells in self.sample if not cells[0].startswith("#")]
        if not line.startswith("#") or 2 * len(plain) < len(self.sample):
            return False
        return line.startswith("# ") or all(map(is_number_like, plain))


def find_layout(head: bytes, wanted: Sequence[Column], dialect: Dialect, usual: str) -> Layout:
    raw_lines = [m[0] for m in islice(_LINE.finditer(head), HEADER_WITHIN_LINES + _SAMPLE_ROWS)]
    lines = [line.decode() for line in raw_lines]
    delimiters = _delimiters(lines, dialect, usual)
    delimiter, start, end, names = _find_header(lines, wanted, delimiters)
    try:
        positions = find_columns(wanted, names)
    except SqerrError as error:
        raise problems(error.code, [replace(error.errors[0], line=start + 1)]) from None
    for line, _, cells in _records(lines[:start], delimiter):
        if len(cells) == len(names) and all(_is_data(cells, positions, wanted)):
            detail = "this line looks like data, but is above the header. Move or remove it."
            raise problems("ambiguous-table", [Fault("", detail, line=line + 1)])

    layout = Layout(delimiter, names, positions, end, sum(map(len, raw_lines[:end])))
    below = [(lines[end + at], cells) for at, _, cells in _records(lines[end:], delimiter)]
    below = [row for row in below if not is_skipped(row[1], len(names))]
    if below and all(len(cells) == len(names) + 1 for _, cells in below):
        if _has_row_names(lines[start], below, delimiter):
            layout = replace(layout, names=["", *names], positions=[at + 1 for at in positions])
        elif not any(cells[-1].strip() for _, cells in below):
            layout = replace(layout, names=[*names, ""], spare_cell=True)
    return replace(layout, sample=[cells for _, cells in below if len(cells) == len(layout.names)])


def read_records(lines: Iterable[str], delimiter: str, *, strict: bool = True) -> "Reader":
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=delimiter != " ", strict=strict)


def is_skipped(cells: Sequence[str], width: int) -> bool:
    """An empty row, or a comment that cannot be a row with a # in its first cell."""
    if not "".join(cells).strip():
        return True
    is_comment = cells[0].startswith("#") and not any(
        is_number_like(c) or (c and c in MISSING) for c in cells[1:]
    )
    return is_comment and (len(cells) != width or cells[0].startswith("# "))


def is_number_like(cell: str) -> bool:
    return len(cell) < 400 and bool(_NUMBER_LIKE.fullmatch(cell))


def _is_data(cells: list[str], positions: list[int], wanted: Sequence[Column]) -> Iterator[bool]:
    for at, column in zip(positions, wanted, strict=True):
        yield column.is_label or is_number_like(cells[at])


def _delimiters(lines: list[str], dialect: Dialect, usual: str) -> list[str]:
    if dialect.delimiter_character:
        return [dialect.delimiter_character]
    if lines and (declared := re.fullmatch(r'"?sep=([!#-~\t])"?\s*', lines[0], re.IGNORECASE)):
        return [declared[1]]
    first = ";" if usual == "," and dialect.decimal == "," else usual
    return list(dict.fromkeys([first, ",", ";", "\t", "|", " "]))


def _records(lines: Sequence[str], delimiter: str) -> Iterator[tuple[int, int, list[str]]]:
    """Each record's first line, the line after it, and its cells. Lines count from 0."""
    start = 0
    while start < len(lines):
        # A new reader for each record, so that a stray quote in a title spoils only that line.
        reader = read_records(lines[start : start + 20], delimiter)
        try:
            cells, length = next(reader), reader.line_num
        except csv.Error:
            cells, length = [], 1
        yield start, start + length, cells
        start += length


def _find_header(
    lines: list[str], wanted: Sequence[Column], delimiters: list[str]
) -> tuple[str, int, int, list[str]]:
    """The first record that has every wanted name, or failing that, the likeliest header."""
    keys = {folded(column.name) for column in wanted}
    candidates: list[tuple[tuple[int, ...], tuple[str, int, int, list[str]]]] = []
    for delimiter in delimiters:
        # Spaces also split titles and names, so they count only where nothing else fits.
        is_last_resort = delimiter == " " and len(delimiters) > 1
        if is_last_resort and any(rank[1] == len(keys) or rank[4] > 1 for rank, _ in candidates):
            continue
        for start, end, cells in _records(lines[:HEADER_WITHIN_LINES], delimiter):
            names = [cell.strip() for cell in cells]
            if not any(names):
                continue
            # numpy.savetxt writes its header as a comment.
            is_comment = names[0].startswith("#") and folded(names[0]) not in keys
            if is_comment:
                names[0] = names[0].lstrip("# ") or names[0]
            found = len(keys.intersection(map(folded, names)))
            is_sure = found == len(keys) and not is_comment and len(names) > 1
            has_numbers = not found and any(map(is_number_like, names))
            width = sum(map(bool, names))
            rank = (
                is_sure,
                found,
                not has_numbers,
                not is_comment,
                0 if is_sure else width,
                -start,
            )
            candidates.append((rank, (delimiter, start, end, names)))
            if is_sure and not start:
                return delimiter, start, end, names
            if is_sure:
                break
    if not candidates:
        raise problem("no-rows", "the table is empty. Send a header, and at least one row.")
    return max(candidates, key=lambda candidate: candidate[0])[1]


def _has_row_names(header: str, rows: list[tuple[str, list[str]]], delimiter: str) -> bool:
    """R's write.table gives the row names no heading. It quotes both, or counts from 1."""
    names = [cells[0] for _, cells in rows]
    if len(set(names)) < len(names) or not any(cells[-1].strip() for _, cells in rows):
        return False
    if not header.startswith('"'):
        return delimiter in "\t " and names == [str(row + 1) for row in range(len(rows))]
    # R quotes no number. Between commas, the extra cell could also be a decimal part.
    quotes_numbers = all(line.rstrip().endswith('"') and is_number_like(c[-1]) for line, c in rows)
    is_clear = delimiter != "," or all(name.isdecimal() for name in names)
    return is_clear and not quotes_numbers and all(line.startswith('"') for line, _ in rows)
