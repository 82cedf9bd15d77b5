"""Match the rows of tables by their keys, which are compared as labels."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from sqerr.errors import Fault, SqerrError, problem, problems, quoted
from sqerr.numerics.arrays import Bools, Ints
from sqerr.numerics.runs import distinct, rising_order
from sqerr.schema.labels import Labels
from sqerr.schema.labels.instants import WITH_ZONE, WITHOUT_ZONE, matches
from sqerr.schema.labels.items import may_have_lost_digits
from sqerr.tables.arrow_types import value_type
from sqerr.tables.places import Places, at_place

NO_MATCH = -1
_EXAMPLES = 3


@dataclass(frozen=True)
class Keys:
    """These are the key columns of one table."""

    columns: dict[str, Labels]
    places: Places
    table: str

    def spell(self, row: int) -> str:
        """Return a row's key as an error shows it."""
        texts = {name: labels.texts(np.array([row]))[0] for name, labels in self.columns.items()}
        return " and ".join(f"{name} = {quoted(text or '')}" for name, text in texts.items())

    def refusal(self, is_faulty: Bools, fault: str, cure: str) -> SqerrError:
        """Return the error for the faulty rows, with their count and some of their keys."""
        rows = np.flatnonzero(is_faulty)
        examples = "; ".join(self.spell(row) for row in rows[:_EXAMPLES])
        count = "1 row has" if len(rows) == 1 else f"{len(rows):,} rows have"
        more = "; …" if len(rows) > _EXAMPLES else ""
        detail = f"{count} {fault}: {examples}{more}. {cure}"
        place = self.places.locate(int(rows[0]), None)
        place = place._replace(source=place.source or self.table)
        return problems("unmatched-rows", [at_place(Fault("", detail), place)])


class KeyCodes(NamedTuple):
    """Each row of each table has a code. A key of the first table has one code everywhere."""

    codes: list[Ints]
    bound: int  # above every code


def refuse_lost_digits(pieces: Sequence[Any], pointer: str) -> None:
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


def match_rows(main: Keys, others: Sequence[Keys]) -> list[Ints]:
    """Return for each other table its row for each row of the main one, or NO_MATCH."""
    tables = [main, *others]
    (main_codes, *other_codes), count = _number_keys(tables)
    in_main = _rows_by_code(main, main_codes, count) != NO_MATCH
    found = []
    for keys, codes in zip(others, other_codes, strict=True):
        rows = _rows_by_code(keys, codes, count)
        if not (is_known := in_main[codes]).all():
            fault = f"a key that {main.table} lacks"
            cure = "Remove such rows, or give first the table that has every row."
            raise keys.refusal(~is_known, fault, cure)
        found.append(rows[main_codes])
    return found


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


def _number_keys(tables: Sequence[Keys]) -> KeyCodes:
    first, *more = tables[0].columns
    numbered = _number_column(tables, first)
    for name in more:
        own = _number_column(tables, name)
        pairs = zip(numbered.codes, own.codes, strict=True)
        numbered = _number_integers([a.astype(np.int64) * own.bound + b for a, b in pairs])
    return numbered


def _number_column(tables: Sequence[Keys], name: str) -> KeyCodes:
    columns = [_comparable(keys, name) for keys in tables]
    if all(column.type == pa.int64() for column in columns):
        return _number_integers([_as_numpy(column.chunks) for column in columns])
    _refuse_unlike_clocks(tables, name)
    columns = [column.cast(pa.string()) for column in columns]
    texts = pa.chunked_array([chunk for column in columns for chunk in column.chunks], pa.string())
    codes = _as_numpy([chunk.indices for chunk in texts.dictionary_encode().chunks])
    ends = np.cumsum([len(column) for column in columns])
    return KeyCodes(np.split(codes, ends[:-1]), int(codes.max(initial=0)) + 1)


def _refuse_unlike_clocks(tables: Sequence[Keys], name: str) -> None:
    """Refuse times without a zone beside times with one: nothing says which clock they are on."""
    zoned = next((keys for keys in tables if _are_times(keys, name, with_zone=True).any()), None)
    if zoned is None:
        return
    for keys in tables:
        if (is_local := _are_times(keys, name, with_zone=False)).any():
            fault = f"no time zone in {quoted(name)}, though keys in {zoned.table} have one"
            raise keys.refusal(is_local, fault, "Give all the keys a zone, or none.")


def _are_times(keys: Keys, name: str, *, with_zone: bool) -> Bools:
    column = keys.columns[name].column
    if column.type == pa.string() or pa.types.is_dictionary(column.type):
        column = column.cast(pa.string())
        # A time with a zone has a colon, and most keys are ruled out far sooner by that.
        if with_zone and not any(b":" in bytes(c.buffers()[2] or b"") for c in column.chunks):
            return np.zeros(len(column), np.bool_)
        return matches(column, WITH_ZONE if with_zone else WITHOUT_ZONE)
    is_time = pa.types.is_timestamp(column.type) or pa.types.is_date(column.type)
    return np.full(len(column), is_time and bool(getattr(column.type, "tz", None)) == with_zone)


def _comparable(keys: Keys, name: str) -> Any:
    """The labels as text, or as integers where they all are those, which match far faster."""
    labels = keys.columns[name]
    is_typed = pa.types.is_signed_integer(labels.column.type)
    column = labels.column if is_typed else labels.canonical()
    if column.null_count:
        raise keys.refusal(column.is_null().to_numpy(), "a blank key", "Fill it in.")
    with suppress(pa.ArrowInvalid):
        integers = column.cast(pa.int64())
        if is_typed or integers.cast(pa.string()).equals(column):  # 007 is not 7
            return integers
    return column


def _number_integers(columns: Sequence[Ints]) -> KeyCodes:
    """Either way is faster than a hash table, in a fraction of its memory."""
    filled = [column for column in columns if len(column)]
    low = min((int(column.min()) for column in filled), default=0)
    count = max((int(column.max()) for column in filled), default=0) - low + 1
    if count <= 4 * len(columns[0]):  # ids that lie close together are their own codes
        return KeyCodes([(column - low).astype(np.int32) for column in columns], count)

    known = distinct(columns[0])
    count = len(known)
    numbered = [_places_in(known, column) for column in columns]
    for codes in numbered:
        # A value that the first table lacks gets a code of its own.
        lacking = np.flatnonzero(codes == NO_MATCH)
        codes[lacking] = count + np.arange(len(lacking))
        count += len(lacking)
    return KeyCodes(numbered, count)


def _places_in(known: Ints, column: Ints) -> Ints:
    """Each value's place among the known ones, which rise, or NO_MATCH."""
    order, values = rising_order(column)
    places = np.arange(len(values), dtype=np.int32)
    if not np.array_equal(values, known):  # usually, all tables have the same keys
        places[:] = known.searchsorted(values)
        places[known.searchsorted(values, "right") == places] = NO_MATCH
    codes = np.empty_like(places)
    codes[order] = places
    return codes


def _as_numpy(chunks: Sequence[Any]) -> Ints:
    """Unlike to_numpy, this does not import pandas."""
    pieces: list[Any] = [np.from_dlpack(chunk) for chunk in chunks if len(chunk)]
    return pieces[0] if len(pieces) == 1 else np.concatenate(pieces or [np.empty(0, np.int64)])
