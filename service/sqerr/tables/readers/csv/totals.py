"""Tell a row of totals from data, by its label or by its figures."""

import math
import re
from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import NamedTuple

import numpy as np

from sqerr.numerics.arrays import Bools, Floats
from sqerr.tables.readers.csv.numbers import is_word

_TOTAL = re.compile(
    r"(grand |sub[- ]?)?totals?|total[ei]|totaux|totaal|sum|(zwischen|gesamt)?summe|summ?a|"
    r"(ins)?gesamt(ergebnis)?|total g[eé]n[eé]ral|razem|toplam|celkem|yhteensä|összesen|jumlah|"
    r"итого|всего|合計|合计|总计|總計|합계"
)
# These also name places, films and categories, so the figures must agree.
_HINT = re.compile(
    rf"\b({_TOTAL.pattern}|somme|soma|ergebnis|all|overall|mean|average|avg|mittelwert|moyenne|"
    r"promedio|平均)\b"
)
MOST_ROUNDING = 0.01  # of a figure
_DIGITS_BEYOND_CHANCE = 6


class TotalsCandidate(NamedTuple):
    """This row is near an end of the file or near a sum, and may hold totals."""

    line: int
    labels: list[str]  # the cells outside the named numeric columns
    figures: Floats
    is_repeated: bool  # a row nearby has the same figures

    def holds_totals(
        self, sums: Floats, rows: int, others: Sequence[list[str]], *, is_at_an_end: bool
    ) -> bool:
        """Return whether each figure is the sum of those rows, in more digits than chance gives.

        A hint in the labels stands for some digits, and so does a place at an end of the table.
        With a hint, two rows are enough, and the figures may be their means.
        """
        hint = self.hint(others)
        agrees = self.matches(sums, rows)
        if hint and is_at_an_end:
            agrees |= self.matches(sums / max(rows, 1), 0)
        is_too_plain = self.is_repeated or rows < (2 if hint else 3)
        if is_too_plain or not (agrees | np.isnan(self.figures)).all():
            return False
        distinct = set(np.abs(self.figures[agrees])) - {0, 1}
        digits = sum(len(_decimal(figure).as_tuple().digits) for figure in distinct)
        return digits >= max(_DIGITS_BEYOND_CHANCE - hint - 2 * is_at_an_end, 2)

    def hint(self, others: Sequence[list[str]]) -> int:
        """Return how many digits the labels are worth, as a sign of totals among these rows."""
        if not (self.labels and others):
            return 0
        first, firsts = self.labels[0], [labels[0] for labels in others]
        is_word_among_ids = is_word(first) and all(cell and not is_word(cell) for cell in firsts)
        if is_word_among_ids or _has_own_label(self.labels, others, _HINT.search):
            return 4
        return 2 if not first and all(firsts) else 0

    def matches(self, expected: Floats, rows: int) -> Bools:
        """Return which figures are as expected, but for the rounding of that many cells."""
        size = np.abs(np.nan_to_num(self.figures, posinf=0, neginf=0))
        places = [min(int(_decimal(figure).as_tuple().exponent), 0) for figure in size]
        # Rounding errors add up as a random walk. A sum in float32 has errors of its own.
        rounding = 10.0 ** np.array(places) * (0.5 + math.sqrt(rows)) + (1e-6 * size if rows else 0)
        own_rounding = [0.5 * 10.0**place if place < -1 else 0 for place in places]
        slack = np.clip(rounding, 1e-13 * size, np.maximum(MOST_ROUNDING * size, own_rounding))
        is_near: Bools = np.abs(self.figures - expected) <= slack
        return is_near


def is_labelled_total(labels: list[str], others: Sequence[list[str]]) -> bool:
    """Return whether one of a row's labels is a word for totals and nothing else."""
    return _has_own_label(labels, others, _TOTAL.fullmatch)


def _has_own_label(
    labels: list[str], others: Sequence[list[str]], matches: Callable[[str], object]
) -> bool:
    """Return whether a label matches that no other row has. One that repeats is a category."""
    return bool(others) and any(
        matches(label.strip(" :*").casefold()) and all(other[at] != label for other in others)
        for at, label in enumerate(labels)
    )


def _decimal(figure: float) -> Decimal:
    return Decimal(f"{figure:.15g}").normalize()
