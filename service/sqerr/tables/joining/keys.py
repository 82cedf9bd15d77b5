"""Number the keys of several tables alike, and match rows by those numbers."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from sqerr.errors import InvalidInputError, problem, quoted
from sqerr.numerics.arrays import Bools, Ints
from sqerr.numerics.runs import Runs, distinct, rising_order
from sqerr.schema.labels import Labels
from sqerr.schema.labels.dates import DAY_FIRST
from sqerr.schema.labels.instants import WITH_ZONE, WITHOUT_ZONE, is_instant, matches
from sqerr.schema.labels.measures import (
    are_dates,
    find_day_format,
    find_day_formats,
    has_open_dates,
    holds_numbers,
    iso_texts,
)
from sqerr.schema.labels.spelling import canonical, holds_text
from sqerr.tables.threads import map_in_order

NO_MATCH = -1
_WEEK = r"^\d{4}-?W53$"  # no date in most years, but its neighbours are


class Codes(NamedTuple):
    """Each row has a code for its key, which is the same in every table."""

    rows: Ints
    bound: int  # above every code of every table
    blank: int = NO_MATCH  # the code of a blank, if any table has one


Keys = Mapping[str, Codes]  # by column


def number_column(columns: Sequence[Labels], name: str, time_format: str | None) -> list[Codes]:
    """Return the codes of one key column in each table. Keys compare as labels, or as dates."""
    integers = []
    for labels in columns:
        if (own := _as_integers(labels.column)) is None:
            break
        integers.append(own)
    else:
        return _number_integers(integers)

    # Text is hashed once, all together. Only the distinct values of anything else are spelled.
    columns = _with_dates_in_iso(columns, time_format)
    parts = [
        (None, each.column) if each.column.type == pa.string() else each.distinct_values
        for each in columns
    ]
    _refuse_unlike_clocks([values for _, values in parts], name)
    texts = [values if values.type == pa.string() else canonical(values) for _, values in parts]
    together = Labels.concatenate(texts, "/on")
    blanks = np.flatnonzero(together.names.is_null().to_numpy(zero_copy_only=False))
    blank = int(blanks[0]) if len(blanks) else NO_MATCH
    pieces = np.split(together.codes, np.cumsum([len(each) for each in texts])[:-1])
    return [
        Codes(piece if codes is None else piece[codes], together.distinct, blank)
        for piece, (codes, _) in zip(pieces, parts, strict=True)
    ]


def combined(*tables: Keys) -> list[Codes]:
    """Return for each table one code a row, for the columns that all the tables have."""
    first, *more = (name for name in tables[0] if all(name in keys for keys in tables))
    bound = max(keys[first].bound for keys in tables)
    numbered = [keys[first]._replace(bound=bound) for keys in tables]
    for name in more:
        bound = max(keys[name].bound for keys in tables)
        pairs = zip(numbered, tables, strict=True)
        numbered = _number_integers(
            [codes.rows.astype(np.int64) * bound + keys[name].rows for codes, keys in pairs]
        )
    return numbered


def first_rows(codes: Codes) -> Ints:
    """Return for each code the first row that has it, or NO_MATCH."""
    rows = np.full(codes.bound, NO_MATCH, np.int32)
    rows[codes.rows[::-1]] = np.arange(len(codes.rows) - 1, -1, -1, dtype=np.int32)
    return rows


def repeats(codes: Codes, firsts: Ints | None = None) -> Bools:
    """Return which rows have the code of an earlier row."""
    firsts = first_rows(codes) if firsts is None else firsts
    count = len(codes.rows)
    if np.count_nonzero(firsts != NO_MATCH) == count:
        return np.zeros(count, np.bool_)
    is_repeat: Bools = firsts[codes.rows] != np.arange(count)
    return is_repeat


def is_among(keys: Keys, others: Keys) -> Bools:
    """Return which rows have the key of any of the other rows."""
    own, other = combined(keys, others)
    is_known = np.zeros(own.bound, np.bool_)
    is_known[other.rows] = True
    return is_known[own.rows]


def taken(keys: Keys, rows: Ints | Bools) -> dict[str, Codes]:
    """Return the keys of these rows."""
    return {name: codes._replace(rows=codes.rows[rows]) for name, codes in keys.items()}


def _as_integers(column: Any) -> Ints | None:
    """Return keys that are all plain integers, which match far faster than text."""
    is_typed = pa.types.is_signed_integer(column.type)
    if column.null_count or not (is_typed or column.type == pa.string()):
        return None
    with suppress(pa.ArrowInvalid):
        column[:16].cast(pa.int64())  # a cast that fails for every row is slow
        integers = column.cast(pa.int64())
        if is_typed or integers.cast(pa.string()).equals(column):  # 007 is not 7
            # Unlike to_numpy, this does not import pandas.
            pieces: list[Any] = [np.from_dlpack(chunk) for chunk in integers.chunks if len(chunk)]
            return pieces[0] if len(pieces) == 1 else np.concatenate([np.empty(0, int), *pieces])
    return None


def _with_dates_in_iso(columns: Sequence[Labels], pattern: str | None) -> list[Labels]:
    """Rewrite the columns that start with a date. Numbers are dates only beside plainer ones."""
    heads = [Labels(each.column[:1]).canonical().combine_chunks() for each in columns]
    dated = [at for at, h in enumerate(heads) if (are_dates(h, pattern) | matches(h, _WEEK)).any()]
    written = {at: columns[at].column for at in dated if not is_instant(heads[at]).any()}
    if not written or all(holds_numbers(columns[at].column) for at in dated):
        return list(columns)

    def day_format(column: Any) -> str | None:
        with suppress(InvalidInputError):
            return pattern or find_day_format(column, "")
        try:
            return find_day_formats(("/on", each) for each in written.values())["/on"]
        except InvalidInputError:
            # Where all the keys are open, either reading matches the same rows.
            if all(has_open_dates(columns[at].column) for at in dated):
                return DAY_FIRST
            raise

    return [
        Labels(iso_texts(each.column, day_format(each.column))) if at in written else each
        for at, each in enumerate(columns)
    ]


def _refuse_unlike_clocks(columns: Sequence[Any], name: str) -> None:
    """Refuse times without a zone beside times with one: nothing says which clock they are on."""
    if any(_has_times(each, with_zone=True) for each in columns) and any(
        _has_times(each, with_zone=False) for each in columns
    ):
        detail = (
            f"some keys have no time zone in {quoted(name)}, though others have one. "
            "Give all the keys a zone, or none."
        )
        raise problem("unmatched-rows", detail, "/on")


def _has_times(values: Any, *, with_zone: bool) -> bool:
    if not holds_text(values.type):
        is_time = pa.types.is_timestamp(values.type) or pa.types.is_date(values.type)
        return bool(is_time and bool(getattr(values.type, "tz", None)) == with_zone)
    # A time with a zone has a colon, and most keys are ruled out far sooner by that.
    chunks = getattr(values, "chunks", [values])
    if with_zone and not any(b":" in bytes(chunk.buffers()[2] or b"") for chunk in chunks):
        return False
    return bool(matches(values, WITH_ZONE if with_zone else WITHOUT_ZONE).any())


def _number_integers(columns: Sequence[Ints]) -> list[Codes]:
    """Number integer keys by offset or by sorting, which is faster and leaner than hashing."""
    filled = [column for column in columns if len(column)]
    low = min((int(column.min()) for column in filled), default=0)
    count = max((int(column.max()) for column in filled), default=0) - low + 1
    if count <= 4 * max(map(len, columns)):  # ids that lie close together are their own codes
        return [Codes((column - low).astype(np.int32), count) for column in columns]

    order, known = rising_order(columns[0])
    if (known[:-1] < known[1:]).all():
        # With its row numbers as codes, the first table is matched without jumping about in memory.
        codes = order.astype(np.int32)
        numbered: list[Ints] = [np.arange(len(known), dtype=np.int32)]
    else:
        known = known[Runs.of_sorted(known).starts]
        codes, numbered = np.arange(len(known), dtype=np.int32), []
    del order
    rest = iter(columns[len(numbered) :])
    numbered += map_in_order(partial(_looked_up, known, codes), rest, frugal=True)
    lacking = [np.flatnonzero(own == NO_MATCH) for own in numbered]
    further = distinct(np.concatenate([c[rows] for c, rows in zip(columns, lacking, strict=True)]))
    bound = len(known) + len(further)
    for own, column, rows in zip(numbered, columns, lacking, strict=True):
        own[rows] = _looked_up(further, np.arange(len(known), bound), column[rows])
    return [Codes(own, bound) for own in numbered]


def _looked_up(known: Ints, codes: Ints, column: Ints) -> Ints:
    """Return each value's code, or NO_MATCH. The known values rise, and each has a code."""
    order, values = rising_order(column)
    if not np.array_equal(values, known):  # usually, all tables have the same keys
        places = known.searchsorted(values)
        places[known.searchsorted(values, "right") == places] = -1
        codes = np.append(codes, [NO_MATCH])[places]
    found = np.empty(len(column), np.int32)
    found[order] = codes
    return found
