"""Match the rows of tables by their keys, which are compared as labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from sqerr.core.arrays import Bools, Ints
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


def _number_keys(tables: Sequence[Keys]) -> tuple[list[Ints], int]:
    """Codes that are equal where keys are, and a bound above them."""
    codes: list[Ints] = []
    count = 0
    for name in tables[0].columns:
        own, own_count = _number_values(_comparable(tables, name))
        if codes:
            pairs = [a.astype(np.int64) * own_count + b for a, b in zip(codes, own, strict=True)]
            own, own_count = _number_values([pa.chunked_array([each]) for each in pairs])
        codes, count = own, own_count
    return codes, count


def _comparable(tables: Sequence[Keys], name: str) -> list[Any]:
    """Integers are equal as labels where they are equal as numbers, and need no text."""
    labels = [keys.columns[name] for keys in tables]
    if all(pa.types.is_signed_integer(each.column.type) for each in labels):
        columns = [each.column.cast(pa.int64()) for each in labels]
    else:
        columns = [each.canonical() for each in labels]
    for keys, column in zip(tables, columns, strict=True):
        if column.null_count:
            raise keys.refusal(column.is_null().to_numpy(), "a blank key", "Fill it in.")
    return columns


def _number_values(columns: Sequence[Any]) -> tuple[list[Ints], int]:
    lengths = [len(column) for column in columns]
    joined = pa.chunked_array([chunk for c in columns for chunk in c.chunks], columns[0].type)
    if not len(joined):
        return [np.empty(0, np.int32) for _ in columns], 0
    if pa.types.is_integer(joined.type):
        pieces = [np.from_dlpack(chunk) for chunk in joined.chunks if len(chunk)]
        low = min(int(piece.min()) for piece in pieces)
        count = max(int(piece.max()) for piece in pieces) - low + 1
        # Ids that lie close together are their own codes, which is much faster than hashing.
        if count <= min(2 * len(joined), 2**31 - 1):
            pieces = [(piece - low).astype(np.int32) for piece in pieces]
            return np.split(np.concatenate(pieces), np.cumsum(lengths[:-1])), count
    encoded = joined.dictionary_encode().chunks  # they share one dictionary
    codes = np.concatenate([np.from_dlpack(chunk.indices) for chunk in encoded if len(chunk)])
    return np.split(codes, np.cumsum(lengths[:-1])), len(encoded[-1].dictionary)
