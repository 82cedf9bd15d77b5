"""Several tables as one, matched by key. The first gives the rows, and their order."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from sqerr.errors import listed, problem, quoted
from sqerr.numerics.arrays import Ints
from sqerr.numerics.fingerprints import Fingerprint, hash_rows
from sqerr.schema.labels import Labels
from sqerr.schema.limits import BYTES_PER_VALUE, Budget
from sqerr.tables.arrow_types import as_numpy, is_numeric, to_floats
from sqerr.tables.columns import Column, folded, has_column, rivals_of
from sqerr.tables.joining.keys import NO_MATCH, Keys, match_rows, refuse_lost_digits
from sqerr.tables.places import Place, Places
from sqerr.tables.query import TableQuery
from sqerr.tables.table import Block, Table


class Side(NamedTuple):
    """One table of a join. Its files are read one after the other."""

    name: str
    tables: Sequence[Table]


class _Home(NamedTuple):
    """Where a wanted column is stored."""

    side: int
    column: Column  # as that side names it


@dataclass(frozen=True)
class JoinedTable:
    """The wanted columns of all sides are held in memory."""

    sides: Sequence[Side]
    name: None = None

    def column_names(self, query: TableQuery, budget: Budget) -> list[str]:
        return [
            f"{side.name}.{name}"
            for side in self.sides
            for name in side.tables[0].column_names(query, budget)
        ]

    def blocks(self, query: TableQuery, budget: Budget) -> Iterator[Block]:
        keys = [Column("on", name, is_label=True, is_named=True) for name in query.keys]
        names = [
            side.tables[0].column_names(replace(query, columns=keys), budget) for side in self.sides
        ]
        homes = {column: self._home(column, names, query.keys) for column in query.columns}
        # The joined columns are counted as they are gathered. This count bounds the reading.
        reading = Budget(budget.left, budget.inflated_bytes)
        all_keys = []
        stored_columns = []
        for number, side in enumerate(self.sides):
            wanted = [home.column for home in homes.values() if home.side == number]
            own_keys, own_columns = _read(side, query, keys, wanted, reading)
            all_keys.append(own_keys)
            stored_columns.append(own_columns)
        main = all_keys[0]
        places = [each.places for each in all_keys]
        matches = [None, *match_rows(main, all_keys[1:])]

        # Each side is freed as soon as its columns are in the main table's order.
        del all_keys, own_keys, own_columns
        for number, match in enumerate(matches):
            stored_columns[number] = _in_main_order(stored_columns[number], match)
        in_order = [homes[column] for column in query.columns]
        columns = [stored_columns[home.side][home.column] for home in in_order]
        _refuse_a_copied_target(query.columns, in_order, columns)
        side_of = {column.name: home.side for column, home in homes.items()}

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

        yield Block(columns, locate)

    def _home(self, column: Column, names: list[list[str]], keys: list[str]) -> _Home:
        if has_column(column.name, keys):
            return _Home(0, column)
        for number, side in enumerate(self.sides):
            rest = column.name.removeprefix(f"{side.name}.")
            if rest != column.name and has_column(rest, names[number]):
                return _Home(number, column._replace(name=rest))
        homes = [number for number, own in enumerate(names) if has_column(column.name, own)]
        if len(homes) == 1:
            return _Home(homes[0], column)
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


def _refuse_a_copied_target(wanted: list[Column], homes: list[_Home], columns: list[Any]) -> None:
    """A file of predictions often carries the target along, under the target's own name."""
    for at, rivals in enumerate(rivals_of(wanted)):
        for rival in rivals:
            is_namesake = folded(homes[at].column.name) == folded(homes[rival].column.name)
            if at > rival and is_namesake and _are_copies(columns[rival], columns[at]):
                detail = (
                    f"{quoted(wanted[at].name)} has the name and all the values of "
                    f"{quoted(wanted[rival].name)}, so one column would predict itself. "
                    "Name another column."
                )
                raise problem("conflicting-fields", detail, f"/{wanted[at].field}")


def _are_copies(first: Any, second: Any) -> bool:
    """Whether they agree wherever both have a number, and in too many digits for chance."""
    if not (first.type == second.type == pa.float64() and len(first)):
        return False
    own, other = (as_numpy(column.combine_chunks()) for column in (first, second))
    if (own < other).any() or (own > other).any():
        return False
    shared = own[own == other]
    return Fingerprint.of(hash_rows([shared]), shared).is_telling


def _read(
    side: Side, query: TableQuery, keys: list[Column], wanted: list[Column], budget: Budget
) -> tuple[Keys, dict[Column, Any]]:
    # A key that is also wanted, as the row's id, is read once.
    as_read = {c: c for c in keys} | {c: _as_key(c, keys) or c for c in wanted}
    pieces: dict[Column, list[Any]] = {column: [] for column in as_read.values()}
    places = Places()
    for table in side.tables:
        for block in table.blocks(replace(query, columns=list(pieces)), budget):
            places.add(block.rows, block.locate)
            for own, values in zip(pieces.values(), block.columns, strict=True):
                budget.spend(max(len(values), values.nbytes // BYTES_PER_VALUE))
                own += getattr(values, "chunks", None) or [values]
    with places.naming_faults(list(pieces)):
        for key in keys:
            refuse_lost_digits(pieces[key], key.pointer)
        columns = {column: _as_one(pieces.pop(column), column) for column in list(pieces)}
    labels = {key.name: Labels(columns[key]) for key in keys}
    if budget.is_limited:
        for key in keys:
            _spend_on_spelling(labels[key.name], key, budget)
    return Keys(labels, places, side.name), {c: columns[as_read[c]] for c in wanted}


def _spend_on_spelling(labels: Labels, key: Column, budget: Budget) -> None:
    """Keys are compared as text, and one long category can stand for any number of rows."""
    import pyarrow.compute as pc

    labels.check_service_limits(key.pointer, is_grouping=False)
    if pa.types.is_dictionary(labels.column.type):
        lengths = pc.binary_length(labels.names).take(labels.codes)
        budget.spend((pc.sum(lengths).as_py() or 0) // BYTES_PER_VALUE)


def _as_key(column: Column, keys: list[Column]) -> Column | None:
    return next((key for key in keys if column.is_label and key.name == column.name), None)


def _as_one(pieces: list[Any], column: Column) -> Any:
    """The files of one side may store a column in unlike types. Numbers go into one chunk."""
    if column.is_label or not all(map(_is_plain_number, pieces)):
        values = Labels.concatenate(pieces, column.pointer).column
        return (
            pa.chunked_array([values.combine_chunks()])
            if pa.types.is_integer(values.type)
            else values
        )
    floats = [part for piece in pieces for part in to_floats(piece, column)]
    return pa.chunked_array([np.concatenate(floats or [np.empty(0)])])


def _is_plain_number(piece: Any) -> bool:
    """Categories stay as they are, for an operation that takes them as factors."""
    return is_numeric(piece.type) and not pa.types.is_dictionary(piece.type)


def _in_main_order(columns: dict[Column, Any], match: Ints | None) -> dict[Column, Any]:
    if match is None:
        return columns
    rows = pa.array(match, mask=match == NO_MATCH)
    return {column: values.take(rows) for column, values in columns.items()}
