"""Several tables as one, matched by key. The first gives the rows, and their order."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from sqerr.errors import listed, problem, quoted
from sqerr.numerics.fingerprints import Fingerprint, hash_rows
from sqerr.schema.labels import Labels
from sqerr.schema.limits import BYTES_PER_VALUE, Budget
from sqerr.tables.arrow_types import as_numpy, chunks_of, is_numeric, to_floats
from sqerr.tables.columns import Column, counterparts_of, has_column, normalized
from sqerr.tables.joining.keys import NO_MATCH, Keys, match_rows, refuse_lost_digits
from sqerr.tables.places import Place, Places
from sqerr.tables.query import TableQuery
from sqerr.tables.schemas import Schema
from sqerr.tables.table import Block, Table


class _Home(NamedTuple):
    """Where a wanted column is stored."""

    side: str
    column: Column  # as that side names it


@dataclass(frozen=True)
class JoinedTable:
    """The first side gives the rows. The wanted columns of all sides are held in memory."""

    sides: Mapping[str, Table]  # by the name in front of their columns, as in new.price
    name: None = None

    def schema(self, query: TableQuery) -> Schema:
        """Return the keys once, and with its side's name each column that several sides have."""
        schemas = self._schemas(query)
        counts = Counter(normalized(name) for own in schemas.values() for name in own.names)
        homes: dict[str, tuple[Schema, str]] = {}
        for number, (side, own) in enumerate(schemas.items()):
            for name in own.names:
                if not has_column(name, query.keys):
                    homes[name if counts[normalized(name)] == 1 else f"{side}.{name}"] = own, name
                elif not number:
                    homes[name] = own, name
        return Schema(list(homes), lambda name: homes[name][0].kind_of(homes[name][1]))

    def blocks(self, query: TableQuery) -> Iterator[Block]:
        """Yield all the rows at once, with missing values where a side lacks a key."""
        names = {side: schema.names for side, schema in self._schemas(query).items()}
        homes = {column: _home(column, names, query.keys) for column in query.columns}
        # The joined columns are counted as they are gathered. This count bounds the reading.
        reading = replace(query, budget=Budget(query.budget.left, query.budget.inflated_bytes))
        keys, stored = {}, {}
        for side, table in self.sides.items():
            wanted = [home.column for home in homes.values() if home.side == side]
            keys[side], stored[side] = _read(side, table, reading.asking_for(wanted))
        first, *others = self.sides
        main = keys[first]
        places = {side: own.places for side, own in keys.items()}
        matches = dict(zip(others, match_rows(main, [keys[side] for side in others]), strict=True))

        # Each side is freed as soon as its columns are in the main table's order.
        del keys
        for side, match in matches.items():
            rows = pa.array(match, mask=match == NO_MATCH)
            stored[side] = {column: values.take(rows) for column, values in stored[side].items()}
        in_order = [homes[column] for column in query.columns]
        columns = [stored[home.side][home.column] for home in in_order]
        _refuse_a_copied_target(query.columns, in_order, columns)
        side_of = {column.name: home.side for column, home in homes.items()}

        def locate(row: int, column: str | None) -> Place:
            side = first if column is None else side_of[column]
            own_row = int(matches[side][row]) if side in matches else row
            if own_row != NO_MATCH:
                return places[side].locate(own_row, column)
            count = np.count_nonzero(matches[side] == NO_MATCH)
            more = f", nor {count - 1:,} more of the keys in {first}" if count > 1 else ""
            cause = f"no row has {main.spell(row)}{more}"
            return Place(self.sides[side].name or side, row, cause=cause)

        yield Block(columns, locate)

    def _schemas(self, query: TableQuery) -> dict[str, Schema]:
        only_keys = query.asking_for(_key_columns(query))
        return {side: table.schema(only_keys) for side, table in self.sides.items()}


def _key_columns(query: TableQuery) -> list[Column]:
    return [Column("on", name, is_label=True, is_named=True) for name in query.keys]


def _home(column: Column, names: dict[str, list[str]], keys: list[str]) -> _Home:
    if has_column(column.name, keys):
        return _Home(next(iter(names)), column)
    for side, own in names.items():
        rest = column.name.removeprefix(f"{side}.")
        if rest != column.name and has_column(rest, own):
            return _Home(side, column._replace(name=rest))
    sides = [side for side, own in names.items() if has_column(column.name, own)]
    if len(sides) == 1:
        return _Home(sides[0], column)
    if sides:
        choices = listed([f"{side}.{column.name}" for side in sides])
        detail = f"several tables have a column {quoted(column.name)}. Name one of: {choices}."
        raise problem("ambiguous-table", detail, f"/{column.field}")
    others = [f"{side}.{n}" for side, own in names.items() for n in own if not has_column(n, keys)]
    detail = f"no table has a column {quoted(column.name)}. Name one of: {listed(others)}."
    raise problem("unknown-column", detail, f"/{column.field}")


def _refuse_a_copied_target(wanted: list[Column], homes: list[_Home], columns: list[Any]) -> None:
    """A file of predictions often carries the target along, under the target's own name."""
    for at, rivals in enumerate(counterparts_of(wanted)):
        for rival in rivals:
            is_namesake = normalized(homes[at].column.name) == normalized(homes[rival].column.name)
            if at > rival and is_namesake and _are_copies(columns[rival], columns[at]):
                detail = (
                    f"{quoted(wanted[at].name)} has the name and all the values of "
                    f"{quoted(wanted[rival].name)}, so one column would predict itself. "
                    "Name another column."
                )
                raise problem("conflicting-fields", detail, f"/{wanted[at].field}")


def _are_copies(first: Any, second: Any) -> bool:
    """Return whether they agree wherever both have a number, and in too many digits for chance."""
    if not (first.type == second.type == pa.float64() and len(first)):
        return False
    own, other = (as_numpy(column.combine_chunks()) for column in (first, second))
    if (own < other).any() or (own > other).any():
        return False
    shared = own[own == other]
    return Fingerprint.of(hash_rows([shared]), shared).is_telling


def _read(side: str, table: Table, query: TableQuery) -> tuple[Keys, dict[Column, Any]]:
    keys, wanted, budget = _key_columns(query), query.columns, query.budget
    # A key that is also wanted, as the row's id, is read once.
    by_name = {key.name: key for key in keys}
    as_read = {c: by_name.get(c.name, c) if c.is_label else c for c in [*keys, *wanted]}
    pieces: dict[Column, list[Any]] = {column: [] for column in as_read.values()}
    places = Places()
    for block in table.blocks(query.asking_for(pieces)):
        places.add(block.rows, block.locate)
        for own, values in zip(pieces.values(), block.columns, strict=True):
            budget.spend(max(len(values), values.nbytes // BYTES_PER_VALUE))
            own += chunks_of(values)
    with places.naming_faults(list(pieces)):
        for key in keys:
            refuse_lost_digits(pieces[key], key.pointer)
        columns = {column: _as_one(pieces.pop(column), column) for column in list(pieces)}
    labels = {key.name: Labels(columns[key]) for key in keys}
    if budget.is_limited:
        for key in keys:
            _spend_on_spelling(labels[key.name], key, budget)
    return Keys(labels, places, side), {c: columns[as_read[c]] for c in wanted}


def _spend_on_spelling(labels: Labels, key: Column, budget: Budget) -> None:
    """Keys are compared as text, and one long category can stand for any number of rows."""
    import pyarrow.compute as pc

    labels.check_service_limits(key.pointer, is_grouping=False)
    if pa.types.is_dictionary(labels.column.type):
        lengths = pc.binary_length(labels.names).take(labels.codes)
        budget.spend((pc.sum(lengths).as_py() or 0) // BYTES_PER_VALUE)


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
