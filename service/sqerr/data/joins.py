"""Several tables as one, matched by key. The first gives the rows, and their order."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from sqerr.core.arrays import Ints
from sqerr.data.columns import Column, has_column
from sqerr.data.floats import to_floats
from sqerr.data.keys import NO_MATCH, Keys, match_rows
from sqerr.data.places import Place, Places, pointer_of
from sqerr.data.query import TableQuery
from sqerr.data.tables import FileTable, FrameTable, Stretch
from sqerr.errors import listed, problem, quoted
from sqerr.schema.labels import Labels
from sqerr.schema.limits import BYTES_PER_VALUE, Budget


class Side(NamedTuple):
    """One table of a join. Its files are read one after the other."""

    name: str
    tables: Sequence[FileTable | FrameTable]


class _Read(NamedTuple):
    keys: Keys
    columns: dict[Column, Any]


@dataclass(frozen=True)
class JoinedTable:
    """The wanted columns of all sides are held in memory."""

    sides: Sequence[Side]
    name: None = None

    def stretches(self, query: TableQuery, budget: Budget) -> Iterator[Stretch]:
        keys = [Column("on", name, is_label=True, is_named=True) for name in query.keys]
        names = [
            side.tables[0].column_names(replace(query, columns=keys), budget) for side in self.sides
        ]
        homes = {column: self._home(column, names, query.keys) for column in query.columns}
        # The joined columns are counted as they are gathered. This count bounds the reading.
        reading = Budget(budget.left, budget.inflated_bytes)
        sides = []
        for number, side in enumerate(self.sides):
            wanted = [stored for home, stored in homes.values() if home == number]
            sides.append(_read(side, replace(query, columns=[*keys, *wanted]), len(keys), reading))
        main = sides[0].keys
        matches = [None, *match_rows(main, [side.keys for side in sides[1:]])]

        columns = []
        for column in query.columns:
            number, stored = homes[column]
            columns.append(_in_main_order(sides[number].columns[stored], matches[number]))
        side_of = {column.name: number for column, (number, _) in homes.items()}
        places = [side.keys.places for side in sides]
        del sides

        def locate(row: int, column: str | None) -> Place:
            number = 0 if column is None else side_of[column]
            match = matches[number]
            if match is None:
                return main.places.locate(row, column)
            if match[row] != NO_MATCH:
                return places[number].locate(int(match[row]), column)
            side = self.sides[number]
            source = side.tables[0].name if len(side.tables) == 1 else None
            count = np.count_nonzero(match == NO_MATCH)
            more = f", nor {count - 1:,} more of the keys in {main.table}" if count > 1 else ""
            return Place(source or side.name, row, cause=f"no row has {main.spell(row)}{more}")

        yield Stretch(columns, locate)

    def _home(self, column: Column, names: list[list[str]], keys: list[str]) -> tuple[int, Column]:
        """The number of the side that has the column, and the column as that side names it."""
        if has_column(column.name, keys):
            return 0, column
        for number, side in enumerate(self.sides):
            rest = column.name.removeprefix(f"{side.name}.")
            if rest != column.name and has_column(rest, names[number]):
                return number, column._replace(name=rest)
        homes = [number for number, own in enumerate(names) if has_column(column.name, own)]
        if len(homes) == 1:
            return homes[0], column
        if homes:
            choices = listed([f"{self.sides[number].name}.{column.name}" for number in homes])
            detail = f"several tables have a column {quoted(column.name)}. Name one of: {choices}."
            raise problem("ambiguous-table", detail, f"/{column.field}")
        everything = [
            f"{side.name}.{name}"
            for side, own in zip(self.sides, names, strict=True)
            for name in own
            if not has_column(name, keys)
        ]
        detail = f"no table has a column {quoted(column.name)}. Name one of: {listed(everything)}."
        raise problem("unknown-column", detail, f"/{column.field}")


def _read(side: Side, query: TableQuery, keys: int, budget: Budget) -> _Read:
    places = Places()
    pieces: dict[Column, list[Any]] = {column: [] for column in query.columns}
    query = replace(query, columns=list(pieces))
    for table in side.tables:
        for stretch in table.stretches(query, budget):
            places.add(stretch.rows, stretch.locate)
            for column, values in zip(query.columns, stretch.columns, strict=True):
                budget.spend(max(len(values), values.nbytes // BYTES_PER_VALUE))
                pieces[column] += getattr(values, "chunks", None) or [values]
    with places.naming_faults(query.columns):
        labels = {
            c.name: Labels.concatenate(pieces[c], pointer_of(c)) for c in query.columns[:keys]
        }
        columns = {column: _as_one(pieces[column], column) for column in query.columns[keys:]}
    return _Read(Keys(labels, places, side.name), columns)


def _as_one(pieces: list[Any], column: Column) -> Any:
    """The files of one side may store a column in unlike types."""
    if len({piece.type for piece in pieces}) == 1 and not pa.types.is_dictionary(pieces[0].type):
        return pa.chunked_array(pieces)
    if column.is_label or any(pa.types.is_dictionary(piece.type) for piece in pieces):
        return Labels.concatenate(pieces, pointer_of(column)).column
    floats = [part for piece in pieces for part in to_floats(piece, column)]
    return pa.chunked_array(floats, pa.float64())


def _in_main_order(column: Any, match: Ints | None) -> Any:
    return column if match is None else column.take(pa.array(match, mask=match == NO_MATCH))
