"""Split a few lines into cells in Python. The bulk of a file goes through pyarrow."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from sqerr.errors import Fault, SqerrError, problems
from sqerr.tables.readers.chunks import LONGEST_LINE

if TYPE_CHECKING:
    from _csv import Reader

csv.field_size_limit(LONGEST_LINE)  # the default of 128 KB would refuse a long text in any column

_MOST_LINES_IN_A_RECORD = 20


class CsvRecord(NamedTuple):
    """A record has the cells of the lines from `start` to `end`, which count from 0."""

    start: int
    end: int
    cells: list[str]


def split(text: str, delimiter: str) -> list[str]:
    """Return the cells of one row."""
    return next(_reader(io.StringIO(text, newline=""), delimiter, strict=False), [])


def records(lines: Sequence[str], delimiter: str) -> Iterator[CsvRecord]:
    """Yield the records of these lines. A quoted cell may span several."""
    start = 0
    while start < len(lines):
        # A new reader for each record, so that a stray quote in a title spoils only that line.
        reader = _reader(lines[start : start + _MOST_LINES_IN_A_RECORD], delimiter, strict=True)
        try:
            cells = next(reader)
            end = start + reader.line_num
        except csv.Error:
            cells = split(lines[start][:LONGEST_LINE], delimiter)
            end = start + 1
        yield CsvRecord(start, end, cells)
        start = end


def unaligned(text: bytes) -> bytes:
    """Return text that is aligned with spaces or tabs, with one space between cells."""
    codes = np.frombuffer(text, np.uint8)
    is_gap = (codes == ord(" ")) | (codes == ord("\t"))
    if b'"' in text:
        is_gap &= ~np.logical_xor.accumulate(codes == ord('"'))
    # Keep the first of each gap, but none at the start of a line.
    is_spare = is_gap.copy()
    is_spare[1:] &= (is_gap | (codes == ord("\n")) | (codes == ord("\r")))[:-1]
    single: bytes = codes[~is_spare].tobytes().replace(b"\t", b" ")
    return single.replace(b" \n", b"\n").replace(b" \r", b"\r").removesuffix(b" ")


def ambiguous(detail: str, line: int) -> SqerrError:
    """Return the error for a line that could be read in two ways."""
    return problems("ambiguous-table", [Fault("", detail, line=line)])


def _reader(lines: Iterable[str], delimiter: str, *, strict: bool) -> "Reader":
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=delimiter != " ", strict=strict)
