"""The rows of a table that meet the conditions of `where`."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from sqerr.errors import SqerrError, listed, problem, quoted, rewording
from sqerr.numerics.arrays import Bools, Ints
from sqerr.numerics.checkpoints import checkpoint
from sqerr.schema.labels import Labels
from sqerr.schema.labels.conditions import Condition, is_date, meets
from sqerr.schema.labels.dates import OpenDates
from sqerr.schema.labels.measures import add_open_dates, are_dates
from sqerr.tables.columns import Column, normalized
from sqerr.tables.places import Locate, Place
from sqerr.tables.query import TableQuery
from sqerr.tables.schemas import Schema
from sqerr.tables.table import Block, Table

_VALUES_SHOWN = 12
_VALUES_KEPT = 1_000


@dataclass(frozen=True)
class Where:
    """These are conditions by column, with the format of each column's open dates."""

    conditions: Mapping[str, Sequence[Condition]]
    day_formats: Mapping[str, str | None]

    @classmethod
    def of(
        cls, conditions: Sequence[Condition], tables: Sequence[Table], query: TableQuery
    ) -> "Where":
        """Return the conditions for tables that are read one after the other."""
        names: dict[str, str] = {}
        by_column: dict[str, list[Condition]] = {}
        for each in conditions:
            name = names.setdefault(normalized(each.column), each.column)
            by_column.setdefault(name, []).append(each)
        formats = {
            name: _day_format(name, tables, query)
            for name, own in by_column.items()
            if any(is_date(each.value, query.time_format) for each in own)
        }
        return cls(by_column, formats)

    def select(self, table: Table) -> Table:
        """Return the table's rows that meet the conditions."""
        return Selection(table, self) if self.conditions else table

    def is_met(self, name: str, values: Any) -> Bools:
        """Return which of a column's values meet its conditions."""
        with rewording(lambda fault: replace(fault, pointer="/where")):
            return meets(Labels.of(values, ""), self.conditions[name], self.day_formats.get(name))

    def admits_blanks(self, name: str) -> bool:
        """Return whether a blank meets a column's conditions."""
        name = next(own for own in self.conditions if normalized(own) == normalized(name))
        return bool(self.is_met(name, [None])[0])

    def refusal(self, tables: Sequence[Table], query: TableQuery) -> SqerrError:
        """Return the error for conditions that no row meets, with the values that were seen."""
        seen: dict[str, dict[str, None]] = {name: {} for name in self.conditions}
        unmet = set(seen)
        for table in tables:
            for block in table.blocks(query.asking_for(map(_column, seen))):
                checkpoint()
                for (name, texts), values in zip(seen.items(), block.columns, strict=True):
                    if len(texts) < _VALUES_KEPT:
                        found = Labels.of(values, "/where").names[:_VALUES_KEPT].to_pylist()
                        texts |= dict.fromkeys(text or "" for text in found)
                    if self.is_met(name, values).any():
                        unmet.discard(name)
        shown = " ".join(
            f"{quoted(name)} has {listed(list(texts), _VALUES_SHOWN) or 'no values'}."
            for name, texts in seen.items()
            if name in unmet or not unmet
        )
        return problem("no-rows", f"no row meets all the conditions. {shown} Change one.", "/where")


@dataclass(frozen=True)
class Selection:
    """A selection has those rows of a table that meet the conditions, or else all the others."""

    table: Table
    where: Where
    is_inverse: bool = False

    @property
    def name(self) -> str | None:
        """Return the name of the table."""
        return self.table.name

    def schema(self, query: TableQuery) -> Schema:
        """Return the schema of the table."""
        return self.table.schema(query)

    def blocks(self, query: TableQuery) -> Iterator[Block]:
        """Yield what is left of each block, which may be nothing."""
        # A column that is wanted as numbers is read once. A label would keep its thousands marks.
        wanted = [None if column.is_label else column.name for column in query.columns]
        added = [name for name in self.where.conditions if name not in wanted]
        positions = {name: [*wanted, *added].index(name) for name in self.where.conditions}
        for block in self.table.blocks(query.asking_for([*query.columns, *map(_column, added)])):
            checkpoint()
            tests = [self.where.is_met(name, block.columns[at]) for name, at in positions.items()]
            rows = np.flatnonzero(np.logical_and.reduce(tests) != self.is_inverse)
            columns = [_taken(column, rows) for column in block.columns[: len(wanted)]]
            yield Block(columns, partial(_locate, block.locate, rows), block.size)


def _taken(values: Any, rows: Ints) -> Any:
    if len(rows) == len(values):
        return values
    # Arrow cannot take from views, in which polars holds its text.
    return (values.cast(pa.large_string()) if values.type == pa.string_view() else values).take(
        rows
    )


def _locate(locate: Locate, rows: Ints, row: int, column: str | None) -> Place:
    return locate(int(rows[row]), column)


def _column(name: str) -> Column:
    return Column("where", name, is_label=True, is_named=True, role="condition")


def _day_format(name: str, tables: Sequence[Table], query: TableQuery) -> str | None:
    """Return the format of a column's open dates. Only a table that starts with some is read on."""
    dates = OpenDates()
    for table in tables:
        for block in table.blocks(query.asking_for([_column(name)])):
            checkpoint()
            labels = Labels.of(block.columns[0], "/where")
            if labels.is_blank().all():
                continue
            if pattern := query.time_format:  # it is not meant for a column of plain numbers
                return (
                    pattern if are_dates(labels.distinct_values[1], pattern).mean() >= 0.5 else None
                )
            if not add_open_dates(dates, labels.column):
                break
    return dates.format("/where")
