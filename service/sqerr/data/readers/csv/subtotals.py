"""Recognise the total of a file's first group of rows, which shows that it has subtotals."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from sqerr.core.arrays import Floats, Ints
from sqerr.data.readers.csv.layout import Layout
from sqerr.data.readers.csv.totals import MOST_ROUNDING, TOTAL, Row, are_enough, counts_up

_ODDS_OF_A_SUBTOTAL = 200  # against chance, for a row that looks like any other
_MOST_SUBTOTALS_TRIED = 50


class _Group(NamedTuple):
    """The rows that a subtotal would cover."""

    sums: Floats
    rows: int
    neighbours: Sequence[list[str]]
    is_counting: bool  # 1, 2, 3, 4 and 3, 2, 1 hold a sum by chance


@np.errstate(all="ignore")
def find_subtotal(values: Floats, row_at: Callable[[int], Row], layout: Layout) -> Row | None:
    """It may be below its group or above it. `values` has the first rows."""
    values = np.where(np.isnan(values), 0, values)
    running = np.cumsum(values, axis=0)
    # Whole numbers that are all hundreds agree more easily.
    steps = np.maximum(np.gcd.reduce(values[: len(layout.sample)].astype(np.int64)), 1)
    # Each needs a row after it. Totals in the last row are a footer.
    for rows in _near(values[1:-1], running[:-2]) + 1:
        group = _Group(
            sums=running[rows - 1],
            rows=rows,
            neighbours=[*layout.sample[:rows], row_at(rows + 1).cells],
            is_counting=bool((np.abs(values[rows + 1]) >= np.abs(values[rows])).all()),
        )
        if _is_subtotal(row := row_at(rows), group, steps):
            return row
    for rows in _near(values[0], running[1:] - values[0]) + 1:
        group = _Group(
            sums=running[rows] - values[0],
            rows=rows,
            neighbours=layout.sample[1 : rows + 1],
            is_counting=counts_up(values[rows], values[0]),
        )
        if _is_subtotal(row := row_at(0), group, steps):
            return row
    return None


def _near(values: Floats, sums: Floats) -> Ints:
    is_near = np.abs(values - sums) < 2 * MOST_ROUNDING * np.abs(values)
    return np.flatnonzero(are_enough(is_near))[:_MOST_SUBTOTALS_TRIED]


def _is_subtotal(row: Row, group: _Group, steps: Ints) -> bool:
    is_apart = group.rows > 1 and row.is_apart_from(group.neighbours)
    if is_apart or row.has_new_word(group.neighbours, TOTAL):
        return bool(are_enough(row.agrees(group.sums, group.rows, whole_unit=1)))
    if group.rows < 2 or group.is_counting or not row.has_new_word(group.neighbours):
        return False
    # The sums rise by about a mean value each row, and had to land within the rounding.
    odds = np.abs(row.values) / group.rows / np.where(row.units, 2 * row.slack(group.rows), steps)
    odds = odds[row.agrees(group.sums, group.rows)]
    return len(odds) > 1 and bool(odds.prod() > _ODDS_OF_A_SUBTOTAL)
