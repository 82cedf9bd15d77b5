"""A long table has a row for each model and key. Its wide form has a column for each model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa

from sqerr.errors import problem, quoted
from sqerr.numerics.arrays import Ints
from sqerr.numerics.checkpoints import checkpoint
from sqerr.schema.labels import Labels
from sqerr.schema.labels.conditions import Condition
from sqerr.schema.limits import check_limit
from sqerr.tables.columns import Column, find_columns, has_column
from sqerr.tables.joining.keys import NO_MATCH, Codes, combined, first_rows, repeats, taken
from sqerr.tables.joining.plan import Part
from sqerr.tables.joining.sides import Side, take
from sqerr.tables.places import Place
from sqerr.tables.query import TableQuery
from sqerr.tables.selection import Where
from sqerr.tables.table import Table

_MOST_LABELS = 1_000
TELL_APART = "name the column as `segments`, `time` or `cluster` if all of them are to be scored"


@dataclass(frozen=True)
class LongForm:
    """Each label of one column names a column of the other's values."""

    names: Column
    values: Column
    labels: Sequence[str]

    @classmethod
    def of(cls, table: Table, query: TableQuery, names_from: str, values_from: str) -> "LongForm":
        """Return the table's form, with the labels of the rows that meet the conditions."""
        names = Column("names_from", names_from, is_label=True)
        only_names = query.asking_for([names])
        stored = table.schema(only_names).names
        own: list[Condition] = [each for each in query.where if has_column(each.column, stored)]
        where = Where.of(own, [table], query)
        labels: dict[str, None] = {}
        for block in where.select(table).blocks(only_names):
            checkpoint()
            found = Labels.of(block.columns[0], names.pointer).names[: _MOST_LABELS + 2]
            labels |= dict.fromkeys(filter(None, found.to_pylist()))
            cure = "Name the column of the models."
            check_limit(len(labels), _MOST_LABELS, "labels", cure, names.pointer)
        if own and not labels:
            raise where.refusal([table], query)
        return cls(names, Column("values_from", values_from, is_label=False), list(labels))

    def wide_names(self, stored: Sequence[str]) -> list[str]:
        """Return the names of the wide form's columns."""
        return [
            *(name for name in stored if not has_column(name, [self.values.name])),
            *self.labels,
        ]

    def to_read(self, part: Part) -> dict[Column, str]:
        """Return the stored columns from which the wanted ones follow."""
        stored = {c: name for c, name in part.columns.items() if not has_column(name, self.labels)}
        return stored | {column: column.name for column in (self.names, self.values)}

    def widened_by_position(self, long: Side) -> Side:
        """Return the wide side, whose nth row holds the nth row of each label."""
        labels = Labels(long.values[self.names])
        sizes = np.bincount(labels.codes, minlength=1)
        if sizes.min() < sizes.max():
            short, full = (labels.names[int(at)].as_py() for at in (sizes.argmin(), sizes.argmax()))
            detail = (
                f"{quoted(short or '')} has {sizes.min():,} rows, but {quoted(full or '')} has "
                f"{sizes.max():,}. Each needs a line for every row, or else a key for `on`."
            )
            raise problem("shape-mismatch", detail, "/by_position")
        positions = np.empty(long.rows, np.int32)
        positions[np.argsort(labels.codes, kind="stable")] = np.arange(long.rows) % sizes.max()
        long.keys = {"": Codes(positions, int(sizes.max()))}
        return self.widened(long)

    def widened(self, long: Side) -> Side:
        """Return the side with one row for each key."""
        (codes,) = combined(long.keys)
        firsts = first_rows(codes)
        rows = np.flatnonzero(~repeats(codes, firsts))
        labels = Labels(long.values[self.names])
        if len(blanks := np.flatnonzero(labels.is_blank())):
            raise long.refusal(blanks, f"no label in {quoted(self.names.name)}", "Fill it in.")
        number_of = {label: number for number, label in enumerate(labels.names.to_pylist())}
        long.query.budget.expect(len(rows) * sum(not c.is_label for c in long.part.columns))

        values, sources = {}, {}
        for column, name in long.part.columns.items():
            checkpoint()
            if column in long.values:
                stored = long.values[column]
                sources[name] = _stating_rows(long, column, codes)[codes.rows[rows]]
            else:
                stored = long.values[self.values]
                (at,) = find_columns([column._replace(name=name)], self.labels)
                has_label = labels.codes == number_of.get(self.labels[at], NO_MATCH)
                own = np.flatnonzero(has_label)
                own_codes = codes._replace(rows=codes.rows[own])
                own_firsts = first_rows(own_codes)
                if (is_repeat := repeats(own_codes, own_firsts)).any():
                    raise long.repeated(own[is_repeat], TELL_APART, among=has_label)
                sources[name] = np.append(own, [NO_MATCH])[own_firsts[codes.rows[rows]]]
            values[column] = take(stored, sources[name])

        # A row's own place is that of its first model's value, which may be in a file of its own.
        model = next((n for c, n in long.part.columns.items() if c.role == "prediction"), "")

        def locate(row: int, column: str | None) -> Place:
            source = int(sources.get(column or model, rows)[row])
            if source != NO_MATCH:
                return long.locate(source, column)
            place = long.locate(int(rows[row]), None)
            cause = f"it has no value for {long.spell(int(rows[row]))}"
            return place._replace(cause=cause) if column else place

        return replace(
            long,
            rows=len(rows),
            locate=locate,
            labels={name: Labels(take(own.column, rows)) for name, own in long.labels.items()},
            values=values,
            keys=taken(long.keys, rows),
        )


def _stating_rows(long: Side, column: Column, codes: Codes) -> Ints:
    """Return for each key a row that has the column's value. No model may have its own target."""
    stored = long.values[column]
    if column.is_label and (
        column.role in ("other", "bucket")
        or long.part.columns[column] in long.part.telling.values()
    ):
        return first_rows(codes)
    values: Any
    if stored.type == pa.float64():
        values = stored.to_numpy()
        present = np.flatnonzero(~np.isnan(values))
    else:
        labels = Labels(stored)
        values, present = labels.codes, np.flatnonzero(~labels.is_blank())
    own = codes._replace(rows=codes.rows[present])
    stating = np.append(present, [NO_MATCH])[first_rows(own)]
    if len(odd := present[values[present] != values[stating[own.rows]]]):
        if column.role == "slice" and long.query.options.get("explain"):
            return np.full(codes.bound, NO_MATCH)  # it describes a model, and not a row
        fault = f"another {quoted(column.name)} than an earlier row of the same key"
        cure = "All models must agree on it. If it tells rows apart, add it to `on`."
        raise long.refusal(odd, fault, cure)
    return stating
