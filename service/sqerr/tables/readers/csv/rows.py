"""Cut the text below the header into rows, and leave out those that are no data.

Only bytes are looked at here, a whole chunk at a time, so that an untidy file is not much slower
than a clean one. Few rows are split into cells.
"""

import codecs
from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import starmap
from typing import Any

import numpy as np
import pyarrow as pa

from sqerr.numerics.arrays import Bools, Ints, blocks
from sqerr.schema.limits import Budget
from sqerr.tables.arrow_types import to_arrow
from sqerr.tables.readers import chunks
from sqerr.tables.readers.csv import quotes
from sqerr.tables.readers.csv.cells import ambiguous, split, unaligned
from sqerr.tables.readers.csv.layout import CsvLayout, is_comment
from sqerr.tables.readers.csv.numbers import is_number_like

_SKIPPED_ROW_COST = 4  # in values, so that endless empty lines meet a limit too


@dataclass(frozen=True)
class RawRows:
    """These are whole rows as the file has them, one after another."""

    text: Any  # a buffer that Arrow owns
    offsets: Ints  # where each row starts in it, and where the last one ends
    lines: Sequence[int]  # on which each row starts in the file

    def __len__(self) -> int:
        return len(self.lines)

    def written(self, row: int) -> bytes:
        """Return the bytes of a row."""
        return self._codes[self.offsets[row] : self.offsets[row + 1]].tobytes()

    def cells(self, row: int, delimiter: str) -> list[str]:
        """Return the cells of a row."""
        return split(self.written(row).decode(), delimiter)

    def as_arrow(self) -> Any:
        """Return the rows as an Arrow array of bytes, without a copy."""
        buffers = [None, pa.py_buffer(self.offsets.astype(np.int32, copy=False)), self.text]
        return pa.Array.from_buffers(pa.binary(), len(self), buffers)

    def starting_with(self, choices: Sequence[bytes]) -> Ints:
        """Return the rows whose first byte is in the first choice, and so on."""
        pairs = zip(self._leading_codes, choices, strict=False)
        found = np.flatnonzero(reduce(np.logical_and, starmap(chunks.is_among, pairs)))
        for step, choice in enumerate(choices[2:], 2):
            if len(found):
                at = np.minimum(self.offsets[found] + step, self.offsets[found + 1] - 1)
                found = found[chunks.is_among(self._codes[at], choice)]
        return found

    def keeping(self, is_kept: Bools) -> "RawRows":
        """Return only the marked rows."""
        kept = np.flatnonzero(is_kept)
        _, offsets, text = self.as_arrow().take(to_arrow(kept)).buffers()
        offsets = np.frombuffer(offsets, np.int32, len(kept) + 1)
        if isinstance(self.lines, range):
            return RawRows(text[: offsets[-1]], offsets, _as_lines(kept + self.lines.start))
        return RawRows(text[: offsets[-1]], offsets, _as_lines(np.asarray(self.lines)[kept]))

    @cached_property
    def _codes(self) -> Ints:
        return np.frombuffer(self.text, np.uint8)

    @cached_property
    def _leading_codes(self) -> tuple[Ints, Ints]:
        """Each row's first two bytes, which rule most rows out. A lone line end counts twice."""
        first = self._codes.take(self.offsets[:-1])
        second = self._codes[len(self.text) > 1 :].take(self.offsets[:-1], mode="clip")
        return first, np.where(chunks.is_among(first, b"\r\n"), first, second)


def data_rows(texts: Iterator[bytes], layout: CsvLayout, budget: Budget) -> Iterator[RawRows]:
    """Yield the rows without blank ones, comments and repeats of the header."""
    for rows in _whole_rows(texts, layout):
        budget.expect(len(rows) * min(len(layout.wanted), _SKIPPED_ROW_COST))
        skipped = np.concatenate(
            [_blank(rows, layout), _comments(rows, layout), _repeated_headers(rows, layout)]
        )
        if len(skipped):
            budget.spend(_SKIPPED_ROW_COST * len(skipped))
            is_kept = np.ones(len(rows), np.bool_)
            is_kept[skipped] = False
            if is_kept.any():
                yield rows.keeping(is_kept)
        else:
            yield rows


def _whole_rows(texts: Iterator[bytes], layout: CsvLayout) -> Iterator[RawRows]:
    line = layout.body_line
    unfinished = b""  # a row whose quoted cell goes on in the next chunk
    for chunk in texts:
        text = unaligned(unfinished + chunk) if layout.is_aligned else unfinished + chunk
        if not text:
            continue
        offsets = chunks.line_offsets(text)
        lines: Sequence[int] = range(line, line + len(offsets) - 1)
        line_count = len(lines)
        if (starts := quotes.row_starts(text, offsets, line, layout)) is not None:
            offsets = offsets[starts]
            lines = _as_lines(line + starts[:-1])
            line_count = int(starts[-1])
        line += line_count
        unfinished = text[offsets[-1] :]
        if len(unfinished) > chunks.LONGEST_LINE:
            break
        if len(lines):
            yield RawRows(chunks.arrow_buffer(memoryview(text)[: offsets[-1]]), offsets, lines)
    if unfinished:
        raise quotes.broken_quote(line)


def _as_lines(numbers: Ints) -> Sequence[int]:
    return array("q", numbers.astype(np.int64, copy=False).tobytes())


def _blank(rows: RawRows, layout: CsvLayout) -> Ints:
    # In a file of one column, pandas writes "" for a missing value.
    blanks = " \t\r\n\f\x1a" + layout.delimiter + ('"' if len(layout.names) > 1 else "")
    if not len(found := rows.starting_with([blanks.encode()] * 3)):
        return found
    import pyarrow.compute as pc

    trimmed = pc.ascii_ltrim(rows.as_arrow().take(to_arrow(found)).view(pa.string()), blanks)
    lengths = np.diff(np.frombuffer(trimmed.buffers()[1], np.int32, len(found) + 1))
    return found[np.flatnonzero(lengths == 0)]


def _comments(rows: RawRows, layout: CsvLayout) -> Ints:
    if not len(found := rows.starting_with([b"#"])):
        return found
    plain = [cells[0] for cells in layout.sample if not cells[0].startswith("#")]
    has_hash_labels = 2 * len(plain) < len(layout.sample)
    has_numeric_labels = all(map(is_number_like, plain))
    if has_hash_labels:
        found = rows.starting_with([b"#", b" "])
    is_found = np.zeros(len(found), np.bool_)
    for block in blocks(len(found)):
        for index, row in enumerate(found[block].tolist(), block.start):
            cells = rows.cells(row, layout.delimiter)
            is_found[index] = is_comment(cells, len(layout.names), layout.delimiter)
            is_odd = not has_hash_labels and (has_numeric_labels or cells[0].startswith("# "))
            if is_found[index] and _reorders_columns(cells, layout):
                detail = "this header has the columns in another order. Keep to one order."
                raise ambiguous(detail, rows.lines[row])
            if not is_found[index] and is_odd and layout.could_be_a_row(cells):
                detail = (
                    "this row may be commented out. Remove it, or put quotes around its first cell."
                )
                raise ambiguous(detail, rows.lines[row])
    return found[is_found]


def _reorders_columns(comment: list[str], layout: CsvLayout) -> bool:
    """numpy.savetxt writes its header as a comment, also when it appends."""
    names = [name for cell in comment if (name := cell.strip("# "))]
    return names != layout.names and sorted(names) == sorted(layout.names)


def _repeated_headers(rows: RawRows, layout: CsvLayout) -> Ints:
    """Appending to a file, or joining files, repeats the header and perhaps its byte order mark."""
    repeats = []
    for header in (layout.header, codecs.BOM_UTF8 + layout.header):
        found = rows.starting_with([bytes([code]) for code in header[:32]])
        repeats += [row for row in found.tolist() if rows.written(row).rstrip(b"\r\n") == header]
    return np.array(repeats, np.intp)
