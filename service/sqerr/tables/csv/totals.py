"""Recognise a last row of totals. The test is arithmetic, so it holds in any language."""

import math
import re
from collections.abc import Sequence

import numpy as np

from sqerr.core.arrays import Floats
from sqerr.tables.csv.layout import Layout
from sqerr.tables.csv.numbers import last_digit, tidy

# A known word marks a totals row also where its figures are not the sums of these rows.
_WORDS = re.compile(
    r"(grand |sub-?)?(total[etis]?|totaux|totaal|sum|summe|somme|suma|summa|soma|gesamt\w*|"
    r"insgesamt|razem|toplam|celkem|yhteensä|итого|всего|合計|合计|总计|總計|합계|"
    r"mean|average|avg|mittelwert|moyenne|promedio|平均):?"
)


class RunningSums:
    """Of the numeric columns, over the rows above the last."""

    def __init__(self, positions: list[int]) -> None:
        self.positions = positions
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

    def are_in(self, cells: list[str], values: list[float], layout: Layout, mark: str) -> bool:
        """Whether the last row, with these cells and numeric values, holds totals."""
        if not self.rows:
            return False
        above = layout.sample[: self.rows]
        others = [at for at in range(len(cells)) if at not in self.positions]
        odd = [at for at in others if above and _stands_out(cells[at], [row[at] for row in above])]
        for at in others:
            is_new = not any(row[at] == cells[at] or _is_word(row[at]) for row in above)
            if _is_word(cells[at]) and is_new:
                return True

        sums = means = 0
        for at, value, total in zip(self.positions, values, self.sums.tolist(), strict=True):
            # Every cell above was rounded too, and their errors add up like a random walk.
            digit = last_digit(tidy(cells[at]), mark) or (1.0 if odd else 0.0)
            sums += _agree(value, total, digit * (1 + math.sqrt(self.rows)))
            means += _agree(value, total / self.rows, digit)
        if odd:
            return sums > 0 or (means == len(values) and self.rows > 1)
        # With nothing else to set it apart, 1, 2, 3 is a coincidence. So is 0, 1, 0, 1.
        is_named = any(_is_text(cells[at]) for at in others)
        has_fractions = any(not value.is_integer() for value in values)
        enough = 2 if is_named and has_fractions else 3
        return self.nonzero >= enough and sums >= min(2, len(values))


def _agree(value: float, expected: float, rounding: float) -> bool:
    slack = min(rounding, 0.01 * abs(value)) + 1e-9 * abs(value)
    return value != 0 and abs(value - expected) <= slack


def _is_word(cell: str) -> bool:
    return bool(_WORDS.fullmatch(cell.strip().casefold()))


def _is_text(cell: str) -> bool:
    return bool(cell.strip()) and not re.search(r"\d", cell)


def _stands_out(cell: str, above: list[str]) -> bool:
    """A word below numbers, dates or numbered names, or a blank below filled cells."""
    if not cell.strip():
        return all(other.strip() for other in above)
    return _is_text(cell) and not any(map(_is_text, above))
