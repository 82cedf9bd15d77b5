"""The one interface of files, frames and joins.

A step, such as a join, takes tables and is a table again. It answers `schema` from theirs, and
`blocks` by asking them for the columns that it needs.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from sqerr.tables.found import NOTHING, Found
from sqerr.tables.places import Locate, shifted
from sqerr.tables.query import TableQuery
from sqerr.tables.schemas import Schema


class Block(NamedTuple):
    """A block holds consecutive rows of the query's columns, as Arrow arrays in its order."""

    columns: list[Any]
    locate: Locate
    size: int = 0  # the bytes of its file that it took
    found: Found = NOTHING  # in reading it, and no earlier block

    @property
    def rows(self) -> int:
        """Return the number of rows."""
        return len(self.columns[0])

    def split(self, rows: int) -> Iterator["Block"]:
        """Yield blocks of at most that many rows. There is always one."""
        if self.rows <= rows:
            yield self
            return
        for start in range(0, self.rows, rows):
            columns = [column[start : start + rows] for column in self.columns]
            yield (
                Block(columns, shifted(self.locate, start))
                if start
                else self._replace(columns=columns)
            )


class Table(Protocol):
    """A table has named columns, and can be read any number of times."""

    @property
    def name(self) -> str | None:
        """Return what an error calls the table: its file, if it is one."""

    def schema(self, query: TableQuery) -> Schema:
        """Return all its columns. The query's columns help to find a header, but need not exist."""

    def blocks(self, query: TableQuery) -> Iterator[Block]:
        """Yield all its rows in order, with the query's columns."""


@dataclass(frozen=True)
class Concatenation:
    """Several tables are read one after the other, and have the schema of the first."""

    tables: Sequence[Table]

    @property
    def name(self) -> str | None:
        """Return the name of the only table, or None if there are several."""
        return self.tables[0].name if len(self.tables) == 1 else None

    def schema(self, query: TableQuery) -> Schema:
        """Return the schema of the first table."""
        return self.tables[0].schema(query)

    def blocks(self, query: TableQuery) -> Iterator[Block]:
        """Yield the rows of each table in turn."""
        for table in self.tables:
            yield from table.blocks(query)
