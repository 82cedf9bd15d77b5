"""A file as a table, with the columns that its folders' names add."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import pyarrow as pa

from sqerr.errors import naming_source
from sqerr.tables import readers
from sqerr.tables.columns import has_column, normalized
from sqerr.tables.found import Found
from sqerr.tables.places import locate_in
from sqerr.tables.query import TableQuery
from sqerr.tables.schemas import ColumnKind, Schema, kind_of_texts
from sqerr.tables.storage.sources import Source
from sqerr.tables.table import Block, Table
from sqerr.tables.word_cells import without_words

# Each part of a Parquet file parses the whole footer, so tiny row groups go in bundles.
_MOST_PARTS_OF_A_FILE = 256


@dataclass(frozen=True)
class FileTable:
    """A file is a table, and so are some row groups of one."""

    source: Source
    name: str | None = None
    size: int = 0
    partitions: Mapping[str, str | None] = field(default_factory=dict)
    first_row: int = 0  # of a part, in its file

    def schema(self, query: TableQuery) -> Schema:
        """Return the stored columns, and then those that only its folders name."""
        stored = self._stored_schema(query)
        added = {k: v for k, v in self.partitions.items() if not has_column(k, stored.names)}

        def kind_of(name: str) -> ColumnKind:
            with naming_source(self.name):
                return kind_of_texts([added[name]]) if name in added else stored.kind_of(name)

        schema = Schema([*stored.names, *added], kind_of)
        return schema.with_index_named() if query.names_index else schema

    def blocks(self, query: TableQuery) -> Iterator[Block]:
        """Yield a block for each piece that the format's reader gives."""
        streams: list[Any] = []
        row = self.first_row
        done = 0
        with naming_source(self.name):
            constants = self._constants(query)
            stored = [column for column in query.columns if column.name not in constants]
            if not stored:  # any column tells the number of rows
                any_name = next(filter(None, self._stored_schema(query).names))
                stored = [query.columns[0]._replace(name=any_name, is_label=True)]
            source = replace(self.source, on_open=streams.append)
            for piece in readers.read_pieces(source, query.asking_for(stored)):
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
                found = Found(totals=tuple((self.name, line) for line in piece.totals))
                yield without_words(Block(columns, locate, position - done, found), query)
                row += rows
                done = position

    def split(self) -> list["FileTable"]:
        """Return parts to read side by side: a Parquet file's row groups, or the whole file."""
        if self.source.format != "parquet" or self.source.is_gzipped:
            return [self]
        from sqerr.tables.readers.parquet import row_group_sizes

        with naming_source(self.name):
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

    def _constants(self, query: TableQuery) -> dict[str, Any]:
        """The wanted columns that only the folder names hold, each with its value.

        A column that nobody named is blank in a file that lacks it.
        """
        values: dict[str, str | None] = {
            normalized(c.name): None for c in query.columns if c.is_spare
        }
        values |= {normalized(key): value for key, value in self.partitions.items()}
        wanted = [column for column in query.columns if normalized(column.name) in values]
        if not wanted:
            return {}
        stored = {*map(normalized, self._stored_schema(query).names)}
        named = {normalized(c.name) for c in query.columns if not c.is_spare}
        return {
            column.name: _scalar(values[key], is_label=column.is_label)
            for column in wanted
            if (key := normalized(column.name)) not in stored
            and (key not in named or has_column(column.name, self.partitions))
        }

    def _stored_schema(self, query: TableQuery) -> Schema:
        stored = (
            c for c in query.columns if not (c.is_spare or has_column(c.name, self.partitions))
        )
        with naming_source(self.name):
            return readers.read_schema(self.source, query.asking_for(stored))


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
    from sqerr.tables.readers.jsonl import JsonParts

    for at, source in sources.items():
        with naming_source(tables[at].name):
            sources[at] = replace(source, format="jsonl") if source.holds_a_request() else source
    parts = JsonParts({tables[at].name: source for at, source in sources.items()})
    return [
        replace(table, source=replace(sources[at], keys_of_all_parts=parts.keys))
        if isinstance(table, FileTable) and at in sources
        else table
        for at, table in enumerate(tables)
    ]


def _scalar(text: str | None, *, is_label: bool) -> Any:
    """Return a folder's value. Text that is no number stays text, to be refused later."""
    value = pa.scalar(text, pa.string())
    try:
        return value if is_label else value.cast(pa.float64())
    except pa.ArrowInvalid:
        return value
