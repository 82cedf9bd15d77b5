"""Match the rows of tables by their keys, which are compared as labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from sqerr.core.arrays import Bools, Ints, blocks
from sqerr.data.places import Places, at_place
from sqerr.errors import Fault, SqerrError, problems, quoted
from sqerr.schema.labels import Labels

NO_MATCH = -1
_EXAMPLES = 3


@dataclass(frozen=True)
class Keys:
    """The key columns of one table."""

    columns: dict[str, Labels]
    places: Places
    table: str

    def spell(self, row: int) -> str:
        texts = {name: labels.texts(np.array([row]))[0] for name, labels in self.columns.items()}
        return " and ".join(f"{name} = {quoted(text or '')}" for name, text in texts.items())

    def refusal(self, is_faulty: Bools, fault: str, cure: str) -> SqerrError:
        rows = np.flatnonzero(is_faulty)
        examples = "; ".join(self.spell(row) for row in rows[:_EXAMPLES])
        count = "1 row has" if len(rows) == 1 else f"{len(rows):,} rows have"
        more = "; …" if len(rows) > _EXAMPLES else ""
        detail = f"{count} {fault}: {examples}{more}. {cure}"
        place = self.places.locate(int(rows[0]), None)
        return problems("unmatched-rows", [at_place(Fault("", detail), place)])


class Numbered(NamedTuple):
    """For each table, a code for each row. A key of the first table has one code everywhere."""

    codes: list[Ints]
    bound: int  # above every code


def match_rows(main: Keys, others: Sequence[Keys]) -> list[Ints]:
    """For each other table, its row for each row of the main one, or NO_MATCH."""
    tables = [main, *others]
    (main_codes, *other_codes), count = _number_keys(tables)
    in_main = _rows_by_code(main, main_codes, count) != NO_MATCH
    matches = []
    for keys, codes in zip(others, other_codes, strict=True):
        rows = _rows_by_code(keys, codes, count)
        if not (is_known := in_main[codes]).all():
            fault = f"a key that {main.table} lacks"
            cure = "Remove such rows, or give first the table that has every row."
            raise keys.refusal(~is_known, fault, cure)
        matches.append(rows[main_codes])
    return matches


def _rows_by_code(keys: Keys, codes: Ints, count: int) -> Ints:
    numbers = np.arange(len(codes), dtype=np.int32)
    rows = np.full(count, NO_MATCH, np.int32)
    rows[codes] = numbers
    if np.count_nonzero(rows != NO_MATCH) < len(codes):
        is_repeat = np.ones(len(codes), dtype=bool)
        is_repeat[np.unique(codes, return_index=True)[1]] = False
        cure = "Keep one row for each key, or add the column that tells them apart to `on`."
        raise keys.refusal(is_repeat, "the key of an earlier row", cure)
    return rows


def _number_keys(tables: Sequence[Keys]) -> Numbered:
    first, *more = tables[0].columns
    numbered = _number_column(tables, first)
    for name in more:
        own = _number_column(tables, name)
        pairs = zip(numbered.codes, own.codes, strict=True)
        numbered = _number_integers([a.astype(np.int64) * own.bound + b for a, b in pairs])
    return numbered


def _number_column(tables: Sequence[Keys], name: str) -> Numbered:
    labels = [keys.columns[name] for keys in tables]
    # Integers are equal as labels where they are equal as numbers, and need no text.
    are_integers = all(pa.types.is_signed_integer(each.column.type) for each in labels)
    columns = [each.column if are_integers else each.canonical() for each in labels]
    for keys, column in zip(tables, columns, strict=True):
        if column.null_count:
            raise keys.refusal(column.is_null().to_numpy(), "a blank key", "Fill it in.")
    if are_integers:
        return _number_integers([_as_numpy(column.cast(pa.int64()).chunks) for column in columns])
    texts = pa.chunked_array([chunk for column in columns for chunk in column.chunks], pa.string())
    codes = _as_numpy([chunk.indices for chunk in texts.dictionary_encode().chunks])
    ends = np.cumsum([len(column) for column in columns])
    return Numbered(np.split(codes, ends[:-1]), int(codes.max(initial=0)) + 1)


def _number_integers(columns: Sequence[Ints]) -> Numbered:
    """Either way is faster than a hash table, in a fraction of its memory."""
    filled = [column for column in columns if len(column)]
    low = min((int(column.min()) for column in filled), default=0)
    count = max((int(column.max()) for column in filled), default=0) - low + 1
    if count <= 4 * len(columns[0]):  # ids that lie close together are their own codes
        return Numbered([(column - low).astype(np.int32) for column in columns], count)

    known = np.sort(columns[0])
    count = len(known)
    numbered: list[Ints] = []
    for column in columns:
        codes = np.empty(len(column), np.int32)
        # In rising order, each search starts where the last one ended.
        order = np.argsort(column)
        for block in blocks(len(order)):
            values = column[order[block]]
            places = known.searchsorted(values)
            # A value that the first table lacks gets a code of its own.
            lacking = places == known.searchsorted(values, "right")
            extra = np.count_nonzero(lacking)
            places[lacking] = np.arange(count, count + extra)
            count += int(extra)
            codes[order[block]] = places
        numbered.append(codes)
    return Numbered(numbered, count)


def _as_numpy(chunks: Sequence[Any]) -> Ints:
    """Unlike to_numpy, this does not import pandas."""
    pieces: list[Any] = [np.from_dlpack(chunk) for chunk in chunks if len(chunk)]
    return pieces[0] if len(pieces) == 1 else np.concatenate(pieces or [np.empty(0, np.int64)])
