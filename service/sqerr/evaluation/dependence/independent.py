"""Independent rows. The variance is n / (n − 1) · Σz², which is HC1 where there are weights."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sqerr.evaluation.dependence.cells import Cells, GroupedRows, Regrouping
from sqerr.evaluation.dependence.spread import Pairs, Spread, skewness, triangular_factor
from sqerr.evaluation.figures import Figure, Figures, counted
from sqerr.numerics.arrays import Floats
from sqerr.numerics.moments import Moments

_HEAVY = 0.25
_ONE_ROW = 1e-9  # with so little of the variance on show, one row has all the weight


def row_spread(figures: Figures, figure: Figure) -> Spread:
    """Σz² and Σz³ follow from the figure's moments under the weights squared and cubed."""
    plain = figures[figure]
    unit = plain.exponent
    n = plain.count * 1.0
    freedom = n - 1.0
    squared = figures.get(Figure(figure.quantity, figure.model, 2))
    cubed = figures.get(Figure(figure.quantity, figure.model, 3))
    cubes = None
    if squared is None:
        assert plain.second is not None
        squares = plain.second / n
        if plain.third is not None:
            cubes = plain.third / (n * n)
    else:
        gap = np.ldexp(squared.mean_minus(plain), -unit)
        squares = _sum_of_shares(plain, squared, 2) * (squared.variance_in(unit) + gap * gap)
    if cubed is not None and cubed.third is not None:
        gap = np.ldexp(cubed.mean_minus(plain), -unit)
        third = cubed.third + gap * (3 * cubed.variance_in(unit) + gap * gap)
        cubes = _sum_of_shares(plain, cubed, 3) * third
    error = np.ldexp(np.sqrt(squares * n / np.maximum(freedom, 1.0)), unit)
    skew = np.zeros(len(n)) if cubes is None else skewness(cubes, squares)
    return Spread(error, freedom=freedom, units=plain.count, skew=skew)


def allowing_for_heavy_rows(spread: Spread, figures: Figures, figure: Figure) -> Spread:
    """Rows with much of the weight pull m towards themselves, and Σz² then misses their noise.

    With shares s, Σz² shows 1 − 2 Σs³/Σs² + Σs² of the variance. That matters only where the
    leverage Σs³/Σs² is large, both in itself and beside an ordinary row's 1/n.
    """
    cubed = figures.get(Figure(figure.quantity, figure.model, 3))
    if cubed is None:
        return spread
    plain = figures[figure]
    squares = _sum_of_shares(plain, figures[Figure(figure.quantity, figure.model, 2)], 2)
    leverage = _sum_of_shares(plain, cubed, 3) / squares
    is_heavy = leverage > np.maximum(_HEAVY, 10 / plain.count)
    if not is_heavy.any():
        return spread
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
