"""One reader for each format. Each yields the wanted columns, a piece at a time."""

from collections.abc import Iterator

from sqerr.data.query import TableQuery
from sqerr.data.source import Piece, Source
from sqerr.schema.limits import Budget


def read_pieces(source: Source, query: TableQuery, budget: Budget) -> Iterator[Piece]:
    # Each reader loads its own part of pyarrow.
    if source.format == "parquet":
        from sqerr.data.readers.parquet import read_parquet as read
    elif source.format == "arrow":
        from sqerr.data.readers.arrow import read_arrow as read
    elif source.format == "jsonl":
        from sqerr.data.readers.jsonl import read_jsonl as read
    else:
        from sqerr.data.readers.csv.reader import read_csv as read
    return read(source, query, budget)
