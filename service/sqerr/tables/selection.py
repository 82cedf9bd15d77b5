"""The rows of a table that meet the conditions of `where`."""

import operator
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from itertools import chain, takewhile
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from sqerr.errors import InvalidInputError, SqerrError, listed, problem, quoted, rewording
from sqerr.numerics.arrays import Bools, Ints
from sqerr.numerics.checkpoints import checkpoint
from sqerr.schema.labels import Labels
from sqerr.schema.labels.comparing import Written
from sqerr.schema.labels.conditions import Clause, Condition, Outcome, outcome_of
from sqerr.schema.labels.measures import are_dates, find_day_formats, has_open_dates
from sqerr.tables.columns import Column, normalized
from sqerr.tables.found import Excluded, Found
from sqerr.tables.places import Locate, Place
from sqerr.tables.query import TableQuery
from sqerr.tables.schemas import Schema
from sqerr.tables.table import Block, Table

_VALUES_SHOWN = 12
_VALUES_KEPT = 1_000


class Tested(NamedTuple):
    """This is a block with all its rows, and which of them meet each clause."""

    block: Block  # what it has found includes the counts of the others
    outcomes: Sequence[Outcome]  # of each column that has conditions

    @property
    def clauses(self) -> list[Clause]:
        """Return the clauses of all the columns."""
        return [clause for each in self.outcomes for clause in each.meeting]

    def kept(self) -> Block:
        """Return the rows that meet all the clauses."""
        return _taken(self.block, self._is_kept()) if self.outcomes else self.block

    def others(self) -> Block:
        """Return the other rows, with a further column of booleans for each clause."""
        meeting = (
            each.by_row(is_met) for each in self.outcomes for is_met in each.meeting.values()
        )
        columns = [*self.block.columns, *map(pa.array, meeting)]
        return _taken(Block(columns, self.block.locate), ~self._is_kept())

    def _is_kept(self) -> Bools:
        return reduce(operator.and_, map(Outcome.meeting_all, self.outcomes))


@dataclass(frozen=True)
class Where:
    """These are conditions by column, with their values as that column's format reads them."""

    conditions: Mapping[str, Sequence[Condition]]
    written: Mapping[str, Written]

    @classmethod
    def of(
        cls,
        conditions: Sequence[Condition],
        tables: Sequence[Table],
        query: TableQuery,
        own_names: Mapping[str, str] | None = None,
    ) -> "Where":
        """Return the conditions for tables that are read one after the other.

        `own_names` has the tables' name for any column that a condition calls by another.
        """
        names: dict[str, str] = {}
        by_column: dict[str, list[Condition]] = {}
        for each in conditions:
            name = (own_names or {}).get(each.column, each.column)
            by_column.setdefault(names.setdefault(normalized(name), name), []).append(each)
        written = {}
        for name, own in by_column.items():
            values = [each.value for each in own]
            written[name] = Written(values, query.time_format)
            day_format = _day_format(name, own, tables, query) if written[name].dates else None
            if day_format != query.time_format:
                written[name] = Written(values, day_format)
        return cls(by_column, written)

    def select(self, table: Table) -> Table:
        """Return the table's rows that meet the conditions."""
        return Selection(table, self) if self.conditions else table

    def tested(self, table: Table, query: TableQuery) -> Iterator[Tested]:
        """Yield each of the table's blocks, with the outcome of the conditions."""
        # A column that is wanted as numbers is read once. A label would keep its thousands marks.
        wanted = [None if column.is_label else column.name for column in query.columns]
        added = [name for name in self.conditions if name not in wanted]
        positions = {name: [*wanted, *added].index(name) for name in self.conditions}
        for block in table.blocks(query.asking_for([*query.columns, *map(_column, added)])):
            checkpoint()
            outcomes = [self._outcome(name, block.columns[at]) for name, at in positions.items()]
            failing = {c: Excluded(n) for each in outcomes for c, n in each.failing().items()}
            doubts = {key: doubt for each in outcomes for key, doubt in each.doubts.items()}
            found = block.found + Found(failing, doubts)
            yield Tested(
                block._replace(columns=block.columns[: len(wanted)], found=found), outcomes
            )

    def met_by_a_blank(self, name: str) -> dict[Clause, bool]:
        """Return whether a blank meets each of a column's clauses."""
        name = next(own for own in self.conditions if normalized(own) == normalized(name))
        meeting = self._outcome(name, [None]).meeting
        return {clause: bool(is_met[0]) for clause, is_met in meeting.items()}

    def _outcome(self, name: str, values: Any) -> Outcome:
        with rewording(lambda fault: replace(fault, pointer="/where")):
            labels = Labels.of(values, "")
            return outcome_of(labels, self.conditions[name], self.written[name])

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
                    if self._outcome(name, values).meeting_all().any():
                        unmet.discard(name)
        shown = " ".join(
            f"{quoted(name)} has {listed(list(texts), _VALUES_SHOWN) or 'no values'}."
            for name, texts in seen.items()
            if name in unmet or not unmet
        )
        return problem("no-rows", f"no row meets all the conditions. {shown} Change one.", "/where")


@dataclass(frozen=True)
class Selection:
    """A selection has those rows of a table that meet the conditions."""

    table: Table
    where: Where

    @property
    def name(self) -> str | None:
        """Return the name of the table."""
        return self.table.name

    def schema(self, query: TableQuery) -> Schema:
        """Return the schema of the table."""
        return self.table.schema(query)

    def blocks(self, query: TableQuery) -> Iterator[Block]:
        """Yield what is left of each block, which may be nothing."""
        return (tested.kept() for tested in self.where.tested(self.table, query))


def _taken(block: Block, is_chosen: Bools) -> Block:
    if is_chosen.all():
        return block
    rows = np.flatnonzero(is_chosen)
    # Arrow cannot take from views, in which polars holds its text.
    columns = [
        c.cast(pa.large_string()) if c.type == pa.string_view() else c for c in block.columns
    ]
    locate = partial(_locate, block.locate, rows)
    return block._replace(columns=[column.take(rows) for column in columns], locate=locate)


def _locate(locate: Locate, rows: Ints, row: int, column: str | None) -> Place:
    return locate(int(rows[row]), column)


def _column(name: str) -> Column:
    return Column("where", name, is_label=True, is_named=True, role="condition")


def _encoded(labels: Labels) -> Any:
    """Return the column in a form in which each distinct text is looked at once."""
    if labels.column.type != pa.string():
        return labels.column
    return pa.chunked_array([pa.DictionaryArray.from_arrays(*labels.distinct_values)])


def _day_format(
    name: str, conditions: Sequence[Condition], tables: Sequence[Table], query: TableQuery
) -> str | None:
    """Return the format of a column's open dates. Only a table that starts with some is read on."""

    def pieces(table: Table) -> Iterator[Labels]:
        for block in table.blocks(query.asking_for([_column(name)])):
            checkpoint()
            labels = Labels.of(block.columns[0], "/where")
            if not all(some.is_blank().all() for some in (labels[:1], labels)):
                yield labels

    if pattern := query.time_format:  # it is not meant for a column of plain numbers
        first = next(chain.from_iterable(map(pieces, tables)), None)
        is_dated = first and are_dates(first.distinct_values[1], pattern).mean() >= 0.5
        return pattern if is_dated else None
    opened = (takewhile(has_open_dates, map(_encoded, pieces(table))) for table in tables)
    try:
        return find_day_formats(("/where", c) for c in chain.from_iterable(opened)).get("/where")
    except InvalidInputError:
        if all(each.value.isdigit() and each.sign in ("=", "!=") for each in conditions):
            return None  # digits are equal or not, whatever they stand for
        raise
