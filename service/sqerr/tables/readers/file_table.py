"""A file as a table, with the columns that its folders' names add."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import pyarrow as pa

from sqerr.errors import naming_source, rewording
from sqerr.schema.limits import Budget
from sqerr.tables import readers
from sqerr.tables.columns import folded, has_column
from sqerr.tables.places import locate_in
from sqerr.tables.query import TableQuery
from sqerr.tables.storage.sources import Source
from sqerr.tables.table import Block, Table

# Each part of a Parquet file parses the whole footer, so tiny row groups go in bundles.
_MOST_PARTS_OF_A_FILE = 256


@dataclass(frozen=True)
class FileTable:
    source: Source
    name: str | None = None
    size: int = 0
    partitions: Mapping[str, str | None] = field(default_factory=dict)
    first_row: int = 0  # of a part, in its file

    def column_names(self, query: TableQuery, budget: Budget) -> list[str]:
        """The query's columns help to find a header."""
        with self._naming_it():
            stored = readers.column_names(self.source, self._without_partitions(query), budget)
        return stored + [key for key in self.partitions if not has_column(key, stored)]

    def blocks(self, query: TableQuery, budget: Budget) -> Iterator[Block]:
        streams: list[Any] = []
        row = self.first_row
        done = 0
        with self._naming_it():
            constants = self._constants(query, budget)
            stored = [column for column in query.columns if column.name not in constants]
            source = replace(self.source, on_open=streams.append)
            for piece in readers.read_pieces(source, replace(query, columns=stored), budget):
                if piece.totals:
                    query.dropped_totals[self.name] = piece.totals
                rows = len(piece.columns[0])
                read = iter(piece.columns)
                columns = [
                    pa.repeat(constants[column.name], rows)
                    if column.name in constants
                    else next(read)
                    for column in query.columns
                ]
                position = done if streams[-1].closed else max(streams[-1].tell(), done)
                locate = partial(locate_in, self.name, row, piece.lines)
                yield Block(columns, locate, size=position - done)
                row += rows
                done = position

    def split(self) -> list["FileTable"]:
        """Parts that can be read side by side: a Parquet file's row groups, or the whole file."""
        if self.source.format != "parquet" or self.source.is_gzipped:
            return [self]
        from sqerr.tables.readers.parquet import row_group_sizes

        with self._naming_it():
            sizes = row_group_sizes(self.source)
        if len(sizes) < 2:
            return [self]
        bundle = math.ceil(len(sizes) / _MOST_PARTS_OF_A_FILE)
        parts = []
        for start in range(0, len(sizes), bundle):
            groups = range(len(sizes))[start : start + bundle]
            part = replace(
                self,
                source=replace(self.source, row_groups=groups),
                size=self.size * len(groups) // len(sizes),
                first_row=sum(sizes[:start]),
            )
            parts.append(part)
        return parts

    def _constants(self, query: TableQuery, budget: Budget) -> dict[str, Any]:
        """The wanted columns that only the folder names hold, each with its value."""
        values = {folded(key): value for key, value in self.partitions.items()}
        wanted = [column for column in query.columns if folded(column.name) in values]
        if not wanted or len(wanted) == len(query.columns):
            return {}
        stored = readers.column_names(self.source, self._without_partitions(query), budget)
        return {
            column.name: _scalar(values[folded(column.name)], is_label=column.is_label)
            for column in wanted
            if not has_column(column.name, stored)
        }

    def _without_partitions(self, query: TableQuery) -> TableQuery:
        keys = set(map(folded, self.partitions))
        return replace(query, columns=[c for c in query.columns if folded(c.name) not in keys])

    def _naming_it(self) -> rewording:
        return naming_source(self.name)


def as_parts(tables: Sequence[Table]) -> Sequence[Table]:
    """Return the files of one table, with those of JSON read as parts of one whole.

    Spark names its JSON Lines .json, however few lines a part has. It writes empty parts, and
    leaves out a key whose value is null, even if that is so throughout a part.
    """
    sources = {
        at: table.source
        for at, table in enumerate(tables)
        if isinstance(table, FileTable) and table.source.format in ("json", "jsonl")
    }
    if len(sources) < 2:
        return tables
    from sqerr.tables.readers.jsonl import Parts

    for at, source in sources.items():
        with naming_source(tables[at].name):
            sources[at] = replace(source, format="jsonl") if source.holds_a_request() else source
    parts = Parts({tables[at].name: source for at, source in sources.items()})
    return [
        replace(table, source=replace(sources[at], keys_of_all_parts=parts.keys))
        if isinstance(table, FileTable) and at in sources
        else table
        for at, table in enumerate(tables)
    ]


def _scalar(text: str | None, *, is_label: bool) -> Any:
    """Text that is no number stays text, and is refused as any column of text would be."""
    value = pa.scalar(text, pa.string())
    try:
        return value if is_label else value.cast(pa.float64())
    except pa.ArrowInvalid:
        return value
