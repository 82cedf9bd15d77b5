"""Split rows into the wanted columns, with pyarrow."""

import csv
import io
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import pyarrow as pa
import pyarrow.csv

from sqerr.tables.readers.chunks import arrow_buffer
from sqerr.tables.readers.csv import numbers
from sqerr.tables.readers.csv.layout import CsvLayout
from sqerr.tables.readers.csv.quotes import broken_quote
from sqerr.tables.readers.csv.rows import RawRows


def parse(rows: RawRows, layout: CsvLayout, mark: str | None) -> list[Any]:
    """Return the wanted columns. Numbers stay text unless all are plain under this mark.

    It changes nothing, so it can run ahead on another thread.
    """
    for types in _types_to_try(rows, layout, mark):
        with suppress(pa.ArrowInvalid):
            columns = _read(rows.text, layout, types, mark)
            if len(columns[0]) == len(rows) and not any(map(_may_keep_quotes, columns)):
                return columns
    as_text = dict.fromkeys(layout.positions, pa.string())
    return _read(_rewritten(rows, layout), layout, as_text, mark)


def _types_to_try(rows: RawRows, layout: CsvLayout, mark: str | None) -> Iterator[dict[int, Any]]:
    as_text = dict.fromkeys(layout.positions, pa.string())
    if layout.has_spare_cell:
        as_text[len(layout.names) - 1] = pa.null()
    # Until the decimal mark is known, only whole numbers are safe. pyarrow takes 0x1F for one.
    if layout.plain_positions and (mark or not _has_hex(rows.text.to_pybytes())):
        yield as_text | dict.fromkeys(layout.plain_positions, pa.float64() if mark else pa.int64())
    yield as_text


def _read(text: Any, layout: CsvLayout, types: dict[int, Any], mark: str | None) -> list[Any]:
    table = pyarrow.csv.read_csv(
        text,
        pyarrow.csv.ReadOptions(
            column_names=[str(position) for position in range(len(layout.names))],
            block_size=len(text) + 1,
            use_threads=False,
        ),
        pyarrow.csv.ParseOptions(delimiter=layout.delimiter, newlines_in_values=True),
        pyarrow.csv.ConvertOptions(
            column_types={str(position): kind for position, kind in types.items()},
            include_columns=[str(position) for position in types],
            null_values=[*numbers.MISSING, *layout.missing_words],
            decimal_point=mark or ".",
        ),
    )
    columns = (table[str(position)] for position in layout.positions)
    return [c.chunk(0) if c.num_chunks == 1 else c.combine_chunks() for c in columns]


def _rewritten(rows: RawRows, layout: CsvLayout) -> Any:
    """Rewrite rows that pyarrow cannot read as plain CSV, or refuse a ragged one by its line."""
    text = io.StringIO()
    writer = csv.writer(text, delimiter=layout.delimiter, quoting=csv.QUOTE_ALL)
    for row, line in enumerate(rows.lines):
        try:
            writer.writerow(_fitted(rows.cells(row, layout.delimiter), layout, line))
        except csv.Error:
            raise broken_quote(line) from None
    return arrow_buffer(text.getvalue().encode())


def _fitted(cells: list[str], layout: CsvLayout, line: int) -> list[str]:
    """Return the cells, or refuse a row that has more or fewer than the header."""
    width = len(layout.names) - layout.has_spare_cell
    has_spare_cell = layout.has_spare_cell and len(cells) == width + 1 and not cells[-1].strip()
    if len(cells) == width or has_spare_cell:
        return cells[:width] + [""] * layout.has_spare_cell
    cure = "Add the missing cells."
    if any("\\" in cell for cell in cells) and any('"' in cell for cell in cells):
        cure = 'Write a quote inside a cell as "", not \\". In Spark, set the option escape to ".'
    elif len(cells) > width:
        cure = (
            f"Put quotes around a cell that holds {layout.delimiter!r}, "
            "or set `delimiter` and `decimal`."
        )
    detail = f"{len(cells)} cells, but the header has {width}. {cure}"
    raise layout.refusal("ambiguous-table", detail, line, min(len(cells), width - 1))


def _has_hex(text: bytes) -> bool:
    return any(letter in text and b"0" + letter in text for letter in (b"x", b"X"))


def _may_keep_quotes(column: Any) -> bool:
    """pyarrow takes the quotes of `1, "a"` for a part of the cell."""
    if column.type != pa.string() or b'"' not in bytes(column.buffers()[2] or b""):
        return False
    import pyarrow.compute as pc

    return bool(pc.any(pc.match_substring_regex(column, '^ +"')).as_py())
