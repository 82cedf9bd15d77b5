"""The variance of the difference between any two of many models, for independent rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from sqerr.evaluation.accumulators.base import Accumulator, GroupedRows, Reading, Regrouping
from sqerr.evaluation.accumulators.cells import Cells
from sqerr.evaluation.accumulators.records import Json
from sqerr.evaluation.losses import Statistic, counted
from sqerr.numerics.arrays import SMALL_BLOCK, Floats, blocks


@dataclass(frozen=True)
class PairSums(Accumulator):
    """The sums of products of the models' z, as a triangular factor.

    Think of each row as a cell, with its share and each model's z. The factor of that table has the
    same sums of products in a few rows, and it regroups just as cells do. Unlike a covariance
    matrix, it does not square the columns, so the difference between near twins keeps its digits.
    """

    key = "by_pair"
    record_type = None  # only rankings have it, and they are not stored

    factor: Cells

    @classmethod
    def add(cls, grouped: GroupedRows) -> Self | None:
        layout, losses = grouped.rows.layout, grouped.rows.losses
        if not (grouped.is_whole and layout.is_ranking and layout.needs_row_variance):
            return None
        total = counted(grouped.moments)
        statistics = [layout.loss.of(model) for model in layout.models]
        factor: Floats = np.empty((0, 1 + len(statistics)))
        for rows in blocks(len(losses), SMALL_BLOCK // 2):
            some = losses[rows]
            table = np.empty((len(factor) + len(some), factor.shape[1]), order="F")
            table[: len(factor)] = factor
            share, *z = table[len(factor) :].T
            weights = 1.0 if some.weights is None else some.weights
            share[:] = weights * np.ldexp(1.0, -total.weight_exponent) / total.weight
            for each, column in zip(statistics, z, strict=True):
                np.multiply(share, some.values(each) - grouped.moments[each].mean, column)
            factor = _triangular(table)
        return cls._of_factor(factor, statistics)

    @classmethod
    def merge(cls, parts: Sequence[Self], regroupings: Sequence[Regrouping]) -> Self:
        tables = []
        for part, regrouping in zip(parts, regroupings, strict=True):
            cells = part.factor.regrouped(regrouping)
            tables.append(np.column_stack([cells.share, *cells.z.values()]))
        return cls._of_factor(_triangular(np.vstack(tables)), list(parts[0].factor.z))

    def to_record(self) -> Json:
        raise TypeError("a ranking has no stored form")

    @classmethod
    def from_record(cls, record: Any, reading: Reading) -> Self:
        raise TypeError("a ranking has no stored form")

    @classmethod
    def _of_factor(cls, factor: Floats, statistics: list[Statistic]) -> Self:
        share, *z = factor.T
        nowhere = np.zeros(len(share), np.intp)
        return cls(Cells(nowhere, nowhere, share, dict(zip(statistics, z, strict=True))))


def _triangular(table: Floats) -> Floats:
    return np.asarray(np.linalg.qr(table, mode="r"))
