"""Turn the columns that nobody named into numbers, by which the screen groups their rows."""

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sqerr.errors import InvalidInputError
from sqerr.numerics.arrays import Floats, Ints
from sqerr.numerics.fingerprints import hash_rows
from sqerr.schema.buckets import DATE_STEP, INDEX_STEP, bucket_of
from sqerr.schema.labels import Labels
from sqerr.schema.labels.measures import are_dates
from sqerr.schema.labels.spelling import match_starts
from sqerr.schema.limits import MAX_COLUMNS, check_limit
from sqerr.schema.times import Times
from sqerr.tables.columns import Column, normalized
from sqerr.tables.query import TableQuery
from sqerr.tables.table import Table

BLANK = -(2**62)
_NO_BUCKET = -1
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


class Screened(NamedTuple):
    """A column that nobody named, and how its values become numbers."""

    name: str
    is_ordered: bool = False  # it holds dates, or numbers the rows
    day_format: str | None = None

    @property
    def column(self) -> Column:
        """Return what to ask a table for."""
        field = "date_buckets" if self.is_ordered else "buckets"
        return Column(field, self.name, True, True, "bucket", is_spare=True)

    def numbers(self, values: Any) -> Any:
        """Return each row's step of time, or hashed bucket. Both are the same in any batch."""
        if self.is_ordered:
            return pa.array(steps_of(Labels.of(values, ""), self.day_format))
        keys = keys_of(values)
        # Fibonacci hashing takes one product, and keeps ids that are in sequence apart.
        buckets = bucket_of(keys.view(np.uint64) * _GOLDEN).astype(np.int16)
        buckets[keys == BLANK] = _NO_BUCKET
        return pa.array(buckets)


def with_blanks_dealt(buckets: Labels, values: Sequence[Floats]) -> Labels:
    """Give each row without a label a bucket by its own values, as it belongs with no other."""
    numbers = buckets.column.to_numpy() if len(buckets) else np.empty(0, np.int16)
    if len(blanks := np.flatnonzero(numbers == _NO_BUCKET)):
        numbers = numbers.copy()
        numbers[blanks] = bucket_of(hash_rows([each[blanks] for each in values]))
    return Labels.of(numbers.astype(np.uint8), "")


def candidates(tables: Sequence[Table], query: TableQuery) -> list[str]:
    """Return the columns that have no role, and whose type can hold labels or dates."""
    used = [each.name for each in query.columns if each.role not in ("slice", "key")]
    found: dict[str, str] = {}
    for table in tables:
        schema = table.schema(query)
        for name in _names_besides([*used, *found.values()], schema.names):
            if schema.kind_of(name) not in ("numbers", "other"):
                found[normalized(name)] = name
    return sorted(found.values())


def with_other_columns(query: TableQuery, table: Table, field: str) -> TableQuery:
    """Return the query with all the columns that are segments or have no role, as features."""
    schema = table.schema(query)
    models = getattr(getattr(table, "long_form", None), "labels", ())
    named = [each.name for each in query.columns if each.role != "segment"]
    names = _names_besides([*named, *query.keys, *models], schema.names)
    fit = (name for name in names if schema.kind_of(name) != "other")
    others = [
        Column(field, name, is_label=True, is_named=True, role="slice")
        for name in islice(fit, MAX_COLUMNS + 1)
    ]
    cure = f"Name those to search in `{field}`."
    check_limit(len(others), MAX_COLUMNS, "or more columns", cure, f"/{field}")
    options = {**query.options, field: {}, "explain": True}
    return replace(query, columns=[*query.columns, *others], options=options)


def _names_besides(taken: Iterable[str], names: Sequence[str]) -> list[str]:
    """A name that is empty, or that two columns have, cannot be asked for."""
    counts = Counter(map(normalized, names))
    unfit = {"", *map(normalized, taken), *(name for name in counts if counts[name] > 1)}
    return [name for name in names if normalized(name) not in unfit]


def whole_numbers(column: Any) -> Ints | None:
    """Return the column as whole numbers, or None if it holds anything else.

    Text and integers give the same numbers, so that shards agree whatever their formats.
    """
    kind = getattr(column.type, "value_type", column.type)
    if pa.types.is_temporal(kind) or pa.types.is_boolean(kind):
        return None
    try:
        if pa.types.is_floating(kind):  # pandas stores ids so if one is blank
            column = pc.if_else(pc.is_nan(column), None, column)
        column[:20].cast(pa.int64())  # a failure on all the rows would take far longer
        return np.asarray(pc.fill_null(column.cast(pa.int64()), BLANK).to_numpy(False))
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        return None


def keys_of(values: Any) -> Ints:
    """Return a number for each row's label. A whole number is its own, however it is written."""
    if (numbers := whole_numbers(values)) is not None:
        return numbers
    labels = Labels.of(values, "")
    keys = labels.name_hashes().view(np.int64)
    if (is_whole := match_starts(labels.names, r"^-?\d{1,18}$")).any():
        keys[is_whole] = labels.names.filter(is_whole).cast(pa.int64()).to_numpy()
    keys[labels.names.is_null().to_numpy(zero_copy_only=False)] = BLANK
    return keys.take(labels.codes)


def steps_of(labels: Labels, day_format: str | None) -> Ints:
    """Return whole numbers that rise with the date, or with the number. A blank has 0."""
    codes: Ints | slice
    if pa.types.is_timestamp(kind := labels.column.type):  # they seldom repeat, and need no zone
        codes, values = slice(None), labels.column.combine_chunks().cast(pa.timestamp(kind.unit))
    else:
        codes, values = labels.distinct_values
    times = None
    with suppress(InvalidInputError):
        times = Times.read(pa.chunked_array([values]), day_format, "")
    if times is None:  # a word among the dates is a blank
        dates = pc.if_else(are_dates(values, day_format), values, None)
        times = Times.read(pa.chunked_array([dates]), day_format, "")
    step = INDEX_STEP if times.kind == "number" else DATE_STEP
    steps = np.floor(times.values / step)
    steps[np.isnan(steps)] = 0
    return np.asarray(steps.astype(np.int64)[codes])
