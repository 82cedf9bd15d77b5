"""Recognise rows of totals. The tests are arithmetic, so they hold in any language.

A row's figures must agree with those of other rows. Where its labels stand out, little agreement is
enough. Where they do not, it must be more than chance would give.
"""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sqerr.core.arrays import Bools, Floats
from sqerr.data.readers.csv.layout import Layout
from sqerr.data.readers.csv.numbers import is_word, last_digit, tidy

TOTAL = re.compile(r"(\w+ )?(sub-?)?totals?( \w+)?")
# These only set a row apart. Soma and Somme are places too.
_SUMMARY = re.compile(
    rf"{TOTAL.pattern}|total[ei]|totaux|totaal|sum|summe|somme|summ?a|soma|(ins)?gesamt\w*|"
    r"ergebnis|razem|toplam|celkem|yhteensä|итого|всего|合計|合计|总计|總計|합계|"
    r"all|overall|mean|average|avg|mittelwert|moyenne|promedio|平均"
)
MOST_ROUNDING = 0.01  # of a figure


class Row(NamedTuple):
    line: int
    cells: list[str]
    labels: dict[int, str]  # the cells outside the numeric columns, by position
    values: Floats
    units: Floats  # the last decimal place that each value shows, or 0 for a whole number

    @classmethod
    def of(cls, cells: list[str], values: Floats, line: int, layout: Layout, mark: str) -> "Row":
        numeric = layout.numeric_positions
        labels = {at: cells[at] for at in range(len(layout.names)) if at not in numeric}
        units = np.array([last_digit(tidy(cells[at]), mark) for at in numeric])
        return cls(line=line, cells=cells, labels=labels, values=values, units=units)

    def slack(self, rows: int, whole_unit: float = 0.0) -> Floats:
        """The rounding errors of `rows` cells add up as a random walk."""
        size = np.abs(self.values)
        rounding = np.where(self.units, self.units, whole_unit) * (0.5 + math.sqrt(rows))
        return np.minimum(rounding, MOST_ROUNDING * size) + (1e-9 if rows else 1e-14) * size

    def agrees(self, expected: Floats, rows: int, whole_unit: float = 0.0) -> Bools:
        is_figure: Bools = np.isfinite(self.values) & (self.values != 0)
        is_near: Bools = np.abs(self.values - expected) <= self.slack(rows, whole_unit)
        return is_figure & is_near

    def is_apart_from(self, others: Sequence[list[str]]) -> bool:
        is_odd = any(
            _stands_out(cell, [row[at] for row in others]) for at, cell in self.labels.items()
        )
        has_no_figures = bool(np.isnan(self.values).all())
        return bool(others) and (is_odd or has_no_figures or self.has_new_word(others, _SUMMARY))

    def has_new_word(
        self, others: Sequence[list[str]], pattern: re.Pattern[str] | None = None
    ) -> bool:
        """A word that also labels other rows is a category."""
        return any(
            is_word(cell)
            and (not pattern or pattern.fullmatch(cell.strip(" :").casefold()))
            and all(row[at] != cell for row in others)
            for at, cell in self.labels.items()
        )


class Sums:
    """Of each numeric column, over the rows so far."""

    def __init__(self, columns: int) -> None:
        self.values: Floats = np.zeros(columns)
        self.rows = 0
        self.nonzero_rows = 0  # counted only as far as it matters

    @np.errstate(all="ignore")
    def add(self, columns: Sequence[Floats]) -> None:
        for index, values in enumerate(columns):
            total = values.sum()
            self.values[index] += np.nansum(values) if math.isnan(total) else total
        self.rows += len(columns[0])
        if self.nonzero_rows < 3:
            self.nonzero_rows += max(int(np.count_nonzero(np.abs(v) > 0)) for v in columns)


class Footer(NamedTuple):
    row: Row
    can_drop: bool  # with the rows below it, leaving only data


@np.errstate(all="ignore")
def find_footer(first: Row, last: list[Row], sums: Sums, layout: Layout) -> Footer | None:
    """`sums` covers the rows above `last`, and is carried on."""
    for index, row in enumerate(last):
        above = layout.sample[: sums.rows]
        below = last[index + 1 :]
        # Below true totals there is no more data.
        is_summary = _sums_or_averages(row, sums) and row.is_apart_from(above)
        if is_summary and all(later.is_apart_from(above) for later in below):
            return Footer(row, can_drop=True)
        if is_summary and row.has_new_word(above, TOTAL):
            return Footer(row, can_drop=False)
        if above and not below:
            if _is_no_coincidence(row, sums, first):
                return Footer(row, can_drop=True)
            if row.has_new_word(above, TOTAL) or _is_grand_total(row, sums, above):
                return Footer(row, can_drop=False)
        sums.add(list(row.values[:, None]))
    sums_the_rest = sums.rows > 2 and first.agrees(sums.values - first.values, sums.rows).all()
    if sums_the_rest and first.is_apart_from(layout.sample[1:]):
        return Footer(first, can_drop=False)
    return None


def _sums_or_averages(row: Row, sums: Sums) -> bool:
    averages = sums.rows > 1 and row.agrees(sums.values / sums.rows, 0, whole_unit=1).all()
    return bool(averages or row.agrees(sums.values, sums.rows, whole_unit=1).any())


def _is_no_coincidence(row: Row, sums: Sums, first: Row) -> bool:
    is_named = row.has_new_word([])
    if are_enough(row.agrees(sums.values, sums.rows)):
        # 0, 1, 0, 1 is a coincidence, and so is 1, 2, 3.
        is_telling = is_named and (len(row.values) > 1 or row.units.any())
        return sums.nonzero_rows >= (
            2 if is_telling and not counts_up(first.values, row.values) else 3
        )
    # Some row lies near the mean by chance, but not to eight decimals.
    is_long = ((row.units > 0) & (row.units < 1e-7)).all()
    is_varied = sums.rows > 2 and not np.allclose(row.values, first.values, rtol=1e-6, atol=0)
    return bool(is_named and is_long and is_varied and row.agrees(sums.values / sums.rows, 0).all())


def _is_grand_total(row: Row, sums: Sums, above: Sequence[list[str]]) -> bool:
    """Beside its subtotals, a grand total is half of the sum."""
    is_half = sums.rows > 3 and bool(row.agrees(sums.values / 2, sums.rows).all())
    return is_half and (
        row.is_apart_from(above) or (len(row.values) > 1 and row.has_new_word(above))
    )


def _stands_out(cell: str, others: Sequence[str]) -> bool:
    """A word among numbers, dates or numbered names, or a blank among filled cells."""
    if not cell.strip():
        return all(other.strip() for other in others)
    return is_word(cell) and not any(is_word(other) or not other.strip() for other in others)


def are_enough(agrees: Bools) -> Bools:
    """Two columns, or the only one. Weights and the like are seldom summed."""
    are_enough: Bools = agrees.sum(axis=-1) >= min(2, agrees.shape[-1])
    return are_enough


def counts_up(first: Floats, third: Floats) -> bool:
    return bool(np.allclose(3 * first, third, rtol=1e-9, atol=0))
