"""Read CSV a chunk at a time.

A chunk that pyarrow cannot be trusted with is read again cell by cell, which finds what to skip and
names the line of a fault.
"""

import csv
import io
from array import array
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from itertools import chain
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from sqerr.core.arrays import Floats
from sqerr.data.query import TableQuery
from sqerr.data.readers import chunks
from sqerr.data.readers.csv import numbers
from sqerr.data.readers.csv.footer import Read, without_totals
from sqerr.data.readers.csv.layout import (
    Layout,
    _delimiters,
    _find_header,
    find_layout,
    is_number_like,
    is_skipped,
    read_records,
)
from sqerr.data.readers.csv.quick import Found, read_quickly
from sqerr.data.readers.csv.totals import FOOTER_ROWS
from sqerr.data.source import SAVE_AS_CSV, Piece, Source
from sqerr.errors import Fault, SqerrError, problem, problems, quoted
from sqerr.schema.limits import Budget

_CAREFUL_CELLS = 2**18
_SKIPPED_LINE_COST = 4  # in values, so that endless empty lines meet a limit too
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def column_names(source: Source, query: TableQuery, budget: Budget) -> list[str]:
    with source.open_text() as stream:
        head = next(chunks.line_chunks(stream, chunks.CHUNK_BYTES), b"")
        lines = [line.decode() for line in head.splitlines(keepends=True)[:400]]
        delimiters = _delimiters(lines, query.dialect, "\t" if source.format == "tsv" else ",")
        return _find_header(lines, query.columns, delimiters)[3]


def read_pieces(source: Source, query: TableQuery, budget: Budget) -> Iterator[Piece]:
    with source.open_text() as stream:
        pieces = chunks.line_chunks(stream, chunks.CHUNK_BYTES)
        head = next(pieces, b"")
        if len(head) < chunks.CHUNK_BYTES // 2:
            head += next(pieces, b"")
        if head.startswith(_WORKBOOK_SIGNATURES):
            raise problem("unsupported-media-type", SAVE_AS_CSV)
        usual = "\t" if source.format == "tsv" else ","
        layout = find_layout(head, query.columns, query.dialect, usual)
        reader = _Reader(layout, query, budget)
        body = chain([head[layout.header_bytes :]], pieces)
        with closing(chunks.ahead(filter(None, body), reader.attempt, budget)) as attempts:
            yield from without_totals(
                reader.batches(a for _, a in attempts), layout, query, lambda: reader.mark or "."
            )


class _Attempt(NamedTuple):
    chunk: bytes
    lines: int
    mark: str | None  # as it was known at the time
    found: Found | None


class _Reader:
    def __init__(self, layout: Layout, query: TableQuery, budget: Budget) -> None:
        self.layout, self.query, self.budget = layout, query, budget
        wanted = zip(query.columns, layout.positions, strict=True)
        self.numeric_positions = [at for column, at in wanted if not column.is_label]
        self.mark: str | None = query.dialect.decimal or self._evident_mark(layout.sample)
        self.grouped_columns: set[int] = set()
        self.line = layout.header_lines + 1  # the first line of the next chunk
        self.unfinished = b""  # a record whose quoted cell goes on in the next chunk

    def attempt(self, chunk: bytes) -> _Attempt:
        """Changes nothing, so it can run ahead on another thread."""
        lines, mark = chunks.count_lines(chunk), self.mark
        return _Attempt(
            chunk, lines, mark, read_quickly(chunk, lines, self.layout, self.query.columns, mark)
        )

    def batches(self, attempts: Iterator[_Attempt]) -> Iterator[Read]:
        for early in attempts:
            is_stale = self.unfinished or early.mark != self.mark
            chunk, lines, _, found = (
                self.attempt(self.unfinished + early.chunk) if is_stale else early
            )
            self.unfinished = b""
            self.budget.expect(lines * len(self.query.columns) // 2)
            if found:
                self.line += lines
                yield Piece(found[0], range(self.line - lines, self.line)), found[1]
            else:
                yield from self._read_carefully(chunk)
        if self.unfinished:
            raise self._broken_quote(self.line)

    def _read_carefully(self, chunk: bytes) -> Iterator[Read]:
        whole = chunk.decode()
        text = io.StringIO(whole, newline="")
        records = read_records(text, self.layout.delimiter)
        width = len(self.layout.names)
        rows: list[list[str]] = []
        lines: list[int] = []
        while True:
            start, lines_before = text.tell(), records.line_num
            try:
                cells = next(records)
            except StopIteration:
                break
            except csv.Error as error:
                text.seek(start)
                if "unexpected end of data" in str(error):
                    self.unfinished = text.read().encode()
                    break
                cells, lines_before = self._leniently(text.readline()), records.line_num - 1
            written = whole[start : text.tell()]
            self._check_as_written(written, records.line_num - lines_before)
            # pandas writes "" for a missing value that would otherwise be an empty line.
            if is_skipped(cells, width) and not (width == 1 and written.startswith('""')):
                self.budget.spend(_SKIPPED_LINE_COST)
            else:
                rows.append(self._fitted(cells))
                lines.append(self.line)
            self.line += records.line_num - lines_before
            # With the mark unknown, more rows are more evidence.
            if len(rows) * width >= _CAREFUL_CELLS * (1 if self.mark else 4):
                yield self._convert(rows, lines)
                rows, lines = [], []
        if rows:
            yield self._convert(rows, lines)

    def _check_as_written(self, record: str, lines: int) -> None:
        """Refuse a row that may be commented out, and rows that stray quotes join into one."""
        if lines == 1 and not record.startswith("#"):
            return
        layout = self.layout
        split = (line.split(layout.delimiter) for line in record.splitlines())
        if not all(self._could_be_a_row(cells) for cells in split):
            return
        if lines > 1:
            detail = "a quote joins several lines that each look like a row. Remove or double it."
        elif layout.is_commented_out(record):
            detail = (
                "this row may be commented out. Remove it, or put quotes around its first cell."
            )
        else:
            return
        raise problems("ambiguous-table", [Fault("", detail, line=self.line)])

    def _could_be_a_row(self, cells: list[str]) -> bool:
        figures = (cells[at].strip('"') for at in self.numeric_positions)
        return len(cells) == len(self.layout.names) and all(map(is_number_like, figures))

    def _leniently(self, line: str) -> list[str]:
        """Text after a closing quote is harmless within one line. Across lines, it hides rows."""
        records = read_records([line, ""], self.layout.delimiter, strict=False)
        with suppress(csv.Error):
            cells = next(records)
            if records.line_num == 1:
                return cells
        raise self._broken_quote(self.line)

    def _fitted(self, cells: list[str]) -> list[str]:
        """The cells, if there are as many as the header has."""
        names, spare = self.layout.names, self.layout.spare_cell
        if spare and len(cells) == len(names) - 1:
            return [*cells, ""]
        if len(cells) == len(names) and not (spare and cells[-1].strip()):
            return cells
        cure = "Add the missing cells."
        if len(cells) >= len(names):
            cure = (
                f"Put quotes around a cell that holds {self.layout.delimiter!r}, "
                "or set delimiter and decimal."
            )
        detail = f"{len(cells)} cells, but the header has {len(names) - spare}. {cure}"
        raise self._fault(
            "ambiguous-table", detail, self.line, min(len(cells), len(names) - 1 - spare)
        )

    def _convert(self, rows: list[list[str]], lines: list[int]) -> Read:
        self.mark = self.mark or self._evident_mark(rows)
        columns = []
        for column, at in zip(self.query.columns, self.layout.positions, strict=True):
            if column.is_label:
                columns.append(pa.array([row[at] for row in rows], pa.string()))
            else:
                cells = [numbers.tidy(row[at]) for row in rows]
                columns.append(pa.array(self._numbers(cells, lines, at)))
        return Piece(columns, array("q", lines)), rows[-FOOTER_ROWS:]

    def _numbers(self, cells: list[str], lines: list[int], at: int) -> Floats:
        mark = self.mark or "."
        suspect = [numbers.OTHER_MARK[mark]] if self.mark else list(numbers.OTHER_MARK)
        if not self.query.dialect.decimal and any(sign in "".join(cells) for sign in suspect):
            if any(numbers.proves_thousands(cell, mark) for cell in cells):
                self.grouped_columns.add(at)
            for cell, line in zip(cells, lines, strict=True):
                is_suspect = at not in self.grouped_columns and any(s in cell for s in suspect)
                if is_suspect and numbers.reads_either_way(cell):
                    detail = (
                        f"the mark in {quoted(cell)} may be a decimal mark or a thousands mark. "
                        'Set decimal to "." or ",".'
                    )
                    raise self._fault("ambiguous-table", detail, line, at)
        values = [numbers.parse(cell, mark) for cell in cells]
        if None in values:
            row = values.index(None)
            cure = "Write a plain number, or leave the cell empty."
            if numbers.parse(cells[row], numbers.OTHER_MARK[mark]) is not None:
                cure = (
                    f"The decimal mark is {mark!r} here. Use one mark throughout, or set decimal."
                )
            detail = f"{quoted(cells[row])} is not a number. {cure}"
            raise self._fault("invalid-value", detail, lines[row], at)
        return np.array(values, dtype=np.float64)

    def _evident_mark(self, rows: Sequence[list[str]]) -> str | None:
        return numbers.evident_mark(rows, self.numeric_positions, self.layout.delimiter)

    def _broken_quote(self, line: int) -> SqerrError:
        detail = (
            "a quoted cell does not end at a delimiter, or a cell is over 4 MiB. "
            'Close its quote, and write a quote inside it as "".'
        )
        return problems("ambiguous-table", [Fault("", detail, line=line)])

    def _fault(self, code: str, detail: str, line: int, position: int) -> SqerrError:
        wanted = zip(self.query.columns, self.layout.positions, strict=True)
        pointer = next((f"/{column.field}" for column, at in wanted if at == position), "")
        name = self.layout.names[position] or str(position + 1)
        return problems(code, [Fault(pointer, detail, line=line, column=name)])
