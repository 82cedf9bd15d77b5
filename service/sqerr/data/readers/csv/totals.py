"""Recognise rows of totals. The tests are arithmetic, so they hold in any language."""

import math
import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from sqerr.core.arrays import Floats
from sqerr.data.readers.csv.layout import Layout
from sqerr.data.readers.csv.numbers import last_digit, tidy

# The totals may be followed by a mean, a count or a remark.
FOOTER_ROWS = 4
# A known word makes a row suspect also where its figures are not the sums of these rows.
_WORDS = re.compile(
    r"(\w+ )?(sub-?)?total[etis]?( \w+)?|totaux|totaal|sum|summe|somme|suma|summa|soma|"
    r"(ins)?gesamt\w*|ergebnis|razem|toplam|celkem|yhteensä|итого|всего|合計|合计|总计|總計|합계|"
    r"all|overall|mean|average|avg|mittelwert|moyenne|promedio|平均"
)


class Row(NamedTuple):
    cells: list[str]
    values: list[float]  # of the numeric columns
    line: int


class Finding(NamedTuple):
    line: int
    data_rows: int | None  # of the last rows, those above the footer; None if that is unsure


class Totals:
    """Sums the numeric columns as the rows go by, and judges the last few against them."""

    def __init__(self, layout: Layout, positions: list[int]) -> None:
        self.layout, self.positions = layout, positions
        self.others = [at for at in range(len(layout.names)) if at not in positions]
        self.sums, self.rows, self.nonzero = np.zeros(len(positions)), 0, 0

    def add(self, columns: Sequence[Sequence[Floats]]) -> None:
        """Each column comes in pieces."""
        with np.errstate(all="ignore"):
            for index, pieces in enumerate(columns):
                for piece in pieces:
                    total = piece.sum()
                    self.sums[index] += np.nansum(piece) if math.isnan(total) else total
        self.rows += sum(map(len, columns[0]))
        if self.nonzero < 3:
            counts = (sum(np.count_nonzero(np.abs(p) > 0) for p in pieces) for pieces in columns)
            self.nonzero += int(max(counts))

    def find(self, first: Row, last: list[Row], mark: str) -> Finding | None:
        """`last` holds the rows that have not been added."""
        for at, row in enumerate(last):
            above = self.layout.sample[: self.rows]
            kind = self._judge(row, above, first, mark, is_last=row is last[-1])
            # Below true totals there is no more data.
            if kind and all(self._is_set_apart(later.cells, above) for later in last[at + 1 :]):
                return Finding(row.line, at if kind == "totals" else None)
            if kind == "totals" and self._has_new_word(row.cells, above):
                return Finding(row.line, None)
            self.add([[np.array([value])] for value in row.values])
        if self.rows > 2 and self._is_set_apart(first.cells, self.layout.sample[1:]):
            rest = [
                total - value for total, value in zip(self.sums.tolist(), first.values, strict=True)
            ]
            if self._matches(first, rest, mark, 0.0, self.rows) == len(rest):
                return Finding(first.line, None)
        return None

    def _judge(
        self, row: Row, above: Sequence[list[str]], first: Row, mark: str, *, is_last: bool
    ) -> Literal["totals", "suspect"] | None:
        if not self.rows:
            return None
        is_apart, columns = self._is_set_apart(row.cells, above), len(row.values)
        unit = 1.0 if is_apart else 0.0  # the rounding allowed to a whole number
        sums = self._matches(row, self.sums.tolist(), mark, unit, self.rows)
        are_means = self._matches(row, (self.sums / self.rows).tolist(), mark, unit, 0) == columns
        is_named = any(_is_text(row.cells[at]) for at in self.others)
        # Beside its subtotals, a grand total is half of the sum.
        is_grand = self._matches(row, (self.sums / 2).tolist(), mark, unit, self.rows) == columns
        if is_apart and (sums or (are_means and self.rows > 1)):
            return "totals"
        if is_last and self._has_new_word(row.cells, above):
            return "suspect"
        if is_last and is_grand and self.rows > 3 and (is_apart or (is_named and columns > 1)):
            return "suspect"
        # With nothing to set the row apart, 1, 2, 3 is a coincidence. So is 0, 1, 0, 1.
        has_fractions = any(not value.is_integer() for value in row.values)
        is_counting = row.values == [3 * value for value in first.values]
        is_telling = is_named and (has_fractions or columns > 1) and not is_counting
        if is_last and sums >= min(2, columns) and self.nonzero >= (2 if is_telling else 3):
            return "totals"
        # Some row lies near the mean by chance, but not to eight decimals.
        is_long = all(0 < last_digit(tidy(row.cells[at]), mark) < 1e-7 for at in self.positions)
        is_varied = not np.allclose(row.values, first.values, rtol=1e-6, atol=0) and self.rows > 2
        return "totals" if is_last and are_means and is_named and is_long and is_varied else None

    def _matches(self, row: Row, expected: list[float], mark: str, unit: float, rows: int) -> int:
        """The columns that agree. The rounding errors of `rows` cells add up as a random walk."""
        count = 0
        for at, value, wanted in zip(self.positions, row.values, expected, strict=True):
            rounding = (last_digit(tidy(row.cells[at]), mark) or unit) * (0.5 + math.sqrt(rows))
            slack = min(rounding, 0.01 * abs(value)) + (1e-9 if rows else 1e-14) * abs(value)
            count += value != 0 and abs(value - wanted) <= slack
        return count

    def _is_set_apart(self, cells: list[str], data: Sequence[list[str]]) -> bool:
        is_odd = (_stands_out(cells[at], [row[at] for row in data]) for at in self.others)
        has_no_figures = not any(cells[at].strip() for at in self.positions)
        return bool(data) and (any(is_odd) or has_no_figures or self._has_new_word(cells, data))

    def _has_new_word(self, cells: list[str], data: Sequence[list[str]]) -> bool:
        """A word that also labels earlier rows is a category."""
        words = (at for at in self.others if _WORDS.fullmatch(cells[at].strip(" :").casefold()))
        return any(all(row[at] != cells[at] for row in data) for at in words)


def _is_text(cell: str) -> bool:
    return bool(cell.strip()) and not re.search(r"\d", cell)


def _stands_out(cell: str, data: list[str]) -> bool:
    """A word among numbers, dates or numbered names, or a blank among filled cells."""
    if not cell.strip():
        return all(other.strip() for other in data)
    return _is_text(cell) and not any(map(_is_text, data))
