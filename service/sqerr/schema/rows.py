"""Which rows of a request count: those that are complete and have a positive weight."""

from typing import NamedTuple, overload

import numpy as np

from sqerr.core.arrays import Floats, Ints
from sqerr.errors import SqerrError, problem, problems
from sqerr.schema.numbers import faults_at, refuse_where
from sqerr.schema.requests import Request


class Rows(NamedTuple):
    n: int
    dropped: int
    kept: Ints | None  # None where every row counts

    @overload
    def of(self, array: Floats) -> Floats: ...
    @overload
    def of(self, array: Floats | None) -> Floats | None: ...
    def of(self, array: Floats | None) -> Floats | None:
        return array if array is None or self.kept is None or not array.ndim else array[self.kept]

    def in_input(self, rows: Ints) -> Ints:
        """The input's numbers of these used rows."""
        return rows if self.kept is None else self.kept[rows]


def usable_rows(request: Request, *, allow_none: bool = False) -> Rows:
    first, array = next(request.row_fields())
    total, gaps, options = len(array), request.gaps, vars(request)
    if (cluster := options.get("cluster")) is not None and (is_blank := cluster.is_blank()).any():
        gaps = gaps | {"/cluster": is_blank}
    if gaps and options.get("missing") != "drop":
        cure = ', or set missing to "drop" to leave such rows out' if "missing" in options else ""
        detail = f"the value is missing. Fill it in{cure}."
        faults = (fault for p, gap in gaps.items() for fault in faults_at(gap, detail, p))
        raise problems("missing-value", faults)

    rows, weights = Rows(total, 0, None), options.get("sample_weight")
    if gaps or (weights is not None and total and weights.min() <= 0):
        is_used = np.ones(total, dtype=bool)
        for gap in gaps.values():
            is_used &= ~gap.reshape(total, -1).any(axis=1)
        dropped = total - int(np.count_nonzero(is_used))
        if weights is not None:
            detail = "the weight is negative. Use 0 to leave a row out."
            refuse_where(weights < 0, "out-of-domain", detail, "/sample_weight")
            is_used &= weights > 0
        kept = np.flatnonzero(is_used)
        rows = Rows(len(kept), dropped, kept)
    if not rows.n and not allow_none:
        raise _no_rows(rows.dropped, total, first)
    return rows


def _no_rows(dropped: int, total: int, pointer: str) -> SqerrError:
    if dropped < total:
        detail = "every weight is zero. Give at least one complete row a positive weight."
        return problem("no-rows", detail, "/sample_weight")
    cause = "every row has a missing value" if dropped else "there are no usable rows"
    return problem("no-rows", f"{cause}. Send at least one complete row.", pointer)
