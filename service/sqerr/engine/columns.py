"""Choose the unnamed columns to screen for dependence, by the errors in a table's first rows.

The first rows are the same however the table is cut into files. Every column is tested on them, and
only one that shows dependence, or might with more rows, is read any further.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from sqerr.errors import InvalidInputError, LimitError
from sqerr.evaluation import screening
from sqerr.evaluation.losses import Loss, Losses
from sqerr.evaluation.requests import STATED
from sqerr.evaluation.rows import Grouping
from sqerr.numerics.arrays import Floats, Ints, with_checkpoints
from sqerr.numerics.runs import distinct
from sqerr.schema.buckets import names_an_id
from sqerr.schema.labels import Labels
from sqerr.schema.labels.chunks import factorize
from sqerr.schema.labels.dates import DAY_FIRST
from sqerr.schema.labels.measures import find_day_format, find_day_formats, measurements
from sqerr.schema.missing_words import codes_in
from sqerr.schema.requests import as_matrix
from sqerr.tables.batches import Batch, first_rows_of
from sqerr.tables.batching.datasets import Tables
from sqerr.tables.batching.unnamed import (
    BLANK,
    Screened,
    candidates,
    keys_of,
    steps_of,
    whole_numbers,
)
from sqerr.tables.columns import Column
from sqerr.tables.schemas import kind_of_texts

FIRST_ROWS = 32_768
_CELLS_AT_ONCE = 128 * FIRST_ROWS
_FEWEST_ROWS = 256  # a column takes the memory of about so many, however short it is
_LONGEST_LABEL = 100  # longer ones are free text
_SAME_ORDER = 0.9  # a rank correlation
_FEWEST_NUMBERED = 16


def with_screened_columns(tables: Tables) -> Tables:
    """Return the dataset that also reads the unnamed columns on which rows may depend."""
    query = tables.query
    is_declared = query.options.get("independent") or any(
        each.role in ("cluster", "bucket") for each in query.columns
    )
    if is_declared:
        return tables
    # A column may be newer than the first file, or the first may be empty.
    names = candidates(tables.ends_and_largest(), query)
    takes_dates = "lags" not in query.options and all(c.role != "time" for c in query.columns)
    looks: dict[Screened, screening.Look] = {}
    repeats_by: list[tuple[int, str]] = []
    has_more = False
    for first, has_more in _first_rows(tables, names):
        losses, rows = _losses(first)
        if not len(rows):
            return tables if not has_more else tables.screening([*map(Screened, names)])
        target = as_matrix(first.fields["y_true"])[:, 0]
        errors, repeats = screening.errors_of(losses), screening.Repeats.of(target)
        target_ranks = _centred_ranks(target)
        columns: dict[Screened, tuple[Grouping, Ints]] = {}
        for name, labels in with_checkpoints(first.fields["buckets"].items()):
            if (found := _read(name, labels, target_ranks)) is None:
                continue
            screened, keys = found
            codes = _numbered(keys, is_ordered=screened.is_ordered)
            if repeats and repeats.are_told_apart_by(codes):
                repeats_by.append((int(codes.max()), name))
            if takes_dates or not screened.is_ordered:
                grouping = Grouping("dates" if screened.is_ordered else "labels", name)
                columns[screened] = grouping, codes.take(rows)
        seen = screening.Look.at_each([*columns.values()], errors, has_sigma=losses.loss.has_sigma)
        looks.update(zip(columns, seen, strict=True))
    kept = screening.worth_reading(list(looks.values()), has_more=has_more)
    chosen = [each for each, is_kept in zip(looks, kept, strict=True) if is_kept]
    return replace(
        tables.screening(
            [_with_day_format(each, tables) for each in chosen],
            None if has_more else {each.name: looks[each].labels for each in chosen},
        ),
        repeats_by=min(repeats_by)[1] if repeats_by else None,
    )


def _first_rows(tables: Tables, names: Sequence[str]) -> Iterator[tuple[Batch, bool]]:
    """Yield the first rows with some of the columns at a time, and whether more rows follow."""
    count, has_met_a_limit = _CELLS_AT_ONCE // FIRST_ROWS, False
    while some := names[:count]:
        try:
            batches = tables.preview(list(map(_as_stored, some))).batches(FIRST_ROWS + 1)
            first = first_rows_of(batches, FIRST_ROWS + 1)
        except LimitError:
            if len(some) == 1:
                raise
            count, has_met_a_limit = len(some) // 2, True
            continue
        yield first.up_to(FIRST_ROWS), first.rows > FIRST_ROWS
        names = names[count:]
        if not has_met_a_limit:  # each look parses every column of a text file
            count = max(count, _CELLS_AT_ONCE // max(first.rows, _FEWEST_ROWS))


def _as_stored(name: str) -> Column:
    return Screened(name).column


def _losses(first: Batch) -> tuple[Losses, Ints]:
    """Return the losses of the usable rows or cells, and the number of the row that each is in."""
    fields = first.fields
    y_true = as_matrix(fields["y_true"])
    codes = codes_in(fields.get("na_values"))

    def cells(values: Any) -> Any:
        with suppress(ValueError, TypeError):  # the request will say what is wrong
            spread = np.broadcast_to(
                as_matrix(np.atleast_1d(np.asarray(values, float))), y_true.shape
            )
            return (
                None if values is None else np.where(np.isin(spread, codes), np.nan, spread).ravel()
            )
        return None

    predictions = fields.get("models") or {"y_pred": fields.get("y_pred")}
    models = {name: own for name, each in predictions.items() if (own := cells(each)) is not None}
    stated = {name: own for name in STATED if (own := cells(fields.get(name))) is not None}
    baseline, weights, scale = (
        cells(fields.get(x)) for x in ("baseline", "sample_weight", "scale")
    )
    loss = Loss(fields.get("loss", "squared"), fields.get("quantile"))
    losses = Losses(
        cells(y_true), models, baseline, weights, scale, fields.get("transform"), loss, stated
    )
    rows: Ints = np.arange(0)
    with suppress(KeyError, TypeError, ValueError):  # the request will say what is wrong
        rows = screening.usable(losses)
    return losses[rows], rows // y_true.shape[1]


def _read(name: str, labels: Labels, target_ranks: Floats) -> tuple[Screened, Ints] | None:
    """Return how to read a column, with a number for each row, or None if it cannot group rows."""
    column = labels.column
    if (numbers := whole_numbers(column)) is not None:
        known = numbers[numbers != BLANK]
        if not names_an_id(name) and abs(_centred_ranks(numbers) @ target_ranks) >= _SAME_ORDER:
            return None  # it is the target over again, or a prediction of it
        # Shuffled rows that are numbered one by one may be a series.
        fewest = 0.9 * len(known)
        is_dense = len(known) >= _FEWEST_NUMBERED and fewest - 1 < np.ptp(known) < 2 * len(known)
        is_index = is_dense and (np.diff(known) < 0).any() and len(distinct(known)) > fewest
        return Screened(name, is_ordered=bool(is_index) and not names_an_id(name)), numbers
    if column.type == pa.float64():  # spelling them as labels takes far longer
        some = (each for each in column[:20].drop_null().to_pylist() if each % 1 > 0)
        if kind_of_texts(map(str, some)) == "numbers":
            return None
    texts = Labels.of(column[:1000], "").names[:100].to_pylist()
    kind = kind_of_texts(texts)
    if kind == "numbers" and measurements(column) is not None:
        return None
    if sum(len(text or "") for text in texts) > _LONGEST_LABEL * len(texts):
        return None
    if kind == "dates":
        with suppress(InvalidInputError):  # a column that only starts with dates holds labels
            day_format = _day_format(column)
            steps = steps_of(labels, DAY_FIRST if day_format == _AMBIGUOUS else day_format)
            return Screened(name, True, day_format), steps
    return Screened(name), keys_of(column)


_AMBIGUOUS = "?"


def _day_format(column: Any) -> str | None:
    with suppress(InvalidInputError):
        return find_day_format(column, "")
    return _AMBIGUOUS


def _with_day_format(screened: Screened, tables: Tables) -> Screened:
    """Settle whether the day or the month comes first, from all rows if the first do not tell."""
    if screened.day_format != _AMBIGUOUS:
        return screened
    batches = tables.preview([_as_stored(screened.name)]).batches(FIRST_ROWS)
    try:
        pieces = (("", each.fields["buckets"][screened.name].column) for each in batches)
        return screened._replace(day_format=find_day_formats(pieces)[""])
    except InvalidInputError:  # each reading keeps the dates apart, and a month's in order
        return screened._replace(day_format=DAY_FIRST)


def _numbered(keys: Ints, *, is_ordered: bool) -> Ints:
    """Number the groups from 0, in any order that they have. Each blank row is its own group."""
    if int(keys.max()) - (least := int(keys.min())) < len(keys) and (is_ordered or least != BLANK):
        return (np.cumsum(np.bincount(keys - least) > 0) - 1).take(keys - least)
    if is_ordered:
        return np.unique(keys, return_inverse=True)[1]
    if len(blanks := np.flatnonzero(keys == BLANK)):
        keys = keys.copy()
        keys[blanks] += blanks
    return factorize(pa.array(keys))[0]


def _centred_ranks(values: Ints | Floats) -> Floats:
    """Return those of some rows, scaled so that the product of two is their correlation."""
    some = values[:: 1 + len(values) // 2048]
    ranks = np.sort(some).searchsorted(some).astype(np.float64)
    ranks -= ranks.mean()
    return np.asarray(ranks / (np.linalg.norm(ranks) or 1.0))
