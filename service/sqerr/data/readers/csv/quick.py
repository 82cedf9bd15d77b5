"""Read a chunk with pyarrow. Its answer stands only if every line became one row."""

import csv
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv

from sqerr.data.columns import Column
from sqerr.data.readers.chunks import arrow_buffer
from sqerr.data.readers.csv import numbers
from sqerr.data.readers.csv.layout import Layout, read_records
from sqerr.data.readers.csv.totals import FOOTER_ROWS

# The wanted columns, and the cells of the last few rows.
Found = tuple[list[Any], list[list[str]]]


def read_quickly(
    chunk: bytes, lines: int, layout: Layout, wanted: list[Column], mark: str | None
) -> Found | None:
    """None where the chunk needs a closer look."""
    # Until the decimal mark is known, only whole numbers are safe.
    number = pa.float64() if mark else pa.int64()
    kinds = [pa.string() if column.is_label else number for column in wanted]
    names = [str(position) for position in layout.positions]
    types = dict(zip(names, kinds, strict=True))
    if layout.spare_cell:
        types[str(len(layout.names) - 1)] = pa.null()
    if [types[name] for name in names] != kinds or (not mark and _has_hex(chunk)):
        return None
    try:
        table = pyarrow.csv.read_csv(
            arrow_buffer(chunk),
            pyarrow.csv.ReadOptions(
                column_names=[str(at) for at in range(len(layout.names))], block_size=2**20
            ),
            pyarrow.csv.ParseOptions(delimiter=layout.delimiter),
            pyarrow.csv.ConvertOptions(
                column_types=types,
                include_columns=list(types),
                null_values=numbers.MISSING,
                decimal_point=mark or ".",
            ),
        )
        if table.num_rows != lines or _has_hash_line(chunk, layout):
            return None
        last_cells = list(
            read_records(_last_lines(chunk, min(lines, FOOTER_ROWS)), layout.delimiter)
        )
    except (pa.ArrowInvalid, csv.Error):
        return None
    columns = [table[name] for name in names]
    numeric = [
        values for values, column in zip(columns, wanted, strict=True) if not column.is_label
    ]
    is_ragged = {len(cells) for cells in last_cells} != {len(layout.names)}
    if is_ragged or _may_have_empty_rows(numeric) or any(map(_kept_quotes, columns)):
        return None
    return columns, last_cells


def _may_have_empty_rows(numeric: list[Any]) -> bool:
    if not all(column.null_count for column in numeric):
        return False
    return bool(np.logical_and.reduce([c.is_null().to_numpy() for c in numeric]).any())


def _last_lines(chunk: bytes, count: int) -> list[str]:
    size = 1024
    while len(lines := chunk[-size:].splitlines()) <= count and size < len(chunk):
        size *= 8
    return [line.decode() for line in lines[-count:]]


def _has_hash_line(chunk: bytes, layout: Layout) -> bool:
    if b"#" not in chunk:
        return False
    marks = [sign for sign in ("# ", "#") if layout.is_commented_out(sign)]
    return any(
        chunk.startswith(m) or b"\n" + m in chunk or b"\r" + m in chunk
        for m in map(str.encode, marks)
    )


def _has_hex(chunk: bytes) -> bool:
    """pyarrow reads 0x1F as an integer."""
    return any(letter in chunk and b"0" + letter in chunk for letter in (b"x", b"X"))


def _kept_quotes(column: Any) -> bool:
    """pyarrow keeps the quotes of `1, "a"` as part of the label."""
    if not pa.types.is_string(column.type):
        return False
    return any(
        b'"' in (piece.buffers()[2] or pa.py_buffer(b"")).to_pybytes() for piece in column.chunks
    )
