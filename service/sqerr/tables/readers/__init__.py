"""One reader for each format. Each yields the wanted columns, a piece at a time."""

from collections.abc import Iterator
from importlib import import_module
from typing import Protocol, cast

from sqerr.schema.limits import Budget
from sqerr.tables.columns import Piece
from sqerr.tables.query import TableQuery
from sqerr.tables.storage.sources import Format, Source

_MODULES: dict[Format, str] = {
    "csv": "csv.reader",
    "tsv": "csv.reader",
    "json": "jsonl",
    "jsonl": "jsonl",
    "parquet": "parquet",
    "arrow": "arrow",
}


class _Reader(Protocol):
    """What each of those modules offers."""

    def read_pieces(self, source: Source, query: TableQuery, budget: Budget) -> Iterator[Piece]: ...

    def column_names(self, source: Source, query: TableQuery, budget: Budget) -> list[str]: ...


def read_pieces(source: Source, query: TableQuery, budget: Budget) -> Iterator[Piece]:
    """A source of the format `json` is an array of records."""
    return _reader(source).read_pieces(source, query, budget)


def column_names(source: Source, query: TableQuery, budget: Budget | None = None) -> list[str]:
    """The names of a table's columns, with `a.b` for nested fields. Nothing is spent.

    The query's columns help to find a CSV's header. It is no error here if one is absent.
    """
    return _reader(source).column_names(source, query, budget or Budget())


def _reader(source: Source) -> _Reader:
    # Imported on demand, because each reader loads its own part of pyarrow.
    return cast(_Reader, import_module(f"{__name__}.{_MODULES[source.format]}"))
