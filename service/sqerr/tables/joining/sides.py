"""One table of a join, with its keys and wanted columns in memory."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from sqerr.errors import Fault, SqerrError, listed, problem, problems, quoted
from sqerr.numerics.arrays import Bools, Ints
from sqerr.schema.labels import Labels
from sqerr.schema.labels.conditions import Clause
from sqerr.schema.labels.items import may_have_lost_digits
from sqerr.schema.limits import BYTES_PER_VALUE, Budget
from sqerr.tables.arrow_types import chunks_of, is_numeric, to_floats, value_type
from sqerr.tables.columns import Column, has_column
from sqerr.tables.found import NOTHING, Found
from sqerr.tables.joining.keys import NO_MATCH, Codes, Keys, combined, taken
from sqerr.tables.joining.plan import Part
from sqerr.tables.places import Locate, Places, at_place
from sqerr.tables.query import TableQuery
from sqerr.tables.selection import Tested, Where
from sqerr.tables.table import Block, Table

_EXAMPLES = 3
_ROWS_COMPARED = 50
_COLUMNS_COMPARED = 50


@dataclass
class Rest:
    """These are the keys of the rows that a table's conditions left out."""

    columns: Mapping[str, Column]  # of the keys
    tested: Sequence[Tested]  # with those columns alone
    keys: dict[str, Codes] = field(default_factory=dict)

    @cached_property
    def labels(self) -> dict[str, Labels]:
        """Return the columns that rows may be matched by."""
        return {name: Labels(_as_one(self._pieces[c], c)) for name, c in self.columns.items()}

    def failing(self, clause: Clause) -> Keys:
        """Return the keys of the rows that fail this clause."""
        is_met = pa.chunked_array(self._pieces.get(clause, []), pa.bool_()).to_numpy()
        return taken(self.keys, np.flatnonzero(~is_met))

    @cached_property
    def _pieces(self) -> dict[Column | Clause, list[Any]]:
        pieces: dict[Column | Clause, list[Any]] = {column: [] for column in self.columns.values()}
        keys = list(pieces)
        for tested in self.tested:
            for name, values in zip([*keys, *tested.clauses], tested.others().columns, strict=True):
                pieces.setdefault(name, []).append(values)
        return pieces


@dataclass
class Side:
    """A side holds the rows of one table that meet the conditions on it."""

    part: Part
    table: Table
    query: TableQuery
    rows: int
    locate: Locate
    labels: dict[str, Labels]  # of the columns that rows may be matched by
    values: dict[Column, Any]
    found: Found
    rest: "Rest | None" = None
    keys: dict[str, Codes] = field(default_factory=dict)  # of those that they are matched by

    @classmethod
    def read(
        cls,
        part: Part,
        table: Table,
        where: Where,
        query: TableQuery,
        wanted: Mapping[Column, str],
        *,
        keeps_rest: bool,
    ) -> "Side":
        """Return the table's keys, and the wanted columns, each by the table's own name for it."""
        keys = {name: key_column(own) for name, own in (part.keys | part.telling).items()}
        # A label that is also a key is read once.
        by_name = {key.name: key for key in keys.values()}
        as_read = {column: column._replace(name=name) for column, name in wanted.items()}
        as_read = {
            c: by_name.get(own.name, own) if c.is_label else own for c, own in as_read.items()
        }
        pieces: dict[Column, list[Any]] = {c: [] for c in [*keys.values(), *as_read.values()]}
        places, found, others = Places(), NOTHING, []
        for tested in where.tested(table, query.asking_for(pieces)):
            block = tested.kept()
            places.add(block.rows, block.locate)
            found += block.found
            for own, values in zip(pieces.values(), block.columns, strict=True):
                _spend(query, values)
                own += chunks_of(values)
            if keeps_rest:
                own = tested.block.columns[: len(by_name)]
                others.append(tested._replace(block=Block(own, tested.block.locate)))
                for values in own:
                    _spend(query, values[block.rows :])
        with places.naming_faults(list(pieces)):
            for name in part.keys:
                _refuse_lost_digits(pieces[keys[name]], keys[name].pointer)
            columns = {column: _as_one(pieces.pop(column), column) for column in list(pieces)}
        labels = {name: Labels(columns[key]) for name, key in keys.items()}
        if query.budget.is_limited:
            for name, key in keys.items():
                labels[name].check_service_limits(key.pointer, is_grouping=False)
        values = {column: columns[own] for column, own in as_read.items()}
        rest = Rest(keys, others) if keeps_rest else None
        selected = where.select(table)
        return cls(part, selected, query, places.rows, places.locate, labels, values, found, rest)

    def spell(self, row: int) -> str:
        """Return a row's key as an error shows it."""
        if self.query.by_position:
            return f"position {self.keys[''].rows[row]:,}"
        names = self.part.keys | self.part.telling
        texts = {names[name]: self.labels[name].texts(np.array([row]))[0] for name in self.keys}
        return " and ".join(f"{name} = {quoted(text or '')}" for name, text in texts.items())

    def has_blank_key(self) -> Bools:
        """Return which rows lack a part of the key that `on` names."""
        is_blank = np.zeros(self.rows, np.bool_)
        for codes in map(self.keys.__getitem__, self.part.keys):
            if codes.blank != NO_MATCH:
                is_blank |= codes.rows == codes.blank
        return is_blank

    def refusal(self, rows: Ints, fault: str, cure: str) -> SqerrError:
        """Return the error for the faulty rows, with their count and some of their keys."""
        shown = rows[: _EXAMPLES if len(self.keys) == 1 else 1]  # a key of several columns is long
        examples = "; ".join(dict.fromkeys(map(self.spell, shown)))
        count = "1 row has" if len(rows) == 1 else f"{len(rows):,} rows have"
        more = "; …" if len(rows) > len(shown) else ""
        place = self.locate(int(rows[0]), None)
        place = place._replace(source=place.source or self.part.name)
        detail = f"{count} {fault}: {examples}{more}. {cure}"
        return problems("unmatched-rows", [at_place(Fault("", detail), place)])

    def repeated(self, rows: Ints, ways: str, among: Bools | None = None) -> SqerrError:
        """Return the error for rows that repeat a key, with the columns that tell them apart."""
        (codes,) = combined(self.keys)
        is_twin = codes.rows == codes.rows[rows[0]]
        twins = np.flatnonzero(is_twin if among is None else is_twin & among)[:_ROWS_COMPARED]
        cure = "No other column tells them apart. Write each once, or add a column that does."
        if differing := self._differing(twins):
            cure = (
                f"They differ in {listed(differing, 5)}. Choose among them with `where` "
                f"(of quantiles, the median), or {ways}."
            )
        return self.refusal(rows, "the key of an earlier row", cure)

    def _differing(self, rows: Ints) -> list[str]:
        """Return the names of the unused columns in which the rows differ.

        Nobody named those columns, so no error may show their values.
        """
        query = replace(
            self.query, budget=Budget(self.query.budget.limit, self.query.budget.inflated_bytes)
        )
        keys = [key_column(name) for name in (self.part.keys | self.part.telling).values()]
        used = [*(key.name for key in keys), *(c.name for c in self.values if not c.is_label)]
        used += [name for column, name in self.part.columns.items() if not column.is_label]
        schema = self.table.schema(query.asking_for(keys))
        seen: dict[str, list[str | None]] = {
            name: [] for name in schema.names[:_COLUMNS_COMPARED] if not has_column(name, used)
        }
        start = 0
        with suppress(SqerrError):  # a column that cannot be read tells nothing apart
            others = [
                key_column(name) for name in seen if schema.kind_of(name) not in ("blank", "other")
            ]
            for block in self.table.blocks(query.asking_for([*others, *keys])):
                own = rows[(rows >= start) & (rows < start + block.rows)] - start
                for column, values in zip(others, block.columns, strict=False):
                    seen[column.name] += Labels.of(values, "").texts(own) if len(own) else []
                if (start := start + block.rows) > rows[-1]:
                    break
        return [name for name, texts in seen.items() if len(set(texts)) > 1]


def key_column(name: str) -> Column:
    """Return the column of a key."""
    return Column("on", name, is_label=True, is_named=True)


def take(values: Any, rows: Ints) -> Any:
    """Return these rows of an Arrow column, with a missing value for NO_MATCH."""
    if values.type == pa.string() and len(rows) > len(values):  # text is not copied to each row
        values = values.dictionary_encode()
    is_missing = rows == NO_MATCH
    indices = pa.array(rows, mask=is_missing if is_missing.any() else None)
    if not pa.types.is_dictionary(values.type):
        return values.take(indices)
    codes, texts = Labels(values).distinct_values
    return pa.chunked_array([pa.DictionaryArray.from_arrays(pa.array(codes).take(indices), texts)])


def _spend(query: TableQuery, values: Any) -> None:
    query.budget.spend(max(len(values), values.nbytes // BYTES_PER_VALUE))


def _refuse_lost_digits(pieces: Sequence[Any], pointer: str) -> None:
    """Refuse a key that is stored as so large a float that it could match its neighbour."""
    start = 0
    for piece in pieces:
        kind = value_type(piece.type)
        if pa.types.is_floating(kind):
            is_lost = may_have_lost_digits(piece.cast(kind).to_numpy(zero_copy_only=False))
            if is_lost.any():
                detail = (
                    "the key is a float so large that it may have lost digits. "
                    "Store keys as integers or strings."
                )
                raise problem("invalid-value", detail, f"{pointer}/{start + is_lost.argmax()}")
        start += len(piece)


def _as_one(pieces: list[Any], column: Column) -> Any:
    """The files of one side may store a column in unlike types. Numbers go into one chunk."""
    if column.is_label or not all(map(_is_plain_number, pieces)):
        values = Labels.concatenate(pieces, column.pointer).column
        is_whole = pa.types.is_integer(values.type)
        return pa.chunked_array([values.combine_chunks()]) if is_whole else values
    floats = [part for piece in pieces for part in to_floats(piece, column)]
    return pa.chunked_array([np.concatenate(floats or [np.empty(0)])])


def _is_plain_number(piece: Any) -> bool:
    """Categories stay as they are, for an operation that takes them as factors."""
    return is_numeric(piece.type) and not pa.types.is_dictionary(piece.type)
