"""The error over time, in a few spans."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sqerr.evaluation.dependence.grid import TimeGrid, at_most, bins_at, finest_level
from sqerr.evaluation.figures import (
    BASELINE_SQUARED,
    ERROR,
    SQUARED,
    Figure,
    Figures,
    Predictions,
    merge_figures,
)
from sqerr.numerics.arrays import Floats
from sqerr.numerics.runs import Runs

MOST_SPANS = 128


def span_orders(*, has_baseline: bool) -> dict[Figure, int]:
    return dict.fromkeys(
        [ERROR, SQUARED, BASELINE_SQUARED] if has_baseline else [ERROR, SQUARED], 1
    )


@dataclass(frozen=True)
class Timeline:
    """One entry for each bin of the grid that has rows, in order."""

    level: int
    first: Floats
    last: Floats
    figures: Figures

    @classmethod
    def of(cls, rows: Predictions, grid: TimeGrid) -> "Timeline":
        level = finest_level(grid.first, grid.level, at_most(MOST_SPANS))
        spans = Runs.of_sorted(bins_at(level, grid.first))
        codes = np.repeat(np.arange(len(spans)), spans.sizes)[grid.codes]
        orders = span_orders(has_baseline=rows.baseline is not None)
        figures = rows.figures(orders, codes, len(spans))
        return cls(level, spans.min(grid.first), spans.max(grid.last), figures)

    @classmethod
    def merge(cls, parts: Sequence["Timeline"]) -> "Timeline":
        first = np.concatenate([part.first for part in parts])
        last = np.concatenate([part.last for part in parts])
        order = np.argsort(first)
        level = finest_level(first[order], max(p.level for p in parts), at_most(MOST_SPANS))
        spans = Runs.of_sorted(bins_at(level, first[order]))
        keys = first[order][spans.starts].searchsorted(first, side="right") - 1
        figures = merge_figures([part.figures for part in parts], keys)
        return cls(level, spans.min(first[order]), spans.max(last[order]), figures)

    def baseline_mses(self, compared: "Timeline") -> list[float | None]:
        """For each span, from the timeline of those of its rows that the baseline predicted."""
        if BASELINE_SQUARED not in compared.figures:
            return [None] * len(self.first)
        spans = self.first.searchsorted(compared.first, side="right") - 1
        means = merge_figures([compared.figures], spans)[BASELINE_SQUARED].mean
        found = dict(zip(np.unique(spans).tolist(), means.tolist(), strict=True))
        return [found.get(span) for span in range(len(self.first))]
