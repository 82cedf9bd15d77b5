"""Tables in memory: of pandas, polars, dask or pyarrow, or any with Arrow's C stream interface.

Only the columns that are asked for are converted, so an odd one that is unused does no harm.
No library of frames is imported here: whoever holds one of its tables has loaded it.
"""

import sys
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from decimal import Decimal
from functools import cache, partial
from itertools import accumulate
from numbers import Real
from typing import Any

import numpy as np
import pyarrow as pa

from sqerr.errors import clipped, naming_source, problem, quoted
from sqerr.schema.numbers import to_floats
from sqerr.tables.arrow_types import is_factor, value_type
from sqerr.tables.columns import (
    INDEX,
    Column,
    find_columns,
    has_column,
    is_from_pandas,
    normalized,
    pick_columns,
    with_index_named,
)
from sqerr.tables.in_memory.fiscal_periods import is_fiscal, read_quarters
from sqerr.tables.places import locate_in
from sqerr.tables.query import TableQuery
from sqerr.tables.schemas import ColumnKind, Schema, kind_of_field
from sqerr.tables.table import Block
from sqerr.tables.word_cells import without_words

_ROWS_THAT_SHOW_A_TYPE = 200  # of a column of Python objects


def is_instance(value: object, module: str, *classes: str) -> bool:
    """Return `isinstance`, for the classes of a library that may not be installed."""
    loaded = sys.modules.get(module)
    return loaded is not None and isinstance(value, tuple(getattr(loaded, c) for c in classes))


def is_frame(value: object) -> bool:
    """Return whether the value is a table of one of these libraries, and no single column."""
    if is_instance(value, "pandas", "DataFrame") or is_instance(value, "polars", "LazyFrame"):
        return True
    if is_instance(value, "dask.dataframe", "DataFrame") or isinstance(value, Frame):
        return True
    # Single columns have the stream interface too.
    is_column = hasattr(type(value), "dtype") or is_instance(value, "pyarrow", "ChunkedArray")
    return hasattr(type(value), "__arrow_c_stream__") and not is_column


def open_frame(value: Any) -> "Frame":
    """Return the adapter for the value's library."""
    if isinstance(value, Frame):
        return value
    if is_instance(value, "pandas", "DataFrame"):
        return _Pandas(value)
    if is_instance(value, "polars", "DataFrame", "LazyFrame"):
        return _Polars(value)
    if is_instance(value, "dask.dataframe", "DataFrame"):
        return _Dask(value)
    return _Arrow(value)


class Frame(ABC):
    """A frame gives the columns of any library's table in one way."""

    own_names: list[str]  # of its columns, in order. They may repeat.
    index_names: Sequence[str] = ()  # a named pandas index can be used as a column
    rows: int | None = None  # unknown while it is lazy

    @property
    def names(self) -> list[str]:
        """Return the names of its columns, and then those of its index."""
        return [*self.own_names, *self.index_names]

    @abstractmethod
    def columns(self, positions: Sequence[int]) -> Iterable[Any]:
        """Return the columns at these positions in `names`, as their own library holds them."""

    def head(self) -> "Frame":
        """Return a frame of the same types with few rows or none, for which nothing is computed."""
        return self

    def with_index_named(self) -> "Frame":
        """Return the frame in which an unnamed index is the column `index`, if that is free."""
        return self

    def select(self, names: Sequence[str]) -> pa.Table:
        """Return these columns as an Arrow table, each once."""
        distinct = list(dict.fromkeys(names))
        counts = Counter(self.names)
        positions = {name: position for position, name in enumerate(self.names)}
        for name in distinct:
            if counts[name] > 1:
                detail = f"two columns are named {quoted(name)}. Rename one."
                raise problem("ambiguous-table", detail)
        columns = self.columns([positions[name] for name in distinct])
        return pa.table([_as_arrow(column) for column in columns], names=distinct)


class _Pandas(Frame):
    def __init__(self, frame: Any) -> None:
        self._frame = frame
        self.own_names = [column_name(label) for label in frame.columns]
        self.rows = len(frame)
        self._levels = [
            level
            for level, name in enumerate(frame.index.names)
            if name is not None and str(name) not in self.own_names
        ]
        self.index_names = [str(frame.index.names[level]) for level in self._levels]

    def columns(self, positions: Sequence[int]) -> Iterator[Any]:
        return map(self._column, positions)  # thousands at once would keep the collector busy

    def head(self) -> Frame:
        return _Pandas(self._frame.iloc[:_ROWS_THAT_SHOW_A_TYPE])

    def with_index_named(self) -> Frame:
        if list(self._frame.index.names) != [None] or has_column(INDEX, self.own_names):
            return self
        renamed = self._frame.copy(deep=False)
        renamed.index = renamed.index.rename(INDEX)
        return _Pandas(renamed)

    def _column(self, position: int) -> Any:
        if position < len(self.own_names):
            return self._frame.iloc[:, position]
        return self._frame.index.get_level_values(self._levels[position - len(self.own_names)])


class _Polars(Frame):
    def __init__(self, frame: Any) -> None:
        self._frame = frame
        with _reading(sys.modules["polars"].exceptions.PolarsError):
            self.own_names = frame.collect_schema().names()
        self.rows = len(frame) if is_instance(frame, "polars", "DataFrame") else None

    def columns(self, positions: Sequence[int]) -> list[Any]:
        frame = self._frame
        if is_instance(frame, "polars", "DataFrame"):
            return [frame.to_series(position) for position in positions]
        polars = sys.modules["polars"]
        with _reading(polars.exceptions.PolarsError):
            # By position, since polars would take a name such as "*" for a pattern.
            return list(frame.select(polars.nth(list(positions))).collect())

    def head(self) -> Frame:
        return _Polars(self._frame.clear())


class _Dask(Frame):
    def __init__(self, frame: Any) -> None:
        self._frame = frame
        self.own_names = [column_name(label) for label in frame.columns]

    def columns(self, positions: Sequence[int]) -> list[Any]:
        with _reading(ValueError):
            computed = self._frame.iloc[:, list(positions)].compute()
        return [column for _, column in computed.items()]

    def with_index_named(self) -> Frame:
        if self._frame.index.name is not None or has_column(INDEX, self.own_names):
            return self
        return _Dask(self._frame.reset_index())

    def head(self) -> Frame:
        pandas = sys.modules["pandas"]
        return _Pandas(
            pandas.concat([pandas.Series(dtype=each) for each in self._frame.dtypes], axis=1)
        )


class _Arrow(Frame):
    def __init__(self, source: Any) -> None:
        with _reading(pa.ArrowException):
            self._table = source if isinstance(source, pa.Table) else pa.table(source)
        self.own_names = self._table.column_names
        self.rows = len(self._table)

    def columns(self, positions: Sequence[int]) -> list[Any]:
        return [self._table.column(position) for position in positions]

    def with_index_named(self) -> Frame:
        return _Arrow(self._table.rename_columns(with_index_named(self.own_names)))


@contextmanager
def _reading(library_error: type[Exception]) -> Iterator[None]:
    """A lazy frame or a stream does its work only now, and can fail."""
    try:
        yield
    except (library_error, OSError) as error:
        detail = f"this cannot be read as a table: {clipped(str(error), 200)}"
        raise problem("invalid-value", detail) from error


def _as_arrow(column: Any) -> pa.Array | pa.ChunkedArray:
    """A frame's column. What Arrow has no type for, such as a mix of kinds, becomes text."""
    if isinstance(column, pa.ChunkedArray):
        return column
    if is_instance(column, "polars", "Series"):
        if str(column.dtype) in ("Object", "Int128", "UInt128"):  # Arrow has none of these
            return _from_objects(column.to_list(), column.is_null)
        return column.to_arrow()
    if isinstance(column.dtype, np.dtype) and column.dtype == np.float64:
        return pa.array(column.to_numpy())  # NaN is missing as it stands, so nothing is copied
    if is_instance(column.dtype, "pandas", "SparseDtype"):
        return _from_objects(np.asarray(column), column.isna)
    return _from_objects(column, column.isna)


def holds_categories(column: Any, pointer: str) -> bool:
    """Return whether a column is categorical or text. Numbers as text are refused."""
    dtype = getattr(column, "dtype", None)
    if is_instance(dtype, "pandas", "CategoricalDtype"):
        return True
    if (
        isinstance(dtype, np.dtype)
        and sys.modules["pandas"].api.types.infer_dtype(column) != "string"
    ):
        return False  # also for numbers with a word among them
    return is_factor(_as_arrow(column), pointer, ", or make it categorical.", is_declared=True)


def _from_objects(values: Any, is_missing: Callable[[], Any]) -> pa.Array | pa.ChunkedArray:
    try:
        array = pa.array(values, from_pandas=True)
        # Periods and intervals would read as the integers that they are stored as.
        if not is_from_pandas(pa.field("", value_type(array.type))):
            return array
    except (pa.ArrowException, OverflowError, TypeError, ValueError):
        pass
    items = [None if gap else item for item, gap in zip(values, is_missing(), strict=True)]
    kinds = set(map(type, items)) - {type(None)}
    if all(issubclass(kind, Real | Decimal) for kind in kinds) and kinds != {int}:
        return pa.array(to_floats(items, "", booleans=True), from_pandas=True)
    texts = (None if item is None else str(item).encode(errors="replace") for item in items)
    return pa.array(texts, pa.large_string())


def column_name(label: object) -> str:
    """Return any label of pandas as text. One of several levels reads as `a.b`."""
    if isinstance(label, tuple):
        return ".".join(str(level) for level in label if level != "")
    return str(label)


@dataclass(frozen=True)
class FrameTable:
    """A frame is a table of one block."""

    frame: Frame
    name: str | None = None

    def schema(self, query: TableQuery) -> Schema:
        """Return the frame's columns. A struct counts as one."""
        frame = self._frame_for(query)
        names = frame.names
        head = cache(frame.head)

        def kind_of(name: str) -> ColumnKind:
            (column,) = head().columns([names.index(name)])
            return kind_of_field(pa.field(name, _as_arrow(column).type))

        return Schema(names, kind_of)

    def blocks(self, query: TableQuery) -> Iterator[Block]:
        """Yield all the rows at once."""
        frame = self._frame_for(query)
        names = frame.names
        alike: dict[str, list[str]] = {}
        for name in names:
            alike.setdefault(normalized(name), []).append(name)
        holders = {
            column: [name for outer in _holders(column.name) for name in alike.get(outer, ())]
            for column in query.columns
        }
        with naming_source(self.name):
            # Only the wanted columns are converted, but an error should list them all.
            if not all(holders.values()):
                plain = [c for c in query.columns if normalized(c.name) in alike or not holders[c]]
                find_columns(plain, names)
            table = frame.select([name for own in holders.values() for name in own])
            piece = pick_columns(query.columns, table)
            columns = list(map(partial(_as_asked_for, frame, query), query.columns, piece.columns))
        yield without_words(Block(columns, partial(locate_in, self.name, 0, None)), query)

    def _frame_for(self, query: TableQuery) -> Frame:
        return self.frame.with_index_named() if query.names_index else self.frame


def _as_asked_for(frame: Frame, query: TableQuery, column: Column, values: Any) -> Any:
    """Return a wanted column. As text, fiscal quarters would be taken for the calendar's."""
    if (
        column.is_label
        and values.type == pa.large_string()
        and has_column(column.name, frame.names)
    ):
        positions = find_columns([column], frame.names)
        if is_fiscal(*frame.head().columns(positions)):
            (quarters,) = frame.columns(positions)
            return read_quarters(quarters, values, column, query)
    return values


def _holders(wanted: str) -> Iterator[str]:
    """Yield the names of the structs that may be around a column, and then its own."""
    return accumulate(normalized(wanted).split("."), "{}.{}".format)
