"""The one interface of files, frames and joins."""

from collections.abc import Iterator
from typing import Any, NamedTuple, Protocol

from sqerr.schema.limits import Budget
from sqerr.tables.places import Locate, shifted
from sqerr.tables.query import TableQuery


class Block(NamedTuple):
    """Consecutive rows of the wanted columns, as Arrow arrays in the order of the query."""

    columns: list[Any]
    locate: Locate
    size: int = 0  # the bytes of its file that it took

    @property
    def rows(self) -> int:
        return len(self.columns[0])

    def split(self, rows: int) -> Iterator["Block"]:
        """Blocks of at most that many rows. There is always one."""
        if self.rows <= rows:
            yield self
            return
        for start in range(0, self.rows, rows):
            columns = [column[start : start + rows] for column in self.columns]
            yield Block(columns, shifted(self.locate, start), 0 if start else self.size)


class Table(Protocol):
    @property
    def name(self) -> str | None: ...

    def column_names(self, query: TableQuery, budget: Budget) -> list[str]: ...

    def blocks(self, query: TableQuery, budget: Budget) -> Iterator[Block]: ...
