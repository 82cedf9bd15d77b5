"""Find the line breaks that are inside quoted cells, and refuse quotes that would hide rows."""

import numpy as np

from sqerr.errors import SqerrError
from sqerr.numerics.arrays import Bools, Ints
from sqerr.tables.readers.chunks import is_among
from sqerr.tables.readers.csv.cells import ambiguous
from sqerr.tables.readers.csv.layout import CsvLayout


def row_starts(text: bytes, offsets: Ints, first_line: int, layout: CsvLayout) -> Ints | None:
    """Return the lines that start a row, then the one after the last. None means every line.

    `offsets` has the start of each line, and the end of the last.
    """
    if b'"' not in text:
        return None
    codes = np.frombuffer(text, np.uint8)
    is_quote = codes == ord('"')
    if not (_count_by_line(is_quote, offsets) & 1).any():
        return None

    quotes, after_quotes = _unescaped(is_quote)
    edges = b"\r\n" + layout.delimiter.encode()
    is_open = np.concatenate([[False], _leaves_open(codes, quotes, edges)])
    quotes_before = np.searchsorted(quotes, offsets)
    is_inside = is_open[quotes_before]
    starts = np.flatnonzero(~is_inside)

    # Text after a closing quote is harmless within one line. Across lines, it hides rows.
    continued = np.flatnonzero(is_inside[: starts[-1]])
    after = after_quotes[quotes_before[continued]]
    is_closed = is_among(codes.take(after, mode="clip"), edges) | (after == len(codes))
    if len(broken := continued[~is_closed]):
        raise broken_quote(first_line + int(starts[starts < broken[0]][-1]))

    delimiters = _count_by_line(codes == ord(layout.delimiter), offsets)
    is_full = delimiters == (len(layout.names) - 1) % 256
    is_suspect = (np.diff(starts) > 1) & is_full[starts[:-1]] & is_full[starts[1:] - 1]
    for row in np.flatnonzero(is_suspect):
        lines = text[offsets[starts[row]] : offsets[starts[row + 1]]].decode().splitlines()
        if all(layout.could_be_a_row(line.split(layout.delimiter)) for line in lines):
            detail = "a quote joins several lines that each look like a row. Remove or double it."
            raise ambiguous(detail, first_line + int(starts[row]))
    return starts


def broken_quote(line: int) -> SqerrError:
    """Return the error for a quoted cell that starts on this line and does not end well."""
    detail = (
        "a quoted cell does not end at a delimiter, or a cell is over 4 MiB. "
        'Close its quote, and write a quote inside it as "".'
    )
    return ambiguous(detail, line)


def _count_by_line(is_counted: Bools, offsets: Ints) -> Ints:
    """Modulo 256, which is much faster."""
    return np.add.reduceat(is_counted.view(np.uint8), offsets[:-1], dtype=np.uint8)


def _unescaped(is_quote: Bools) -> tuple[Ints, Ints]:
    """Where each run of an odd number of quotes starts and ends. Pairs open and close nothing."""
    starts = np.flatnonzero(is_quote)
    ends = starts + 1
    is_joined = starts[1:] == ends[:-1]
    if not is_joined.any():
        return starts, ends
    starts = starts[np.append(True, ~is_joined)]
    ends = ends[np.append(~is_joined, True)]
    is_odd = ((ends - starts) & 1).astype(np.bool_)
    return starts[is_odd], ends[is_odd]


def _leaves_open(codes: Ints, quotes: Ints, edges: bytes) -> Bools:
    """Return whether a quoted cell is open after each quote.

    A quote at a cell's start opens one, or closes the one that is open. Any other leaves none open,
    whether it closes a cell or stands for inches.
    """
    before = codes.take(quotes - 1)
    is_at_start = is_among(before, edges) | (quotes == 0)
    spaced = np.flatnonzero(before == ord(" "))
    is_at_start[spaced] |= is_among(codes[quotes[spaced] - 2], edges)
    order = np.arange(len(quotes), dtype=np.int32)
    last_other = np.maximum.accumulate(np.where(is_at_start, -1, order))
    return ((order - last_other) & 1).astype(np.bool_)
