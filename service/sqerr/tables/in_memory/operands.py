"""What a Python caller gave for the data fields, taken apart into values and their labels."""

import sys
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from sqerr.errors import InvalidInputError, pointer_to, problem, quoted, rewording
from sqerr.numerics.arrays import Floats
from sqerr.schema.fields import Data, named_columns
from sqerr.schema.missing_words import NO_WORDS, Words
from sqerr.schema.numbers import to_floats
from sqerr.tables.in_memory.frames import (
    column_name,
    holds_categories,
    is_frame,
    is_instance,
    open_frame,
)
from sqerr.tables.in_memory.pairing import Index, are_numbered

_PASS_A_TABLE = "Pass a frame or a file as the first argument, or pass the values themselves."


@dataclass(slots=True)
class Operand:
    """An operand is the array of a field, or of one name in it, apart from its labels."""

    field: str
    data: Data
    values: Any
    key: str | None = None  # where the field maps names to columns
    index: Index | None = None
    columns: Sequence[str] | None = None
    titles: Sequence[str] = ()  # what the answer calls it, or its columns

    @property
    def pointer(self) -> str:
        """Return the pointer to it in a request."""
        return f"/{self.field}" if self.key is None else pointer_to(self.field, self.key)

    @property
    def is_grid(self) -> bool:
        """Return whether it is an xarray array with dimensions."""
        return is_instance(self.values, "xarray", "DataArray") and self.values.ndim > 0


def operands_of(
    field: str,
    value: Any,
    marks: Mapping[str, Data],
    factors: Collection[str | None] = (),
    words: Words = NO_WORDS,
) -> Iterator[Operand]:
    """Yield a field's operands. A frame's columns among the `factors` are categories."""
    data = marks[field]
    if not data.named and _are_labelled_rows(value):
        labels = value[0].index
        rows = [row.reindex(labels) for row in value]
        yield Operand(field, data, rows, columns=[column_name(label) for label in labels])
        return
    if type(value) is list and not data.named:
        yield Operand(field, data, value)
        return
    value = _ordinary(value)
    if isinstance(value, str):
        detail = f"{quoted(value)} would name a column, but there is no table. {_PASS_A_TABLE}"
        raise problem("invalid-value", detail, f"/{field}")
    if data.named:
        for key, given in _named(value, f"/{field}"):
            column = _ordinary(given)
            yield Operand(field, data, column, key=key, index=index_of(column))
    elif is_frame(value):
        yield from _of_a_frame(field, value, marks, factors, words)
    else:
        titles = [title] if (title := _title(value)) else []
        yield Operand(field, data, value, index=index_of(value), titles=titles)


def as_frame_if_labelled(value: Any) -> Any:
    """Return a matrix whose columns have names as a pandas frame, and any other as it is."""
    if _are_labelled_rows(value):
        return sys.modules["pandas"].DataFrame(value).reset_index(drop=True)
    if is_instance(value, "xarray", "DataArray") and value.ndim == 2:
        return value.to_pandas()
    return value


def _are_labelled_rows(value: Any) -> bool:
    """Return whether it is a list of series with one set of labels, as rows of a frame are."""
    if not isinstance(value, list | tuple) or not value:
        return False
    if not all(is_instance(row, "pandas", "Series") and row.index.is_unique for row in value):
        return False
    labels = value[0].index
    return all(len(row) == len(labels) and row.index.isin(labels).all() for row in value)


def _of_a_frame(
    field: str, table: Any, marks: Mapping[str, Data], factors: Collection[str | None], words: Words
) -> Iterator[Operand]:
    data = marks[field]
    index = index_of(table)
    names = []
    columns = []
    has_categories = False
    for name, column in _columns_of(table):
        if data.categories_to and (name in factors or _is_factor(name, column, f"/{field}", words)):
            has_categories = True
            yield Operand(
                data.categories_to, marks[data.categories_to], column, key=name, index=index
            )
        else:
            names.append(name)
            columns.append(column)
    if has_categories and not columns:
        return
    if data.is_numeric:
        values = _as_matrix(names, columns, f"/{field}", words)
    else:
        values = columns[0] if len(columns) == 1 else table
    titles = [] if are_numbered(names) else names
    yield Operand(field, data, values, index=index, columns=names, titles=titles)


def _is_factor(name: str, column: Any, pointer: str, words: Words) -> bool:
    if words and not str(getattr(column, "dtype", "")).lower().startswith(("categor", "enum")):
        with suppress(InvalidInputError):
            to_floats(column, pointer, words=words)
            return False
    with rewording(partial(replace, column=name)):
        return holds_categories(column, pointer)


def _named(value: Any, pointer: str) -> list[tuple[str, Any]]:
    """The columns of a mapping, a frame, a named series, or a list of named series."""
    if is_frame(value):
        return _columns_of(value)
    if not isinstance(value, list | tuple):
        return list(named_columns(value, pointer).items())
    if not all(map(_title, value)):
        detail = (
            'expected names with columns, as in {"city": [...]}. '
            "To name the columns of a table, pass it as the first argument."
        )
        raise problem("invalid-value", detail, pointer)
    return [(_title(column), column) for column in value]


def _columns_of(table: Any) -> list[tuple[str, Any]]:
    frame = open_frame(table)
    columns = frame.columns(range(len(frame.own_names)))
    return list(zip(frame.own_names, columns, strict=True))


def _as_matrix(names: list[str], columns: list[Any], pointer: str, words: Words) -> Floats:
    """Convert a frame a column at a time, since converting it whole can turn dates to numbers."""
    vectors = []
    for name, column in zip(names, columns, strict=True):
        with rewording(partial(replace, column=name)):
            vectors.append(to_floats(column, pointer, words=words))
    return np.column_stack(vectors) if vectors else np.empty((0, 0))


def _ordinary(value: Any) -> Any:
    """Return dask's frames as pandas', and an xarray Variable as a DataArray, for pairing."""
    if is_instance(value, "dask.dataframe", "Series", "DataFrame"):
        return value.compute()
    if is_instance(value, "xarray", "Variable"):
        return sys.modules["xarray"].DataArray(value)
    return value


def index_of(value: Any) -> Index | None:
    """Return the value's pandas index, if it has one."""
    return value.index if is_instance(value, "pandas", "Series", "DataFrame") else None


def _title(value: Any) -> str:
    """The name of a series. Some other arrays have names too, which no user chose."""
    is_series = (
        is_instance(value, "pandas", "Series", "Index")
        or is_instance(value, "polars", "Series")
        or (is_instance(value, "xarray", "DataArray") and value.ndim == 1)
    )
    return value.name if is_series and isinstance(value.name, str) else ""
