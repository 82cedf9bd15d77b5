"""What is measured of each row, and the moments of that by group."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from sqerr.numerics.arrays import Floats, Ints
from sqerr.numerics.fingerprints import Hashes, hash_rows
from sqerr.numerics.moments import Moments, Quantity, accumulate_groups, concatenate, pool
from sqerr.numerics.runs import Groups, distinct, take

CANDIDATE = "y_pred"  # the name of evaluate's one model
BASELINE = None
_MOST_CROSSED = 8_192  # their codes take 16 bits


class Figure(NamedTuple):
    """A value that each row has. `difference` is the squared error less the baseline's."""

    quantity: Literal["target", "error", "absolute", "squared", "difference"]
    model: str | None  # None for the baseline, and for the target
    weight_power: int = 1  # standard errors need moments under the weights squared and cubed


TARGET = Figure("target", None)
BASELINE_SQUARED = Figure("squared", BASELINE)
ERROR = Figure("error", CANDIDATE)
ABSOLUTE = Figure("absolute", CANDIDATE)
SQUARED = Figure("squared", CANDIDATE)
DIFFERENCE = Figure("difference", CANDIDATE)

Figures = dict[Figure, Moments]
# The highest moment to keep of each figure: 1 for the mean, 2 for the variance, 3 for the skewness.
Orders = Mapping[Figure, int]


@dataclass(frozen=True)
class Predictions:
    y_true: Floats
    models: Mapping[str, Floats]
    baseline: Floats | None
    weights: Floats | None
    _known: dict[Figure, Floats] = field(default_factory=dict, init=False)

    def __len__(self) -> int:
        return len(self.y_true)

    def __getitem__(self, rows: Ints | slice) -> "Predictions":
        return Predictions(
            y_true=self.y_true[rows],
            models={name: predicted[rows] for name, predicted in self.models.items()},
            baseline=take(self.baseline, rows),
            weights=take(self.weights, rows),
        )

    @cached_property
    def hashes(self) -> Hashes:
        """Of each row's target and first two predictions. Stored summaries rest on these."""
        predictions = [*self.models.values(), *([] if self.baseline is None else [self.baseline])]
        return hash_rows([self.y_true, *predictions[:2]])

    def predicted_by(self, model: str | None) -> Floats:
        predicted = self.baseline if model is None else self.models[model]
        assert predicted is not None
        return predicted

    def values(self, figure: Figure) -> Floats:
        """The figure in each row. Do not write to it."""
        if figure.weight_power > 1:
            figure = Figure(figure.quantity, figure.model)
        if figure not in self._known:
            # Those of one model are kept at a time, as there can be hundreds.
            if figure.model is not None and len(self.models) > 1:
                for other in [f for f in self._known if f.model not in (figure.model, None)]:
                    del self._known[other]
            self._known[figure] = self._work_out(figure)
        return self._known[figure]

    def _work_out(self, figure: Figure) -> Floats:
        if figure.quantity == "target":
            return self.y_true
        predicted = self.predicted_by(figure.model)
        if figure.quantity == "error":
            return self.y_true - predicted
        error = self.values(Figure("error", figure.model))
        if figure.quantity == "absolute":
            return np.abs(error)
        if figure.quantity == "squared":
            return np.square(error)
        # e² − b² as (e + b)(e − b), which does not cancel when the models are close.
        difference = error + self.values(Figure("error", BASELINE))
        difference *= self.predicted_by(BASELINE) - predicted
        return difference

    def figures(self, orders: Orders, codes: Ints | None = None, groups: int = 1) -> Figures:
        """The moments for each code that occurs, or for all rows as one."""
        found: Figures = {}
        for position, model in enumerate(self.models):
            # The baseline's figures go with the first model's.
            owners = (model, BASELINE) if position == 0 else (model,)
            quantities = {
                figure: self._quantity(figure, order)
                for figure, order in orders.items()
                if figure.model in owners
            }
            if quantities:
                found |= accumulate_groups(quantities, self.weights, codes, groups)
        return found

    def figures_by(self, orders: Orders, columns: Sequence[Groups]) -> list[Figures]:
        """The moments for each group of each column.

        Small columns are crossed, so that one pass over the rows serves them all.
        """
        most_cells = min(_MOST_CROSSED, len(self) // 64)
        found = []
        for crossed in _packed(columns, most_cells):
            sizes = [len(column.names) for column in crossed]
            if len(crossed) == 1:
                found.append(self.figures(orders, crossed[0].codes, sizes[0]))
                continue
            codes = np.zeros(len(self), np.uint16)
            for column, size in zip(crossed, sizes, strict=True):
                codes *= size
                codes += column.codes.astype(np.uint16)
            cells = self.figures(orders, codes, math.prod(sizes))
            for groups in np.unravel_index(distinct(codes), sizes):
                found.append(merge_figures([cells], groups))
        return found

    def _quantity(self, figure: Figure, order: int) -> Quantity:
        can_cancel = figure.quantity in ("error", "difference") and figure.weight_power == 1
        values = self.values(figure)
        return Quantity(values, order=order, power=figure.weight_power, exact=can_cancel)


def _packed(columns: Sequence[Groups], most_cells: int) -> list[list[Groups]]:
    """Runs of neighbouring columns whose cross has at most so many cells, or else single ones."""
    packs: list[list[Groups]] = []
    for column in columns:
        if packs and 0 < math.prod(len(c.names) for c in (*packs[-1], column)) <= most_cells:
            packs[-1].append(column)
        else:
            packs.append([column])
    return packs


def merge_figures(parts: Sequence[Figures], keys: Ints | None) -> Figures:
    """Pool the entries that share a key. Only what every part has is kept."""
    shared = [figure for figure in parts[0] if all(figure in part for part in parts)]
    return {figure: _pooled([part[figure] for part in parts], keys) for figure in shared}


def _pooled(parts: list[Moments], keys: Ints | None) -> Moments:
    if any(part.second is None for part in parts):
        parts = [replace(part, second=None, third=None) for part in parts]
    return pool(concatenate(parts), keys)


def counted(figures: Figures) -> Moments:
    """Any of the moments under the plain weights, for their counts and total weights."""
    return next(moments for figure, moments in figures.items() if figure.weight_power == 1)
