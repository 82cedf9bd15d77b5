"""Anything with named columns: a file or a frame. A join of those is one too."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple, Protocol

import pyarrow as pa

from sqerr.errors import naming_source, rewording
from sqerr.schema.limits import Budget
from sqerr.tables import readers
from sqerr.tables.columns import find_columns, folded, has_column, pick_columns
from sqerr.tables.frames import Frame
from sqerr.tables.places import Locate, Place, shifted
from sqerr.tables.query import TableQuery
from sqerr.tables.source import Source

# Each part of a Parquet file parses the whole footer, so tiny row groups go in bundles.
_MOST_PARTS_OF_A_FILE = 256


class Stretch(NamedTuple):
    """Consecutive rows of the wanted columns, as Arrow arrays in the order of the query."""

    columns: list[Any]
    locate: Locate
    size: int = 0  # the bytes of its file that it took

    @property
    def rows(self) -> int:
        return len(self.columns[0])

    def split(self, rows: int) -> Iterator["Stretch"]:
        """Stretches of at most that many rows. There is always one."""
        if self.rows <= rows:
            yield self
            return
        for start in range(0, self.rows, rows):
            columns = [column[start : start + rows] for column in self.columns]
            yield Stretch(columns, shifted(self.locate, start), 0 if start else self.size)


class Table(Protocol):
    @property
    def name(self) -> str | None: ...

    def stretches(self, query: TableQuery, budget: Budget) -> Iterator[Stretch]: ...


@dataclass(frozen=True)
class FrameTable:
    frame: Frame
    name: str | None = None

    def column_names(self, query: TableQuery, budget: Budget) -> list[str]:
        return self.frame.names

    def stretches(self, query: TableQuery, budget: Budget) -> Iterator[Stretch]:
        names = self.frame.names
        holders = {c: [name for name in names if _holds(name, c.name)] for c in query.columns}
        with naming_source(self.name):
            # Only the wanted columns are converted, but an error should list them all.
            if not all(holders.values()):
                plain = [c for c in query.columns if has_column(c.name, names) or not holders[c]]
                find_columns(plain, names)
            table = self.frame.select([name for own in holders.values() for name in own])
            piece = pick_columns(query.columns, table)
        yield Stretch(piece.columns, partial(_locate, self.name, 0, None))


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

    def stretches(self, query: TableQuery, budget: Budget) -> Iterator[Stretch]:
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
                locate = partial(_locate, self.name, row, piece.lines)
                yield Stretch(columns, locate, size=position - done)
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


def as_parts(tables: Sequence[FileTable | FrameTable]) -> Sequence[FileTable | FrameTable]:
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


def _holds(stored: str, wanted: str) -> bool:
    """Whether a column is the wanted one, or may be a struct around it."""
    return f"{folded(wanted)}.".startswith(f"{folded(stored)}.")


def _scalar(text: str | None, *, is_label: bool) -> Any:
    """Text that is no number stays text, and is refused as any column of text would be."""
    value = pa.scalar(text, pa.string())
    try:
        return value if is_label else value.cast(pa.float64())
    except pa.ArrowInvalid:
        return value


def _locate(
    name: str | None, first_row: int, lines: Sequence[int] | None, row: int, column: str | None
) -> Place:
    return Place(name, first_row + row, None if lines is None else lines[row])
