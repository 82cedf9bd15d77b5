"""Independent rows. The variance is n / (n − 1) · Σz², which is HC1 where there are weights."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sqerr.core.arrays import Floats
from sqerr.core.moments import Moments
from sqerr.evaluation.dependence.cells import Cells, GroupedRows, Regrouping
from sqerr.evaluation.dependence.spread import Pairs, Spread, skewness, triangular_factor
from sqerr.evaluation.figures import Figure, Figures, counted

_HEAVY = 0.25
_ONE_ROW = 1e-9  # with so little of the variance on show, one row has all the weight


def row_spread(figures: Figures, figure: Figure) -> Spread:
    """Σz² and Σz³ follow from the figure's moments under the weights squared and cubed."""
    plain = figures[figure]
    unit = plain.exponent
    n = plain.count

    def with_weights_to(power: int) -> tuple[Moments, Floats | float, Floats]:
        """Those moments, their mean's distance from m, and Σw^power / (Σw)^power."""
        powered = figures.get(Figure(figure.quantity, figure.model, power))
        if powered is None:
            return plain, 0.0, n ** (1.0 - power)
        share = _sum_of_shares(plain, powered, power)
        return powered, np.ldexp(powered.mean_minus(plain), -unit), share

    squared, gap, share = with_weights_to(2)
    squares = share * (squared.variance_in(unit) + gap**2)
    skew: Floats = np.zeros(len(n))
    cubed, gap, share = with_weights_to(3)
    if cubed.third is not None:
        cubes = share * (cubed.third + 3 * gap * cubed.variance_in(unit) + gap**3)
        skew = skewness(cubes, squares)
    error = np.ldexp(np.sqrt(squares * n / np.maximum(n - 1, 1)), unit)
    return Spread(error, freedom=n - 1.0, units=n, skew=skew)


def allowing_for_heavy_rows(spread: Spread, figures: Figures, figure: Figure) -> Spread:
    """Rows with much of the weight pull m towards themselves, and Σz² then misses their noise.

    With shares s, Σz² shows 1 − 2 Σs³/Σs² + Σs² of the variance. That matters only where the
    leverage Σs³/Σs² is large, both in itself and beside an ordinary row's 1/n.
    """
    if figure._replace(weight_power=3) not in figures:
        return spread
    plain = figures[figure]
    squares = _sum_of_shares(plain, figures[figure._replace(weight_power=2)], 2)
    leverage = _sum_of_shares(plain, figures[figure._replace(weight_power=3)], 3) / squares
    is_heavy = leverage > np.maximum(_HEAVY, 10 / plain.count)
    shown = np.where(is_heavy, np.maximum(1 - 2 * leverage + squares, _ONE_ROW), 1.0)
    return spread._replace(
        standard_error=spread.standard_error / np.sqrt(shown),
        freedom=np.where(is_heavy, np.maximum(1 / leverage, 1), spread.freedom),
        units=np.where(shown > _ONE_ROW, spread.units, 1),
    )


def _sum_of_shares(plain: Moments, powered: Moments, power: int) -> Floats:
    """Σw^power / (Σw)^power."""
    shift = powered.weight_exponent - power * plain.weight_exponent
    return np.asarray(np.ldexp(powered.weight / plain.weight**power, shift))


@dataclass(frozen=True)
class PairSums:
    """Σz² for the difference between any two models.

    Think of each row as a cell, with its share and each model's z. The triangular factor of that
    table has the same sums of products in a few rows, and it regroups just as cells do.
    """

    factor: Cells

    @classmethod
    def of(cls, grouped: GroupedRows) -> "PairSums":
        rows = grouped.rows
        total = counted(grouped.figures)
        figures = [figure for figure in grouped.tested if figure.quantity == "squared"]
        weights = np.ones(len(rows)) if rows.weights is None else rows.weights
        table = np.empty((len(rows), 1 + len(figures)), order="F")
        table[:, 0] = share = np.ldexp(weights, -total.weight_exponent) / total.weight
        for column, figure in enumerate(figures, 1):
            table[:, column] = share * (rows.values(figure) - grouped.figures[figure].mean)
        return cls._of_table(table, figures)

    @classmethod
    def merge(cls, parts: Sequence["PairSums"], regroupings: Sequence[Regrouping]) -> "PairSums":
        figures = list(parts[0].factor.z)
        tables = []
        for part, regrouping in zip(parts, regroupings, strict=True):
            cells = part.factor.regrouped(regrouping)
            tables.append(np.column_stack([cells.share, cells.columns(figures)]))
        return cls._of_table(np.vstack(tables), figures)

    @classmethod
    def _of_table(cls, table: Floats, figures: list[Figure]) -> "PairSums":
        share, *z = triangular_factor(table).T
        nowhere = np.zeros(len(share), np.intp)
        return cls(Cells(nowhere, nowhere, share, dict(zip(figures, z, strict=True))))

    def spread(self, pairs: Pairs, n: int) -> Spread:
        error = pairs.lengths(self.factor.columns(pairs.figures)) * np.sqrt(n / max(n - 1, 1))
        units = np.full(len(error), n)
        return Spread(error, freedom=units - 1.0, units=units, skew=np.zeros(len(error)))
