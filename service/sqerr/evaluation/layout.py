"""Which sums an evaluation keeps. That follows from the fields that it was given."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

from sqerr.evaluation.figures import BASELINE_SQUARED, CANDIDATE, TARGET, Figure

Level = Literal["whole", "segment"]


@dataclass(frozen=True, kw_only=True)
class Layout:
    models: tuple[str, ...] = (CANDIDATE,)
    has_baseline: bool
    has_weights: bool
    has_cluster: bool
    has_time: bool = False
    has_row_id: bool
    lags: int | None = None
    is_independent: bool = False

    @classmethod
    def of_fields(
        cls, fields: Collection[str], lags: int | None = None, independent: bool = False
    ) -> "Layout":
        """For one model, from the names of the optional data fields that were given."""
        return cls(
            has_baseline="baseline" in fields,
            has_weights="sample_weight" in fields,
            has_cluster="cluster" in fields,
            has_time="time" in fields,
            has_row_id="row_id" in fields,
            lags=lags,
            is_independent=independent,
        )

    @property
    def is_ranking(self) -> bool:
        """Many models are tested against each other. A single one is looked at more closely."""
        return len(self.models) > 1

    @property
    def is_serial(self) -> bool:
        """Whether the rows were declared to depend on those near them in time."""
        return (self.has_time or self.lags is not None) and not self.is_independent

    @property
    def is_undeclared(self) -> bool:
        return not (self.has_cluster or self.is_serial or self.is_independent)

    @property
    def needs_row_spread(self) -> bool:
        return self.is_serial or not self.has_cluster

    def tested(self, level: Level) -> list[Figure]:
        """The figures that get a standard error."""
        if level == "segment" and self.is_ranking:
            return []
        figures = []
        for model in self.models:
            figures.append(Figure("squared", model))
            if self.has_baseline:
                figures.append(Figure("difference", model))
        return figures

    def orders(self, level: Level) -> dict[Figure, int]:
        """The figures to keep, and the highest moment of each."""
        if level == "segment" and self.is_ranking:
            return {Figure("squared", model): 1 for model in self.models}
        orders = {TARGET: 2} if level == "whole" else {}
        for model in self.models:
            orders[Figure("error", model)] = 2 if level == "whole" else 1
            orders[Figure("absolute", model)] = 1
        if self.has_baseline:
            orders[BASELINE_SQUARED] = 1
        for figure in self.tested(level):
            orders |= self._orders_to_test(figure, level)
        return orders

    def _orders_to_test(self, figure: Figure, level: Level) -> dict[Figure, int]:
        if not self.needs_row_spread:
            return {figure: 1}
        # A segment's comparison is not corrected for skewness.
        highest = 2 if level == "segment" and figure.quantity == "difference" else 3
        if not self.has_weights:
            return {figure: highest}
        return {figure._replace(weight_power=power): power for power in range(1, highest + 1)}
