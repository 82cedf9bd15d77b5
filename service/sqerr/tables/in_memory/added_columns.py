"""Arrays that a caller passes beside a frame, such as predictions, as further columns of it.

From there on they are columns like any other, so `where` and joins keep them with their rows.
"""

from collections.abc import Iterator, Mapping, Sequence, Sized
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa

from sqerr.errors import InvalidInputError, problem, quoted
from sqerr.schema.fields import Data
from sqerr.schema.labels import Labels
from sqerr.schema.numbers import to_floats
from sqerr.schema.requests import Request, as_matrix
from sqerr.tables.columns import has_column
from sqerr.tables.in_memory import pairing
from sqerr.tables.in_memory.arrays import Arrays
from sqerr.tables.in_memory.frames import Frame, is_frame, is_instance, open_frame
from sqerr.tables.in_memory.operands import Operand, index_of


class _Widened(Frame):
    """This is a frame with more columns. The caller's own is not changed or copied."""

    def __init__(self, frame: Frame, added: Mapping[str, Any]) -> None:
        self._frame = frame
        self._added = added
        self.own_names = [*frame.names, *added]

    def columns(self, positions: Sequence[int]) -> Iterator[Any]:
        for at in positions:
            if (name := self.own_names[at]) in self._added:
                yield self._added[name]
            else:
                yield from self._frame.columns([at])

    def head(self) -> Frame:
        return _Widened(self._frame.head(), self._added)

    def with_index_named(self) -> Frame:
        if has_column("index", self._added):
            return self
        return _Widened(self._frame.with_index_named(), self._added)


def with_arrays_added(
    model: type[Request], data: Any, given: Mapping[str, Any]
) -> tuple[Frame, dict[str, Any]]:
    """Return the frame with the arrays in `given` as columns, and `given` with their names."""
    frame, marks = open_frame(data), model.data_fields()
    by_row = [name for name, mark in marks.items() if mark.by_row and name in given]
    arrays = {name: given[name] for name in by_row if _is_array(given[name], frame)}
    if not arrays:
        return frame, dict(given)
    if frame.rows is None:
        detail = "a lazy frame has no rows yet to pair an array with. Collect or compute it first."
        raise problem("invalid-value", detail, f"/{next(iter(arrays))}")
    operands = Arrays(model, arrays | {"na_values": given.get("na_values")}).operands
    indexes = {"/data": index_of(data)} | {each.pointer: each.index for each in operands}
    pairing.check_indexes({p: index for p, index in indexes.items() if index is not None})

    named = {name: value for name, value in given.items() if name not in arrays}
    outputs = _named_outputs(marks, named)
    added: dict[str, Any] = {}
    for operand in operands:
        before = named.get(operand.field, [])
        names = [before] if isinstance(before, str) else list(before)
        for title, values in _columns_of(operand, outputs):
            if len(values) != frame.rows:
                detail = (
                    f"has {len(values):,} rows, but the frame has {frame.rows:,}. Pass a value "
                    "for each row of the frame, also for those that `where` leaves out."
                )
                raise problem("shape-mismatch", detail, operand.pointer)
            widened = _Widened(frame, added)
            if not _is_held(widened, title, values, operand):
                title = _free_name(title, widened.names, operand)
                added[title] = values
            names.append(title)
        named[operand.field] = names
    return _Widened(frame, added), named


def _is_array(value: Any, frame: Frame) -> bool:
    """Return whether a field's value holds its rows' values, and not the names of columns."""
    if isinstance(value, Mapping) or is_frame(value):
        return True
    if isinstance(value, str) or not isinstance(value, Sized) or not getattr(value, "ndim", 1):
        return False
    if not all(isinstance(item, str) for item in value):  # type: ignore[attr-defined]
        return True
    is_series = is_instance(value, "pandas", "Series") or is_instance(value, "polars", "Series")
    return len(value) == frame.rows and (is_series or set(frame.names).isdisjoint(value))  # type: ignore[arg-type]


def _named_outputs(marks: Mapping[str, Data], named: Mapping[str, Any]) -> tuple[str, list[str]]:
    """Return the first field that names a column for each of several outputs, and those names."""
    for field, mark in marks.items():
        names = named.get(field, "")
        if mark.role in ("target", "prediction") and not mark.named and np.ndim(names) == 1:
            return f"/{field}", list(names)
    return "", []


def _columns_of(operand: Operand, outputs: tuple[str, list[str]]) -> list[tuple[str, Any]]:
    """Return the operand's columns in Arrow, each with the name that suits it best."""
    titles = list(operand.titles) if operand.key is None else [operand.key]
    if not operand.data.is_numeric:
        labels = Labels.of(operand.values, operand.pointer)
        return [(next(iter(titles), operand.field), labels.column)]
    matrix = as_matrix(operand.values)
    if matrix.ndim != 2 or (matrix.shape[1] != 1 and operand.data.kind != "matrix"):
        detail = f"has shape {matrix.shape}. Pass one number for each row and column."
        raise problem("shape-mismatch", detail, operand.pointer)
    order: Sequence[int] = range(matrix.shape[1])
    if operand.data.role != "feature":
        beside, wanted = outputs
        found = pairing.column_order(
            titles, wanted, pointer=operand.pointer, beside=beside, may_differ=True
        )
        order = found or order
    titles = titles or [
        f"{operand.field}{at if len(order) > 1 else ''}" for at in range(len(order))
    ]
    return [(titles[at], pa.chunked_array([matrix[:, at]])) for at in order]


def _is_held(frame: Frame, name: str, values: Any, operand: Operand) -> bool:
    """Return whether the frame has this very column, as with y_pred=frame["pred"]."""
    if name in frame.names:
        (own,) = frame.columns([frame.names.index(name)])
        with suppress(InvalidInputError):
            if operand.data.is_numeric:
                return np.array_equal(to_floats(own, ""), values.to_numpy(), equal_nan=True)
            return bool(Labels.of(own, "").column.equals(values))
    return False


def _free_name(name: str, taken: Sequence[str], operand: Operand) -> str:
    """Return a name that hides no column, since another field or a condition may need that."""
    if operand.key is not None and has_column(name, taken):
        detail = f"the frame has another column named {quoted(name)}. Give this one a new name."
        raise problem("ambiguous-table", detail, operand.pointer)
    while has_column(name, taken):
        name += " (array)"
    return name
