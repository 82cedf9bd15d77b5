"""One reader for each format: a module with `read_pieces` and `read_schema`."""

from collections.abc import Iterator
from importlib import import_module
from types import ModuleType

from sqerr.tables.columns import Piece
from sqerr.tables.query import TableQuery
from sqerr.tables.schemas import Schema
from sqerr.tables.storage.sources import Format, Source

_MODULES: dict[Format, str] = {
    "csv": "csv.reader",
    "tsv": "csv.reader",
    "json": "jsonl",
    "jsonl": "jsonl",
    "parquet": "parquet",
    "arrow": "arrow",
}


def read_pieces(source: Source, query: TableQuery) -> Iterator[Piece]:
    """Yield the query's columns. A source of the format `json` is an array of records."""
    pieces: Iterator[Piece] = _reader(source).read_pieces(source, query)
    return pieces


def read_schema(source: Source, query: TableQuery) -> Schema:
    """Return the source's schema, from its metadata or its first rows. Nothing is spent."""
    schema: Schema = _reader(source).read_schema(source, query)
    return schema


def _reader(source: Source) -> ModuleType:
    # Imported on demand, because each reader loads its own part of pyarrow.
    return import_module(f"{__name__}.{_MODULES[source.format]}")
