"""Read CSV a chunk at a time: into rows, those into columns, and those into numbers."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from functools import cache
from itertools import chain

from sqerr.errors import problem
from sqerr.tables.columns import Piece, has_column
from sqerr.tables.query import TableQuery
from sqerr.tables.readers import chunks
from sqerr.tables.readers.csv.converter import Converter
from sqerr.tables.readers.csv.footer import ParsedRows, without_totals
from sqerr.tables.readers.csv.layout import find_layout, header_names
from sqerr.tables.readers.csv.parser import parse
from sqerr.tables.readers.csv.rows import data_rows
from sqerr.tables.schemas import Schema, kind_of_texts
from sqerr.tables.storage.sources import SAVE_AS_CSV, Source
from sqerr.tables.threads import map_in_order

_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def read_pieces(source: Source, query: TableQuery) -> Iterator[Piece]:
    """Yield the query's columns, a chunk of rows at a time."""
    with source.open_text() as stream:
        texts = chunks.line_chunks(stream, chunks.CHUNK_BYTES)
        head = _head(texts)
        added = _added_header(head, source, query)
        layout = find_layout(head := added + head, query, _usual_delimiter(source))
        layout = replace(layout, body_line=layout.body_line - bool(added))
        converter = Converter(layout, query)
        body = data_rows(chain([head[layout.body_start :]], texts), layout, query.budget)
        parsed = map_in_order(
            lambda rows: (rows, parse(rows, layout, converter.mark)),
            body,
            ahead=1,
            frugal=query.budget.is_limited,
        )
        with closing(parsed):
            read = (
                ParsedRows(rows, converter.convert(columns, rows.lines)) for rows, columns in parsed
            )
            yield from without_totals(read, layout, query.dialect.totals)


def read_schema(source: Source, query: TableQuery) -> Schema:
    """Return the header's names, with the kinds that the first rows show."""
    with source.open_text() as stream:
        head = _head(chunks.line_chunks(stream, chunks.CHUNK_BYTES))
        head = _added_header(head, source, query) + head
        names = header_names(head, query, _usual_delimiter(source))
    present = query.asking_for(c for c in query.columns if has_column(c.name, names))

    if query.names_index and not find_layout(head, present, _usual_delimiter(source)).names[0]:
        names = ["", *names]  # only the rows show that R has left out its row names' heading

    @cache
    def sample() -> dict[str, list[str]]:
        layout = find_layout(head, present, _usual_delimiter(source))
        return {name: [row[at] for row in layout.sample] for at, name in enumerate(layout.names)}

    # A mark before the header, such as #, heads no column.
    return Schema(
        names, lambda name: kind_of_texts(sample()[name]) if name in sample() else "other"
    )


def _head(texts: Iterator[bytes]) -> bytes:
    head = next(texts, b"")
    if len(head) < chunks.CHUNK_BYTES // 2:
        head += next(texts, b"")
    if head.startswith(_WORKBOOK_SIGNATURES):
        raise problem("unsupported-media-type", SAVE_AS_CSV)
    return head


def _added_header(head: bytes, source: Source, query: TableQuery) -> bytes:
    """Return the line that names a lone column, if the file starts with one number."""
    first = head[:100].splitlines()[0] if head else b""
    if source.lone_column is None or (b"," in first and query.dialect.decimal != ","):
        return b""
    try:
        float(first.replace(b",", b"."))
    except ValueError:
        return b""
    return b'"%s"\n' % source.lone_column.replace('"', '""').encode(errors="replace")


def _usual_delimiter(source: Source) -> str:
    return "\t" if source.format == "tsv" else ","
