"""Which rows of a request count: those that are complete and have a positive weight."""

from collections.abc import Collection
from functools import reduce
from typing import Any, NamedTuple, overload

import numpy as np

from sqerr.errors import SqerrError, field_of, problem, problems
from sqerr.numerics.arrays import Bools, Floats, Ints
from sqerr.schema.missing_codes import stray_code
from sqerr.schema.missing_words import NO_CODES
from sqerr.schema.numbers import faults_at, refuse_where
from sqerr.schema.requests import RowsRequest

# In these roles, a blank is a missing value. In a segment, a group or an id, it is one more label.
_NEVER_BLANK = ("cluster", "time", "feature")
_SCORED = ("target", "prediction")


class UsedRows(NamedTuple):
    """These are the rows of a request that count."""

    n: int
    dropped: int
    kept: Ints | None  # None where every row counts

    @overload
    def of(self, array: Floats) -> Floats: ...
    @overload
    def of(self, array: Floats | None) -> Floats | None: ...
    def of(self, array: Floats | None) -> Floats | None:
        """Return these rows of the array."""
        return array if array is None or self.kept is None or not array.ndim else array[self.kept]

    def in_input(self, rows: Ints) -> Ints:
        """Return the input's numbers of these used rows."""
        return rows if self.kept is None else self.kept[rows]


def usable_rows(
    request: RowsRequest,
    *,
    optional: Collection[str] = (),
    allow_none: bool = False,
    by_cell: bool = False,
) -> UsedRows:
    """Refuse missing values, or leave their rows out if the request says so.

    A gap in one of the `optional` fields is refused like any other, but never drops its row: the
    caller finds NaN there. With `allow_none`, it is no fault that no row is left. With `by_cell`,
    the matrices' columns are outputs, and a row stays if it is complete in any of them.
    """
    missing = vars(request).get("missing")  # None where the operation can drop no row
    weight_field = request.field_with("weight") or ""
    weights = vars(request).get(weight_field)
    first, column = next(request.row_fields())
    total = len(column)
    gaps = _gaps(request)
    if gaps and missing != "drop":
        raise _missing_values(gaps, can_drop=missing is not None)

    rows = UsedRows(n=total, dropped=0, kept=None)
    dropping = {pointer: gap for pointer, gap in gaps.items() if field_of(pointer) not in optional}
    if dropping or (weights is not None and total and weights.min() <= 0):
        if weights is not None:
            detail = "the weight is negative. Use 0 to leave a row out."
            refuse_where(weights < 0, "out-of-domain", detail, f"/{weight_field}")
        cells: list[Any] = [gap.reshape(total, -1) for gap in dropping.values()]
        if by_cell and cells:
            cells = [reduce(np.logical_or, cells).all(axis=1, keepdims=True)]
        rows = _remaining(total, cells, weights)
    if not rows.n and not allow_none:
        empty = (pointer for pointer, gap in dropping.items() if gap.all())
        raise _no_rows(rows.dropped, total, next(empty, first), f"/{weight_field}")
    if request.survey.suspects and not request.has_real_codes and missing is not None and rows.n:
        _refuse_stray_codes(request, rows)
    return rows


def _gaps(request: RowsRequest) -> dict[str, Bools]:
    gaps = dict(request.survey.gaps)
    for pointer, labels in request.survey.labels.items():
        if request.role_at(pointer) in _NEVER_BLANK and (is_blank := labels.is_blank()).any():
            gaps[pointer] = is_blank
    return gaps


def _remaining(total: int, gaps: list[Bools], weights: Floats | None) -> UsedRows:
    is_used = np.ones(total, dtype=bool)
    for gap in gaps:
        is_used &= ~gap.any(axis=1)
    dropped = total - int(np.count_nonzero(is_used))
    if weights is not None:
        is_used &= weights > 0
    kept = np.flatnonzero(is_used)
    return UsedRows(n=len(kept), dropped=dropped, kept=kept)


def _refuse_stray_codes(request: RowsRequest, rows: UsedRows) -> None:
    scored = {
        pointer: column
        for pointer, column in request.row_fields()
        if request.role_at(pointer) in _SCORED and isinstance(column, np.ndarray)
    }
    for pointer in filter(scored.__contains__, request.survey.suspects):
        beside = [rows.of(column) for other, column in scored.items() if other != pointer]
        code = stray_code(rows.of(scored[pointer]), beside)
        if code is None:
            continue
        is_used = np.zeros(scored[pointer].shape, dtype=bool)
        is_used[slice(None) if rows.kept is None else rows.kept] = True
        if_real = 'set `na_values` to an empty list ("none" in a flag or a query)'
        if request.na_values:
            if_real = f'add "{NO_CODES}" to `na_values`'
        detail = (
            f"{code:.7g} is a common code for a missing value, and lies far from the other values. "
            f'List it in `na_values`, and set `missing` to "drop". If it is real, {if_real}.'
        )
        refuse_where(is_used & (scored[pointer] == code), "missing-value", detail, pointer)


def _missing_values(gaps: dict[str, Bools], *, can_drop: bool) -> SqerrError:
    cure = ', or set `missing` to "drop" to leave such rows out' if can_drop else ""
    detail = f"the value is missing. Fill it in{cure}."
    faults = (fault for pointer, gap in gaps.items() for fault in faults_at(gap, detail, pointer))
    return problems("missing-value", faults)


def _no_rows(dropped: int, total: int, pointer: str, weight_pointer: str) -> SqerrError:
    if dropped < total:
        detail = "every weight is zero. Give at least one complete row a positive weight."
        return problem("no-rows", detail, weight_pointer)
    cause = "every row has a missing value" if dropped else "there are no usable rows"
    return problem("no-rows", f"{cause}. Send at least one complete row.", pointer)
